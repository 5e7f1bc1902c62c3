"""Times each job in catenc and in its peers, and prints a table in Markdown."""

import json
import sys
import time
from collections.abc import Callable

from gpu_jobs import JOBS, Job, torch
from packed import ProgramError, run

CALLS = 10

# The best seconds of a call, and the result if the job estimates a number.
Timing = tuple[float, float | None]


def in_catenc(*options: str) -> Callable[[Job, int], Timing]:
    def timed(job: Job, size: int) -> Timing:
        words = ["-e", job.text, f"n={size}", *options]
        figures = json.loads(run("catenc", "bench", *words, "--json", "--repeat", str(CALLS)))
        return figures["best_seconds"], float(run("catenc", *words)) if job.deviation else None

    return timed


def in_curand(job: Job, size: int) -> Timing | None:
    if job.in_curand is None:
        return None
    seconds, price = map(float, run("curand", job.in_curand, str(size), str(CALLS)).split())
    return seconds, price if job.deviation else None


def in_torch(job: Job, size: int) -> Timing:
    times = []
    for _ in range(1 + CALLS):
        start = time.perf_counter()
        result = job.in_torch(size)
        torch().cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times[1:]), float(result) if job.deviation else None


CONTENDERS = {
    "catenc, Threefry": in_catenc("--backend", "cuda"),
    "catenc, Philox": in_catenc("--backend", "cuda", "--generator", "philox"),
    "cuRAND": in_curand,
    "PyTorch": in_torch,
    "catenc on the CPU": in_catenc(),
}


def row(job: Job, size: int, absent: dict[str, str]) -> list[str]:
    """A peer that fails is noted in `absent`, and not tried again."""
    cells, estimates = [job.name], {}
    for name, timed in CONTENDERS.items():
        try:
            timing = None if name in absent else timed(job, size)
        # PyTorch raises the last two when it finds no GPU, and when it was built for none.
        except (ProgramError, OSError, ImportError, RuntimeError, AssertionError) as error:
            if name.startswith("catenc"):
                raise
            timing, absent[name] = None, str(error).strip()
        cells.append("" if timing is None else f"{float(f'{1e3 * timing[0]:.3g}'):g}")
        if timing and timing[1] is not None:
            estimates[name] = timing[1]
    values = estimates.values()
    if job.deviation and max(values) - min(values) > 7 * job.deviation / size**0.5:
        sys.exit(f"{job.name}: the results disagree: {estimates}")
    return cells


def print_speeds(small: bool) -> None:
    absent: dict[str, str] = {}
    print(f"\n| best of {CALLS} calls, in ms |", " | ".join(CONTENDERS), "|")
    print("|---" * (1 + len(CONTENDERS)) + "|")
    for job in JOBS:
        print("|", " | ".join(row(job, 8 if small else job.size, absent)), "|", flush=True)
    for name, reason in absent.items():
        print(f"{name} is absent: {reason}")
