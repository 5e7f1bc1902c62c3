"""What `Program.estimate` takes and gives."""

import numbers
import operator
from typing import Any, NamedTuple, SupportsFloat, SupportsIndex

from catenc import _core


class Estimate(NamedTuple):
    """What `Program.estimate` gives."""

    mean: Any
    """The mean of each result over the calls, in f64, and in the form that a call gives."""

    error: Any
    """The standard error of each mean, in the same form."""

    calls: int


def new_estimator(error: SupportsFloat | None, repeat: SupportsIndex | None) -> _core.Estimator:
    if isinstance(error, bool) or not isinstance(error, SupportsFloat | None):
        raise TypeError(f"error takes the standard error to reach, a number, not {error!r}")
    if isinstance(repeat, numbers.Real) and float(repeat).is_integer():  # as 1e4 is
        repeat = int(float(repeat))
    if not isinstance(repeat, SupportsIndex | None):
        raise TypeError(f"repeat takes a whole number of calls, not {repeat!r}")
    return _core.Estimator(
        None if error is None else float(error),
        None if repeat is None else max(-(2**63), min(operator.index(repeat), 2**63 - 1)),
    )
