"""The kinds of random program."""

from collections.abc import Callable

from numpy_oracle.calls import random_calls
from numpy_oracle.control import random_control
from numpy_oracle.program import Program
from numpy_oracle.statements import random_views

FAMILIES: dict[str, Callable[[int], Program]] = {
    "views": random_views,
    "calls": random_calls,
    "control": random_control,
}


def random_program(seed: int, family: str | None = None) -> Program:
    """Without a family, the seeds take each in turn."""
    return FAMILIES[family or list(FAMILIES)[seed % len(FAMILIES)]](seed)
