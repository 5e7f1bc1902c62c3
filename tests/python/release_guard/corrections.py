"""The calls whose released result was wrong, and has been corrected on purpose."""

import hashlib
from pathlib import Path

from release_guard import RECORDED, SOURCE
from release_guard.case import Case
from release_guard.outcome import Ending, Outcome

FILE = RECORDED / "corrections.txt"


def fingerprint(case: Case, corrected: Outcome) -> str:
    """It covers the new outcome too, so a correction excuses no later change."""
    facts = case.text, case.cipher, case.seed, case.counter, corrected.summary()
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def can_correct(outcome: Outcome) -> bool:
    """A wrong result may give way to another or to an error, but not to a crash."""
    return outcome.ending in (Ending.RAN, Ending.FAILED)


def is_correction(case: Case, today: Outcome, file: Path = FILE) -> bool:
    listed = {line.partition(" ")[0] for line in file.read_text().splitlines()}
    return can_correct(today) and fingerprint(case, today) in listed


def advice(case: Case, today: Outcome) -> str:
    line = f"{fingerprint(case, today)} {case.name}: REASON"
    return f"If the release was wrong, add to {FILE.relative_to(SOURCE)}: {line}"
