# A loop outside any function, as most scripts have.
total = 0
seed = 12345
buckets = [0] * 64
for i in range(2000000):
    seed = (seed * 1103515245 + 12345) % 2147483648
    if seed % 3 == 0:
        total += i
    buckets[seed >> 25] += 1

print(total, max(buckets))
