"""Runs a program in NumPy and in catenc, and shrinks one on which they differ."""

import enum
from typing import Any, NamedTuple

import numpy as np

import catenc as ct
from numpy_oracle.program import Form, Program
from numpy_oracle.running import in_catenc, in_python

# What the manual says catenc may refuse, by words that the error and the manual both have.
REFUSALS = (
    "a second name",
    "reshape a copy",
    "does not fit in",
    "a broadcast view",
    "only the run can tell",
    "read it from the list",
    "a list holds a copy",
)


class Kind(enum.Enum):
    AGREED = "agreed"
    REFUSED = "were refused"
    INVALID = "failed in NumPy"
    DIFFERED = "differed"


class Verdict(NamedTuple):
    kind: Kind
    detail: str = ""


def _difference(expected: Any, found: Any, program: Program) -> str:
    """Empty if there is none. Only the last call of a chain may round, so errors do not grow."""
    expected, found = np.asarray(expected), np.asarray(found)
    has_f32 = "float32" in str(program)
    tolerance = 0 if program.form is Form.LANGUAGE else 1e-4 if has_f32 else 1e-10
    # Beside f32, an integer array or a list becomes f32, where NumPy widens both.
    stays_f32 = has_f32 and (expected.dtype, found.dtype) == (np.float64, np.float32)
    if expected.dtype != found.dtype and not stays_f32:
        return f"the type differs: {expected.dtype} in NumPy and {found.dtype} in catenc"
    if expected.shape != found.shape:
        return f"the shape differs: {expected.shape} in NumPy and {found.shape} in catenc"
    if np.array_equal(expected, found) or (
        expected.dtype.kind in "fc"
        and np.allclose(found, expected, tolerance, tolerance, equal_nan=True)
    ):
        return ""
    return f"the values differ:\nNumPy gives  {expected.tolist()}\ncatenc gives {found.tolist()}"


def compare(program: Program, backend: Any = "interp") -> Verdict:
    try:
        expected = in_python(program)
    except (NameError, ValueError, LookupError, TypeError, SyntaxError, ArithmeticError) as error:
        return Verdict(Kind.INVALID, str(error))  # mostly for want of what shrinking removed
    try:
        found = in_catenc(program, backend)
    except ct.Error as error:
        refusal = next((words for words in REFUSALS if words in str(error)), None)
        return Verdict(Kind.REFUSED, refusal) if refusal else Verdict(Kind.DIFFERED, str(error))
    for theirs, ours in zip(expected, found, strict=True):
        if difference := _difference(theirs, ours, program):
            return Verdict(Kind.DIFFERED, difference)
    return Verdict(Kind.AGREED)


def _symptom(verdict: Verdict) -> tuple[Kind, str]:
    """Tells a wrong result from an error, and one error from another."""
    return verdict.kind, verdict.detail.rpartition("error: ")[2][:16]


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
