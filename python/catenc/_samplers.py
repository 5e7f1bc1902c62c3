"""The samplers and the fills as methods of Generator, each a jitted function of its own."""

import functools
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any

from catenc import _core, _items, _table
from catenc._generator import Generator
from catenc._jit import Function
from catenc._tensor import BUILTINS, dtype_of

_Arguments = tuple[Any, ...]
_Keywords = dict[str, Any]

_COMPILED_IN = "axis", "replace", "endpoint", "shuffle"


class _Row:
    """Draws at once with one row of the table."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.signature = _table.signature(name)
        self._places = {each: k for k, each in enumerate(self.signature.parameters)}
        self._written = "x" if name in (*_table.FILLS, "shuffle") else "out"

    def given(self, parameter: str, args: _Arguments, kwargs: _Keywords) -> Any:
        place = self._places.get(parameter, len(args))
        return args[place] if place < len(args) else kwargs.get(parameter)

    @functools.cached_property
    def _program(self) -> Function:
        builtin = _table.function(self.name)

        @functools.wraps(builtin)
        def draw(*args: Any, **kwargs: Any) -> Any:
            drawn = builtin(*args, **kwargs)
            # Returning an array that was written to would copy it.
            return drawn if self.given(self._written, args, kwargs) is None else None

        return Function(draw, tuple(each for each in _COMPILED_IN if each in self._places), {})

    def __call__(self, generator: Generator, args: _Arguments, kwargs: _Keywords) -> Any:
        # A list would be an array, whose elements cannot be extents.
        if type(size := self.given("size", args, kwargs)) is list:
            if "size" in kwargs:
                kwargs["size"] = tuple(size)
            else:
                place = self._places["size"]
                args = (*args[:place], tuple(size), *args[place + 1 :])
        written = self.given(self._written, args, kwargs) if self._written in self._places else None
        if self._written == "out" and isinstance(written, Sequence):
            raise TypeError(f"{self.name}(): out must be an array, not {type(written).__name__}")
        drawn = _core.call_sampler(self._program, generator, args, kwargs)
        return drawn if written is None else written


def _is_numpys_form(own: _Row, args: _Arguments, kwargs: _Keywords) -> bool:
    """Whether a call means nothing as catenc's sampler of that name."""
    if any(keyword not in own.signature.parameters for keyword in kwargs):
        return True
    if own.name == "gumbel":  # gumbel(size, dtype), or NumPy's gumbel(loc, scale, size)
        has_scale = len(args) > 1 and args[1] is not None and dtype_of(args[1]) is None
        return has_scale or (len(args) > 0 and "size" in kwargs)
    if own.name == "permutation" and args:
        return isinstance(args[0], Sequence) or getattr(args[0], "ndim", 0) > 0
    return False


def _method(name: str) -> Callable[..., Any]:
    first, *others = map(_Row, _table.forms(name))
    if first.name == name:
        advice = f"write catenc.{name}(...), which draws from the generator of the call"
    else:
        advice = f"{name} cannot be drawn, so use catenc.script, which takes a generator"

    def method(self: Generator, /, *args: Any, **kwargs: Any) -> Any:
        if _core.is_tracing():
            raise _core.Error(
                f"inside a jit function, {advice}; a generator's method would draw once, and "
                "compile the values in"
            )
        row = others[0] if others and _is_numpys_form(first, args, kwargs) else first
        if move := _items.MOVERS.get(row.name):
            items = row.given(next(iter(row.signature.parameters)), args, kwargs)
            if _items.is_foreign(items):
                return move(self, **row.signature.bind(*args, **kwargs).arguments)
        drawn = row(self, args, kwargs)
        return None if name == "shuffle" else drawn

    own = Parameter("self", Parameter.POSITIONAL_ONLY)
    parameters = [own, *first.signature.parameters.values()]
    _table.describe(method, first.name, first.signature.replace(parameters=parameters))
    for row in others:
        method.__doc__ = (
            f"{method.__doc__}\n\nIt also takes NumPy's form, {name}{row.signature}:\n\n"
            f"{BUILTINS[row.name].doc}"
        )
    method.__qualname__ = f"Generator.{name}"
    return method


def add_samplers() -> None:
    for name in {*_table.SAMPLERS, *_table.NUMPY_FORMS, *_table.FILLS}:
        setattr(Generator, name, _method(name))
