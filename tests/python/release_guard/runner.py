"""Runs cases on one build of catenc, each in a process of its own, so a crash is an outcome too."""

import multiprocessing
import os
import resource
import signal
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from release_guard.case import Case
from release_guard.outcome import Ending, Outcome

JOBS = len(os.sched_getaffinity(0))


def run_here(case: Case) -> Outcome:
    """With whichever catenc this process imports."""
    import catenc as ct

    arguments = {
        name: value.copy(order="K") if isinstance(value, np.ndarray) else value
        for name, value in case.arguments.items()
    }
    generator = ct.Generator(case.seed, case.cipher, case.counter)
    try:
        with warnings.catch_warnings(action="ignore"):  # a remark changes no result
            program = ct.compile(case.text, name=f"{case.name}.ctn", threads=case.threads)
            returned = program(**arguments, generator=generator)
    except Exception as error:
        return Outcome(Ending.FAILED, str(error))
    return Outcome.of(returned, arguments, generator.counter)


def isolated(work: Callable[[], Outcome], seconds: int) -> Outcome:
    """Does the work in a forked child, which may use so many seconds of processor time."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def limited() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
        signal.alarm(5 * seconds)  # a deadlock uses no processor time
        sender.send(work())

    child = context.Process(target=limited)
    child.start()
    sender.close()
    try:
        outcome: Outcome = receiver.recv()
        return outcome
    except EOFError:
        child.join()
        status = child.exitcode or 0
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        is_late = -status in (signal.SIGXCPU, signal.SIGALRM)
        return Outcome(Ending.HUNG if is_late else Ending.CRASHED, str(cause))
    finally:
        child.join()


def _load(build: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ["CATENC_CACHE"] = "0"  # or one build might run the other's machine code
    sys.path.insert(0, str(build / "python"))
    import catenc

    if not Path(catenc.__file__).is_relative_to(build):
        raise ImportError(f"{build} has no Python package; found {catenc.__file__}")


class Runner(ProcessPoolExecutor):
    """Workers that have loaded the package of a build folder. Threads may share it."""

    def __init__(self, build: Path, seconds: int) -> None:
        super().__init__(JOBS, multiprocessing.get_context("spawn"), _load, (build,))
        self.build = build
        self._seconds = seconds

    def run(self, case: Case) -> Outcome:
        return self.submit(isolated, partial(run_here, case), self._seconds).result()
