"""What a call did, and how two such outcomes differ."""

import enum
import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

# By the float type: the bits of infinity. Any greater magnitude is a NaN.
_INFINITY = {"float16": 0x7C00, "bfloat16": 0x7F80, "float32": 0xFF << 23, "float64": 0x7FF << 52}


@dataclass(frozen=True, eq=False)
class Value:
    """An array, as its elements' bits. Every NaN has the same ones, since they may differ."""

    dtype: str
    bits: NDArray[np.unsignedinteger[Any]]

    @staticmethod
    def of(array: NDArray[Any]) -> "Value":
        dtype = "bfloat16" if array.dtype.kind == "V" else array.dtype.name
        bits = np.array(array, order="C").view(f"u{array.itemsize}")
        if dtype in _INFINITY:
            all_but_sign = np.iinfo(bits.dtype).max >> 1
            bits[(bits & all_but_sign) > _INFINITY[dtype]] = all_but_sign
        return Value(dtype, bits)

    def __str__(self) -> str:
        digest = hashlib.sha256(self.bits.tobytes()).hexdigest()[:16]
        return f"{self.dtype}{list(self.bits.shape)} {digest}"

    def element(self, index: tuple[int, ...]) -> str:
        bits = self.bits[index]
        if self.dtype == "bfloat16":
            return f"{(np.uint32(bits) << 16).view(np.float32)!s} ({bits:#x})"
        return f"{bits.view(self.dtype)!s} ({bits:#x})"


class Ending(enum.Enum):
    RAN = "ran"
    FAILED = "gave an error"
    CRASHED = "crashed"
    HUNG = "ran out of time"


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    message: str = ""
    values: dict[str, Value] = field(default_factory=dict)  # the results, then the arguments
    counter: int = 0

    @staticmethod
    def of(returned: Any, arguments: dict[str, Any], counter: int) -> "Outcome":
        """The values' labels tell one result from a tuple or a dict, and keep a dict's order."""
        if isinstance(returned, dict):
            arrays = {f"result {k} ({key})": x for k, (key, x) in enumerate(returned.items())}
        elif isinstance(returned, tuple):
            arrays = {f"result {k}": x for k, x in enumerate(returned)}
        else:
            arrays = {} if returned is None else {"result": returned}
        arrays |= {f"argument {k}": x for k, x in arguments.items() if isinstance(x, np.ndarray)}
        return Outcome(Ending.RAN, "", {k: Value.of(x) for k, x in arrays.items()}, counter)

    def summary(self) -> dict[str, str]:
        """All that is promised of a call, in brief. An error's text is no part of it."""
        if self.ending is not Ending.RAN:
            return {"ending": self.ending.value}
        return {k: str(x) for k, x in self.values.items()} | {"counter": str(self.counter)}


def differences(released: Outcome, today: Outcome) -> list[str]:
    """Each way in which today's outcome departs from that of a call that the release ran."""
    if today.ending is not Ending.RAN:
        return [f"the release ran it, but today's build {today.ending.value}: {today.message}"]
    old, new = released.summary(), today.summary()
    found = []
    for label in old | new:
        if old.get(label) != new.get(label):
            detail = _first_difference(released.values.get(label), today.values.get(label))
            whole = f"was {old.get(label, 'absent')}, and is {new.get(label, 'absent')}"
            found.append(f"{label}: {detail or whole}")
    return found


def _first_difference(old: Value | None, new: Value | None) -> str | None:
    """None unless the two can be compared element by element."""
    if not old or not new or (old.dtype, old.bits.shape) != (new.dtype, new.bits.shape):
        return None
    places = np.argwhere(old.bits != new.bits)
    first = tuple(places[0].tolist())
    return (
        f"{len(places)} of {old.bits.size} elements changed; "
        f"{list(first)} was {old.element(first)}, and is {new.element(first)}"
    )
