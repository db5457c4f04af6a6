"""Times each program beside this file in CPython, and prints the same lines as StarlarkPrograms."""

import contextlib
import io
import pathlib
import time

ROUNDS = 3

for path in sorted(pathlib.Path(__file__).parent.glob("*.star")):
    program = compile(path.read_text(), path.name, "exec")
    times = []
    for _ in range(ROUNDS):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            start = time.perf_counter()
            exec(program, {})
            times.append(time.perf_counter() - start)
    print(f"{path.stem}\t{min(times):.4f}\t{output.getvalue().strip()}")
