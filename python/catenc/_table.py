"""Python functions for the rows of the compiler's table of built-ins."""

import ast
import functools
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from catenc import _core
from catenc._tensor import BUILTINS, DType, Tensor, apply


def _group(title: str) -> list[str]:
    return [builtin.name for group, builtin in _core.table() if group == title]


SAMPLERS = _group("Samplers")
FILLS = _group("Filling in place")
CONTROL = _group("Control flow")  # these take functions, so the package writes its own
# The rows "Generator.NAME", by NAME: NumPy's samplers whose names mean something else here.
NUMPY_FORMS = {
    name.removeprefix("Generator."): name for name in BUILTINS if name.startswith("Generator.")
}


def forms(method: str) -> list[str]:
    """The rows behind a method of Generator: catenc's own, NumPy's, or both in that order."""
    own = [method] if method in SAMPLERS + FILLS else []
    return [*own, NUMPY_FORMS[method]] if method in NUMPY_FORMS else own


def _default(text: str) -> Any:
    if text in DType.__members__:
        return DType[text]
    return ast.literal_eval(text) if text else Parameter.empty


def signature(name: str) -> Signature:
    return Signature(
        [
            Parameter(parameter, getattr(Parameter, kind), default=_default(default))
            for parameter, default, kind in BUILTINS[name].parameters
        ]
    )


def describe(function: Any, name: str, parameters: Signature) -> None:
    """Gives a function the name and the help of a built-in."""
    function.__name__ = function.__qualname__ = name.rpartition(".")[2]
    function.__module__ = "catenc.jax" if name.startswith("jax.") else "catenc"
    function.__doc__ = BUILTINS[name].doc
    function.__signature__ = parameters


@functools.cache
def function(name: str) -> Callable[..., Any]:
    builtin = BUILTINS[name]
    advice = "call it inside a function that has @catenc.jit"
    if name in SAMPLERS + FILLS:
        advice += f", or draw at once with catenc.default_generator().{name}(...)"

    def traced(*args: Any, **kwargs: Any) -> Any:
        if not _core.is_tracing():
            raise _core.Error(f"catenc.{name} works on traced tensors; {advice}")
        result = apply(builtin, args, kwargs)
        return int(result) if name == "ndim" else result

    describe(traced, name, signature(name))
    return traced


def _constant(value: Any) -> Any:
    return DType[value] if isinstance(value, str) else value


def namespace(prefix: str) -> dict[str, Any]:
    """The functions and constants whose names are `prefix`, a dot and a word, by that word."""
    members: dict[str, Any] = {}
    for name, builtin in BUILTINS.items():
        home, _, word = name.rpartition(".")
        if home == prefix and name not in CONTROL:
            members[word] = _constant(builtin.value) if builtin.is_constant else function(name)
    return members


def add_methods() -> None:
    for name, member in namespace("").items():
        if not BUILTINS[name].is_constant:
            setattr(Tensor, name, property(member) if BUILTINS[name].is_attribute else member)
