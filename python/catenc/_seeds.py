"""The 64-bit seed that each of NumPy's ways to name a stream stands for."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from catenc import _core
from catenc._arrays import is_instance

if TYPE_CHECKING:
    from numpy.random import BitGenerator, Generator, RandomState, SeedSequence

Seed: TypeAlias = "SupportsIndex | SeedSequence | Generator | BitGenerator | RandomState"

_ADVANCING = "Generator", "BitGenerator", "RandomState"
_NUMPYS = "SeedSequence", *_ADVANCING


def seed_of(given: Seed) -> int:
    """The rule is in the manual. Stored results depend on it, so it never changes."""
    if type(given) is int and 0 <= given < 2**64:  # the tests below take microseconds
        return given
    if any(is_instance(given, "numpy.random", name) for name in _NUMPYS):
        return _through_numpy(given)
    if not isinstance(given, SupportsIndex):
        raise TypeError(
            f"a seed is an integer, or NumPy's {', '.join(_NUMPYS[:-1])} or {_NUMPYS[-1]}, "
            f"not {type(given).__name__}"
        )
    number = operator.index(given)
    if number < 0:
        raise _core.Error(f"the seed cannot be negative, but it is {number}")
    return number if number < 2**64 else _through_numpy(number)


def is_repeatable(given: Seed | None) -> bool:
    """Whether it stands for the same seed each time that it is used."""
    advances = any(is_instance(given, "numpy.random", name) for name in _ADVANCING)
    return given is not None and not advances


def _through_numpy(given: object) -> int:
    import numpy as np

    if isinstance(given, int):
        given = np.random.SeedSequence(given)
    if isinstance(given, np.random.SeedSequence):
        return int(given.generate_state(1, np.uint64)[0])
    if isinstance(given, np.random.RandomState):
        return int(given.randint(2**64, dtype=np.uint64))
    return int(np.random.default_rng(given).integers(2**64, dtype=np.uint64))  # type: ignore[arg-type]
