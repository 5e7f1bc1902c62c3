"""Writes the Python package's type stubs for the table of built-ins. After scripts/test, run:

PYTHONPATH=build/python build/python-env/bin/python scripts/generate/write_stubs.py
"""

import textwrap
from collections.abc import Iterator
from inspect import Parameter
from pathlib import Path

from catenc import _items, _table
from catenc._tensor import BUILTINS, DType

PACKAGE = Path(__file__).resolve().parents[2] / "python" / "catenc"

HEADER = """\
# Generated from the table in front/builtins by scripts/generate/write_stubs.py.
# fmt: off
# ruff: noqa
"""

PREAMBLE = """\
import builtins
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypeVar, overload

from numpy.typing import NDArray

from catenc._tensor import DType, Tensor

class _Array(Protocol):
    def __array__(self) -> Any: ...

_Operand: TypeAlias = Tensor | float | _Array | Sequence[_Operand]
_Axes: TypeAlias = int | Sequence[int]
_Flag: TypeAlias = builtins.bool
_Type: TypeAlias = Any  # a DType, its name, or a type of Python's, NumPy's, PyTorch's or JAX's
_Filled = TypeVar("_Filled")
"""

JAX_PREAMBLE = """\
from catenc._builtins import _Axes, _Flag, _Operand, _Type
from catenc._tensor import Tensor
"""

# A parameter is a tensor, unless its name or the type of its default is here.
PARAMETERS = {"dtype": "_Type", "axis": "_Axes", "axes": "_Axes", "ddof": "int"}
BY_DEFAULT = {bool: "_Flag", str: "str"}
# The functions whose axis may be None, though that is not its default.
TAKE_NO_AXIS = {"sort", "argsort", "concatenate", "take_along_axis", "transpose"}
RESULTS = {"ndim": "int", "dtype": "DType", "average": "Any"}
RESULTS |= dict.fromkeys(("meshgrid", "lstsq"), "tuple[Tensor, ...]")
RESULTS |= dict.fromkeys(("shape", "histogram", "threefry2x32", "philox4x32"), "tuple[Tensor, ...]")


def docstring(name: str, indent: str) -> str:
    text = BUILTINS[name].doc
    return textwrap.indent(f'"""{text}\n"""' if "\n" in text else f'"""{text}"""', indent)


def declaration(name: str, result: str, first: str = "", skip: int = 0, indent: str = "") -> str:
    """`first` is written in place of the first `skip` parameters."""
    items = [first] if first else []
    for parameter in list(_table.signature(name).parameters.values())[skip:]:
        is_starred = parameter.kind is Parameter.VAR_POSITIONAL
        if parameter.kind is Parameter.KEYWORD_ONLY and not any("*" in item for item in items):
            items.append("*")
        kind = PARAMETERS.get(parameter.name, BY_DEFAULT.get(type(parameter.default), "_Operand"))
        if name in TAKE_NO_AXIS and parameter.name in ("axis", "axes"):
            kind += " | None"
        if isinstance(parameter.default, DType):
            kind += " = ..."
        elif parameter.default is not Parameter.empty:
            kind += " | None = None" if parameter.default is None else f" = {parameter.default!r}"
        items.append(f"{'*' * is_starred}{parameter.name}: {kind}")
    head = f"def {name.rpartition('.')[2]}({', '.join(items)}) -> {result}:"
    return f"{indent}{head}\n{docstring(name, indent + '    ')}"


def functions(prefix: str) -> Iterator[str]:
    for word, member in _table.namespace(prefix).items():
        name = f"{prefix}.{word}".lstrip(".")
        if BUILTINS[name].is_constant:
            yield f"{word}: {None if member is None else type(member).__name__}"
        else:
            yield declaration(name, RESULTS.get(name, "Tensor"))


def classes() -> Iterator[str]:
    indent = "    "
    yield "\nclass _TensorMethods:"
    for name in _table.namespace(""):
        if BUILTINS[name].is_constant:
            continue
        if BUILTINS[name].is_attribute:
            yield f"{indent}@property"
        first = next(iter(_table.signature(name).parameters.values()))
        skip = int(first.kind is not Parameter.VAR_POSITIONAL)
        yield declaration(name, RESULTS.get(name, "Tensor"), "self", skip, indent)
    yield "\nclass _Fills:"
    for name in _table.FILLS:
        yield declaration(name, "_Filled", "self, x: _Filled", 1, indent)
    yield "\nclass _Samplers(_Fills):"
    for method in dict.fromkeys([*_table.SAMPLERS, *_table.NUMPY_FORMS]):
        forms = _table.forms(method)
        for name in forms:
            if len(forms) > 1:
                yield f"{indent}@overload"
            result = "None" if name == "shuffle" else "NDArray[Any]"
            if name in _items.MOVERS:
                items = next(iter(_table.signature(name).parameters))
                result = "Any" if name == "choice" else result
                yield declaration(name, result, f"self, {items}: Any", 1, indent)
            else:
                yield declaration(name, result, "self", 0, indent)


def stubs() -> dict[str, str]:
    types = [f"{each.name}: DType" for each in DType]
    return {
        "_builtins.pyi": "\n".join([HEADER + PREAMBLE, *types, *functions(""), *classes(), ""]),
        "_jax_builtins.pyi": "\n".join([HEADER + JAX_PREAMBLE, *functions("jax"), ""]),
    }


if __name__ == "__main__":
    for file, text in stubs().items():
        (PACKAGE / file).write_text(text)
