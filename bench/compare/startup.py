"""What is paid before the first result, measured in fresh processes."""

import re
import statistics
import sys
import time

from bench.compare.turns import Row, Setting

JAX_FIRST_CALL = """
import time, jax
key = jax.random.key(0).block_until_ready()
start = time.perf_counter()
jax.jit(lambda key: jax.random.normal(key, (1_000_000,)).mean())(key).block_until_ready()
print(time.perf_counter() - start)
"""

COMPILE = """
import sys, time, catenc
catenc.compile("rand(1)")()
start = time.perf_counter()
catenc.compile(sys.argv[1])(n=9)
print(time.perf_counter() - start)
"""

SMALL_CALL = """
import timeit, catenc, numpy
generators = catenc.Generator(0, "ars"), numpy.random.default_rng(0)
timers = [timeit.Timer("gen.normal(0, 1, 9)", globals={"gen": gen}) for gen in generators]
turns = [[timer.timeit(2000) / 2000 for timer in timers] for _ in range(101)]
print(*sorted(turns, key=lambda turn: turn[0] / turn[1])[50])
"""

# A line, and how often programs repeat it.
LINES = {
    "x = 0.9 * x + exp(-x * x) * randn(n)": (1, 10, 100),
    "x = 3.9 * x * (1 - x)": (10, 100, 1000),
}


def run(setting: Setting, command: list[str], **environment: str) -> tuple[float, str]:
    """The seconds that the process took, and what it printed."""
    start = time.perf_counter()
    process = setting.start(command, **environment)
    output = process.communicate()[0]
    if process.returncode != 0:
        raise SystemExit(f"bench: {command[0]} failed with status {process.returncode}")
    return time.perf_counter() - start, output


def first_results(setting: Setting, with_jax: bool) -> Row:
    command = [str(setting.build / "catenc"), "-e", "randn(1e6).mean()"]
    run(setting, command, CATENC_CACHE="1")
    times: dict[str, list[float]] = {}
    for _ in range(3):
        for name, cache in (("cold", "0"), ("cached", "1")) * 3:
            seconds, mean = run(setting, command, CATENC_CACHE=cache)
            if not abs(float(mean)) < 0.006:
                raise SystemExit(f"bench: the mean of a million normal values is {mean}")
            times.setdefault(name, []).append(seconds)
        if with_jax:
            seconds, first = run(setting, [sys.executable, "-c", JAX_FIRST_CALL])
            times.setdefault("jax_process", []).append(seconds)
            times.setdefault("jax_first_call", []).append(float(first))
    small = run(setting, [str(setting.build / "catenc-bench"), "small"])[1]
    times["small_call"] = [float(re.findall(r"([\d.]+) ns", small)[0]) * 1e-9]
    ours, numpys = run(setting, [sys.executable, "-c", SMALL_CALL])[1].split()
    times |= {"python_call": [float(ours)], "numpy_call": [float(numpys)]}
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def compile_times(setting: Setting) -> list[Row]:
    rows = []
    for line, counts in LINES.items():
        for count in counts:
            command = [
                sys.executable,
                "-c",
                COMPILE,
                "\n".join(["x = rand(n)", *[line] * count, "x"]),
            ]
            seconds = min(float(run(setting, command)[1]) for _ in range(2))
            rows.append({"line": line, "count": count, "seconds": seconds})
    return rows
