"""Runs a program in NumPy and in catenc, and shrinks one on which they differ."""

import enum
import functools
from typing import Any, NamedTuple

import numpy as np

import catenc as ct
from numpy_oracle.program import Program

# What the manual says catenc may refuse, by words that the error and docs/language.md both have.
REFUSALS = ("a second name", "reshape a copy", "does not fit in", "a broadcast view")

NUMPY = {
    **{name: getattr(np, name) for name in np.__all__},
    "i64": np.int64,
    "f64": np.float64,
    "argsort": functools.partial(np.argsort, kind="stable"),
}


class Kind(enum.Enum):
    AGREED = "agreed"
    REFUSED = "were refused"
    INVALID = "failed in NumPy"
    DIFFERED = "differed"


class Verdict(NamedTuple):
    kind: Kind
    detail: str = ""


def _arguments(program: Program) -> dict[str, Any]:
    return {name: eval(value, dict(NUMPY)) for name, value in program.arguments}


def _observed(results: Any, arguments: dict[str, Any]) -> list[Any]:
    """The results, and then the arrays that were passed, as the call left them."""
    arrays = [*results, *(each for each in arguments.values() if isinstance(each, np.ndarray))]
    return [(array.dtype.name, array.tolist()) for array in arrays]


def _in_numpy(program: Program) -> list[Any]:
    def as_array(value: Any) -> Any:
        return np.array(value) if isinstance(value, list) else value

    names = dict(NUMPY)
    exec(program.text(), names)
    main, arguments = names["main"], _arguments(program)
    main.__defaults__ = tuple(map(as_array, main.__defaults__ or ()))
    with np.errstate(all="ignore"):
        results = main(**{name: as_array(value) for name, value in arguments.items()})
    return _observed(results, arguments)


def compare(program: Program, backend: Any = "interp") -> Verdict:
    try:
        expected = _in_numpy(program)
    except (NameError, ValueError) as error:  # a name that shrinking removed, or a read-only view
        return Verdict(Kind.INVALID, str(error))
    arguments = _arguments(program)
    try:
        results = ct.compile(program.text(), backend=backend, threads=1)(**arguments)
    except ct.Error as error:
        refusal = next((words for words in REFUSALS if words in str(error)), None)
        return Verdict(Kind.REFUSED, refusal) if refusal else Verdict(Kind.DIFFERED, str(error))
    found = _observed(results, arguments)
    if found == expected:
        return Verdict(Kind.AGREED)
    return Verdict(Kind.DIFFERED, f"NumPy gives  {expected}\ncatenc gives {found}")


def _symptom(verdict: Verdict) -> tuple[Kind, str]:
    """Tells a wrong result from an error, and one error from another."""
    return verdict.kind, verdict.detail.partition("error: ")[2][:20]


def shrunk(program: Program, backend: Any = "interp") -> Program:
    """A program that fails in the same way, and from which no one part can be removed."""
    symptom = _symptom(compare(program, backend))
    for simpler in program.simpler():
        if _symptom(compare(simpler, backend)) == symptom:
            return shrunk(simpler, backend)
    return program


def report(program: Program, backend: Any = "interp") -> str:
    smallest = shrunk(program, backend)
    return f"{smallest}{compare(smallest, backend).detail}"
