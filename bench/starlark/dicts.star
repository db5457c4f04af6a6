# Counting and grouping by string, int and tuple keys.
def run():
    words = ["word" + str(i * 7919 % 5000) for i in range(20000)]
    counts = {}
    for _ in range(50):
        for word in words:
            counts[word] = counts.get(word, 0) + 1

    groups = {}
    for i in range(500000):
        groups.setdefault(i % 1000, []).append(i)

    cells = {}
    for i in range(500000):
        key = (i % 100, i % 37)
        if key in cells:
            cells[key] += i
        else:
            cells[key] = i

    sizes = {key: len(members) for key, members in groups.items()}
    return len(counts), max(counts.values()), sum(sizes.values()), len(cells)

print(*run())
