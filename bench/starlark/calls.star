# Recursion, closures, defaults and keyword arguments.
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def scaler(factor):
    return lambda value: value * factor

def clamp(value, low=0, high=1000):
    return low if value < low else high if value > high else value

def run():
    triple = scaler(3)
    total = 0
    for i in range(1000000):
        total += clamp(triple(i % 500), high=1200)
    return total

print(fibonacci(30), run())
