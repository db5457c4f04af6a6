def every(a, b=2, *rest, c, d=4, **more):
    return a, b, rest, c, d, more

eq(every(1, c=3), (1, 2, (), 3, 4, {}))
eq(every(1, 5, 6, z=0, *[7], **{"c": 8}), (1, 5, (6, 7), 8, 4, {"z": 0}))
fails(lambda: every(1), "every() is missing the argument 'c'")
fails(lambda: every(1, c=1, **{"c": 2}), "multiple values for argument 'c'")

def plain(first: int, second: list[str] | None = None, *, third=3) -> tuple:
    return first, second, third

eq([plain(1), plain(third=0, first=2)], [(1, None, 3), (2, None, 0)])
fails(lambda: plain(1, 2, 3), "at most 2 positional arguments, but got 3")
fails(lambda: plain(1, secnd=2), "Did you mean second?")
fails(lambda: 1(), "int is not callable")

# One call site meets functions whose parameters differ.
eq([f(1, y=2) for f in [lambda x, y: (x, y), lambda x, z=0, y=0: (x, z, y), lambda *a, **k: (a, k)]], [(1, 2), (1, 0, 2), ((1,), {"y": 2})])
eq([f() for f in [lambda n=n: n for n in range(3)]], [0, 1, 2])

def closures():
    value = 1
    read = lambda: lambda: value
    value = 2
    return read()()

eq(closures(), 2)
eq([fs[0]() for fs in [[lambda: x for x in [i]] for i in range(2)]], [0, 1])

def factorial(n):
    return 1 if n == 0 else n * factorial(n - 1)

eq(factorial(21), 51090942171709440000)

def early():
    read = late
    late = 1

fails(early, "local variable late referenced before assignment")

# Leaving a loop by any way lets its list change again.
def find(numbers):
    for number in numbers:
        for _ in numbers:
            if number == 2:
                return number
            break

numbers = [1, 2, 3]
eq([find(numbers), find([])], [2, None])
numbers.append(4)

count = 0
while True:
    count += 1
    if count % 2:
        continue
    elif count > 4:
        break
eq(count, 6)

x = "outer"
eq({k: [x * k for x in range(3) if x] for k in (1, 2)}, {1: [1, 2], 2: [2, 4]})
eq([x for x in [x]] + [x], ["outer", "outer"])
(p, [q, r]), s = (1, range(2)), 3
p, q = q, p
eq([p, q, r, s], [0, 1, 1, 3])
eq([0 or "a", 1 and [], not 0, None is None, 0 is not None, 1 not in [2]], ["a", [], True, True, True, True])

order = []

def note(value):
    order.append(value)
    return value

table = {1: 1}
table[note(1)] += note(2)
{note(3): note(4) for _ in [0]}
eq([order, table], [[1, 2, 3, 4], {1: 3}])

# A built-in is replaced only from the line that assigns its name.
max = max(1, 2)
eq(max, 2)
