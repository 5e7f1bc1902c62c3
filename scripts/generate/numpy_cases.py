#!/usr/bin/env python3
"""Fills in the expected results of tests/data/numpy_cases.txt by running each program in NumPy.

To add a case, append a program and a line that holds only "=>", then run this script with a Python
that has NumPy. Other results stay, since NumPy's last bits depend on the processor.
"""

import ast
import sys
from pathlib import Path
from typing import Any

import numpy as np

CASES = Path(__file__).resolve().parents[2] / "tests" / "data" / "numpy_cases.txt"
TYPES = {"bool": np.bool} | {
    f"{kind}{8 * size}": np.dtype(f"{kind}{size}").type
    for kind in "uif"
    for size in (1, 2, 4, 8)
    if (kind, size) != ("f", 1)
}


def single(x: Any, dtype: Any) -> Any:
    """New float tensors are f32 in catenc."""
    return x.astype(dtype or (np.float32 if x.dtype == np.float64 else x.dtype))


def softmax(x: Any, axis: int = -1) -> Any:
    weights = np.exp(x - np.max(x, axis=axis, keepdims=True))
    return weights / np.sum(weights, axis=axis, keepdims=True)


def running(function: np.ufunc) -> Any:
    return lambda x, axis=None: function.accumulate(np.ravel(x) if axis is None else x, axis or 0)


def names() -> dict[str, Any]:
    """NumPy's names with catenc's defaults, and the arguments that the test passes."""
    grid = (np.arange(12, dtype=np.float32) * 5 % 12 - 4).reshape(3, 4)
    return (
        {name: getattr(np, name) for name in np.__all__}
        | TYPES
        | {
            "array": lambda x, dtype=None: single(np.array(x, dtype), dtype),
            "zeros": lambda shape, dtype=np.float32: np.zeros(shape, dtype),
            "ones": lambda shape, dtype=np.float32: np.ones(shape, dtype),
            "full": lambda shape, value, dtype=None: single(np.full(shape, value, dtype), dtype),
            "arange": lambda *bounds, dtype=None: single(np.arange(*bounds), dtype),
            "linspace": lambda *given, dtype=None, **more: single(
                np.linspace(*given, **more), dtype
            ),
            "argsort": lambda x, axis=-1: np.argsort(x, axis, stable=True),
            "sort": lambda x, axis=-1: np.sort(x, axis, stable=True),
            "softmax": softmax,
            "cummin": running(np.minimum),
            "cummax": running(np.maximum),
            "searchsorted": lambda a, v, right=False: np.searchsorted(
                a, v, "right" if right else "left"
            ),
            "n": 3,
            "m": 4,
            "k": -2,
            "z": 0,
            "h": 0.5,
            "a": grid.copy(),
            "t": grid.copy().T,
            "v": np.array([3, -1, 4, -1, 5], np.int32),
            "e": np.zeros((0, 4), np.float32),
        }
    )


def run(program: str) -> Any:
    *statements, last = ast.parse(program).body
    assert isinstance(last, ast.Expr), program
    scope = names()
    with np.errstate(all="ignore"):
        exec(compile(ast.Module(statements, []), "case", "exec"), scope)
        return eval(compile(ast.Expression(last.value), "case", "eval"), scope)


def describe(result: Any) -> str:
    x = np.asarray(result)
    name = next(name for name, dtype in TYPES.items() if dtype == x.dtype)
    shape = "".join(f"[{extent}]" for extent in x.shape)
    return " ".join([name + shape, *(str(element) for element in x.flat)])


def completed(text: str) -> str:
    lines: list[str] = []
    program = ""
    for line in text.splitlines():
        if line.strip() == "=>":
            result = run(program)
            results = result if isinstance(result, tuple) else (result,)
            lines.append("=> " + " | ".join(describe(each) for each in results))
        else:
            lines.append(line)
        program = "" if line.startswith("=>") else program + line + "\n"
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else CASES
    path.write_text(completed(path.read_text()))
