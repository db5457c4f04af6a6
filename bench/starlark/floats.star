# Float arithmetic: the points of a grid that stay in the Mandelbrot set.
def escapes(real, imaginary):
    x = 0.0
    y = 0.0
    for _ in range(100):
        x, y = x * x - y * y + real, 2.0 * x * y + imaginary
        if x * x + y * y > 4.0:
            return True
    return False

size = 300
print(len([1 for i in range(size) for j in range(size) if not escapes(3 * i / size - 2, 2 * j / size - 1)]))
