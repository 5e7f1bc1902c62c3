"""Runs cases on the release and on today's build, and reports those that differ."""

import enum
import itertools
import shlex
import sys
import textwrap
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from release_guard import corrections
from release_guard.case import Case
from release_guard.outcome import Ending, Outcome, differences
from release_guard.runner import JOBS, Runner

# Past this many programs in a row that the release cannot run, something else is wrong.
MAX_UNUSABLE = 500


class Verdict(enum.Enum):
    AGREED = "agreed"
    DIFFERED = "differed"
    CORRECTED = "were corrected on purpose"
    NEW = "run only in today's build"
    INVALID = "run in neither"


class Trial(NamedTuple):
    case: Case
    released: Outcome
    today: Outcome

    def verdict(self) -> Verdict:
        if self.released.ending is not Ending.RAN:
            return Verdict.NEW if self.today.ending is Ending.RAN else Verdict.INVALID
        if not differences(self.released, self.today):
            return Verdict.AGREED
        is_meant = corrections.is_correction(self.case, self.today)
        return Verdict.CORRECTED if is_meant else Verdict.DIFFERED


@dataclass
class Comparison:
    release: Runner
    today: Runner
    kept: Path  # where the files of a differing case go

    def check(self, title: str, cases: Iterable[Case], count: int | None = None) -> bool:
        """Compares all the cases, or `count` of those that the release can run."""
        tally: Counter[Verdict] = Counter()
        compared = unusable = 0
        for trial in self._trials(iter(cases)):
            verdict = trial.verdict()
            tally[verdict] += 1
            if verdict is Verdict.DIFFERED:
                print(self._report(trial), flush=True)
            if verdict in (Verdict.AGREED, Verdict.DIFFERED):
                compared, unusable = compared + 1, 0
            else:
                unusable += 1
            if count is None and trial.released.ending is not Ending.RAN:
                reason = trial.released.message.partition("\n")[0]
                print(f"{trial.case.name}: the release {trial.released.ending.value}: {reason}")
            if sys.stderr.isatty():
                print(f"{title}: {compared}", end="\r", file=sys.stderr)
            if compared == count or unusable == MAX_UNUSABLE:
                break
        shown = [x for x in Verdict if tally[x] or x in (Verdict.AGREED, Verdict.DIFFERED)]
        print(f"{title}: {', '.join(f'{tally[x]} {x.value}' for x in shown)}", flush=True)
        if is_short := compared < (count or 1):
            print(f"{title}: too few programs could be compared")
        return not (is_short or tally[Verdict.DIFFERED])

    def _trials(self, cases: Iterator[Case]) -> Iterator[Trial]:
        """In the order of the cases, so a report does not depend on the number of processors."""

        def run(case: Case) -> Trial:
            return Trial(case, self.release.run(case), self.today.run(case))

        pool = ThreadPoolExecutor(JOBS)
        try:
            started = (pool.submit(run, case) for case in cases)
            ahead = deque(itertools.islice(started, 16 * JOBS))
            while ahead:
                yield ahead.popleft().result()
                ahead.extend(itertools.islice(started, 1))
        finally:
            pool.shutdown(cancel_futures=True)

    def _report(self, trial: Trial) -> str:
        case, released, today = trial
        words = case.save(self.kept)
        commands = [[str(x.build / "catenc"), *words] for x in (self.release, self.today)]
        lines = [*differences(released, today), "", case.text.rstrip(), ""]
        lines += map(shlex.join, commands)
        if any(label.startswith("argument") for label in released.values):
            lines.append("# These do not print an argument; to see a write to one, return it.")
        if corrections.can_correct(today):
            lines.append(f"# {corrections.advice(case, today)}")
        return f"== {case.name} differs\n" + textwrap.indent("\n".join(lines), "  ") + "\n"
