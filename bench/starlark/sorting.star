# Comprehensions, tuples and sorting by a key.
def run():
    checksum = 0
    for seed in range(1, 21):
        records = [((i * seed * 7919) % 10007, "name" + str(i % 100)) for i in range(20000)]
        ordered = sorted(records, key=lambda record: (record[1], -record[0]))
        checksum += sum([rank * score for rank, (score, _) in enumerate(ordered) if score % 2 == 0])
    return checksum

print(run())
