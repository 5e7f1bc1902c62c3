"""The samplers and the fills as methods of Generator, each a jitted function of its own."""

import functools
from collections.abc import Callable
from inspect import Parameter
from typing import Any

from catenc import _core, _table
from catenc._generator import Generator
from catenc._jit import Function


def _program(name: str) -> Function:
    builtin = _table.function(name)

    @functools.wraps(builtin)
    def fill(*args: Any, **kwargs: Any) -> None:
        builtin(*args, **kwargs)  # returning the array would copy it

    return Function(fill if name in _table.FILLS else builtin, (), {})


def _method(name: str) -> Callable[..., Any]:
    signature = _table.signature(name)
    names = list(signature.parameters)
    size_at = names.index("size") if "size" in names else len(names)
    is_fill = name in _table.FILLS
    program: Function | None = None

    def method(self: Generator, /, *args: Any, **kwargs: Any) -> Any:
        nonlocal program
        if _core.is_tracing():
            raise _core.Error(
                f"inside a jit function, write catenc.{name}(...), which draws from the generator "
                "of the call; a generator's method would draw once, and compile the values in"
            )
        # A list would be an array, whose elements cannot be extents.
        if kwargs and type(kwargs.get("size")) is list:
            kwargs["size"] = tuple(kwargs["size"])
        elif size_at < len(args) and type(args[size_at]) is list:
            args = (*args[:size_at], tuple(args[size_at]), *args[size_at + 1 :])
        if program is None:
            program = _program(name)
        drawn = _core.call_sampler(program, self, args, kwargs)
        return (args[0] if args else kwargs["x"]) if is_fill else drawn

    own = Parameter("self", Parameter.POSITIONAL_ONLY)
    _table.describe(
        method, name, signature.replace(parameters=[own, *signature.parameters.values()])
    )
    method.__qualname__ = f"Generator.{name}"
    return method


def add_samplers() -> None:
    for name in _table.SAMPLERS + _table.FILLS:
        setattr(Generator, name, _method(name))
