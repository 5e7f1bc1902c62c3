"""Writes StableHLO modules around NumPy arrays, and runs them."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from support import assert_same

import catenc as ct

BACKENDS = ("interp", "llvm")


def type_of(x: Any) -> str:
    """As StableHLO spells it."""
    x = np.asarray(x)
    prefix = {"f": "f", "i": "i", "u": "ui"}.get(x.dtype.kind)
    element = f"{prefix}{8 * x.itemsize}" if prefix else "i1"
    return f"tensor<{''.join(f'{extent}x' for extent in x.shape)}{element}>"


def types_of(arrays: Sequence[Any]) -> str:
    return ", ".join(map(type_of, arrays))


def module_of(
    operation: str, arguments: Sequence[Any], results: Sequence[Any], functions: str = ""
) -> str:
    """A module whose @main is one operation. `$` stands for the arguments, %a0, %a1, ..."""
    names = [f"%a{k}" for k in range(len(arguments))]
    parameters = ", ".join(f"{n}: {type_of(x)}" for n, x in zip(names, arguments, strict=True))
    returned = ", ".join(f"%r#{k}" for k in range(len(results)))
    return f"""{functions}
func.func @main({parameters}) -> ({types_of(results)}) {{
  %r:{len(results)} = {operation.replace("$", ", ".join(names))}
      : ({types_of(arguments)}) -> ({types_of(results)})
  return {returned} : {types_of(results)}
}}"""


def run(text: str, arguments: Sequence[Any], backends: Sequence[Any] = BACKENDS) -> Any:
    """The results, on whose bits the back ends must agree."""
    runs = [ct.compile(text, syntax="stablehlo", backend=each)(*arguments) for each in backends]
    runs = [each if isinstance(each, tuple) else (each,) for each in runs]
    for first, second in itertools.pairwise(runs):
        assert_same(tuple(map(without_nan_signs, first)), tuple(map(without_nan_signs, second)))
    return runs[0]


def without_nan_signs(x: Any) -> Any:
    return np.where(np.isnan(x), x.dtype.type(np.nan), x) if x.dtype.kind == "f" else np.asarray(x)


def check(
    operation: str,
    arguments: Sequence[Any],
    wanted: Sequence[Any],
    functions: str = "",
    tolerance: float = 0.0,
    backends: Sequence[Any] = BACKENDS,
) -> None:
    text = module_of(operation, arguments, wanted, functions)
    for got, each in zip(run(text, arguments, backends), wanted, strict=True):
        np.testing.assert_allclose(got, each, tolerance, tolerance, err_msg=text, strict=True)
