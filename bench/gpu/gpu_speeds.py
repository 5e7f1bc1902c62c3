"""Times each job in catenc and in its peers, and prints a table in Markdown."""

from __future__ import annotations

import json
import sys
from dataclasses import dataclass, field
from typing import Callable, NamedTuple

from gpu_jobs import JOBS, Job
from packed import HangError, ProgramError, run

CALLS = 10


class Timing(NamedTuple):
    seconds: float  # the best of a call
    result: float  # if the job estimates a number


def in_catenc(*options: str) -> Callable[[Job, int, float], Timing]:
    def timed(job: Job, size: int, seconds: float) -> Timing:
        words = ["-e", job.text, f"n={size}", *options]
        figures = run("catenc", "bench", *words, "--json", "--repeat", str(CALLS), seconds=seconds)
        result = float(run("catenc", *words, seconds=seconds)) if job.deviation else 0
        return Timing(json.loads(figures)["best_seconds"], result)

    return timed


def timing_in(output: str) -> Timing:
    try:
        seconds, result = map(float, output.split()[-2:])
    except ValueError:
        raise ProgramError(f"it printed {output!r}, and not a time and a result") from None
    return Timing(seconds, result)


def in_curand(job: Job, size: int, seconds: float) -> Timing | None:
    if job.in_curand is None:
        return None
    return timing_in(run("curand", job.in_curand, str(size), str(CALLS), seconds=seconds))


def in_torch(job: Job, size: int, seconds: float) -> Timing:
    words = map(str, (JOBS.index(job), size, CALLS))
    return timing_in(run(sys.executable, "in_torch.py", *words, seconds=seconds))


@dataclass
class Contender:
    name: str
    timed: Callable[[Job, int, float], Timing | None]
    is_peer: bool = False
    failures: list[ProgramError] = field(default_factory=list)

    def cell(self, job: Job, size: int, seconds: float, results: dict[str, float]) -> str:
        """One that has hung is not tried again, since each try could take as long."""
        if any(isinstance(failure, HangError) for failure in self.failures):
            return "absent"
        try:
            timing = self.timed(job, size, seconds)
        except ProgramError as error:
            self.failures.append(error)
            return "absent"
        if timing is None:
            return ""
        results[self.name] = timing.result
        return f"{float(f'{1e3 * timing.seconds:.3g}'):g}"


def print_speeds(small: bool, seconds: float) -> bool:
    """Returns whether catenc ran every job, and all who ran one agreed on its result."""
    contenders = [
        Contender("catenc, Threefry", in_catenc("--backend", "cuda")),
        Contender("catenc, Philox", in_catenc("--backend", "cuda", "--generator", "philox")),
        Contender("cuRAND", in_curand, is_peer=True),
        Contender("PyTorch", in_torch, is_peer=True),
        Contender("catenc on the CPU", in_catenc()),
    ]
    disputes = []
    print(f"\n| best of {CALLS} calls, in ms |", " | ".join(each.name for each in contenders), "|")
    print("|---" * (1 + len(contenders)) + "|")
    for job in JOBS:
        size = 8 if small else job.size
        results: dict[str, float] = {}
        cells = [each.cell(job, size, seconds, results) for each in contenders]
        print("|", " | ".join([job.name, *cells]), "|", flush=True)
        allowed, values = 7 * (job.deviation or 0) / size**0.5, results.values()
        if job.deviation and not all(abs(a - b) <= allowed for a in values for b in values):
            disputes.append(f"{job.name}: the results disagree: {results}")
    print()
    for each in contenders:
        if each.failures:
            print(f"{each.name} is absent: {each.failures[-1]}")
    for dispute in disputes:
        print(dispute)
    return not disputes and all(each.is_peer or not each.failures for each in contenders)
