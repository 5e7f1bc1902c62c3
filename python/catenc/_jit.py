"""Turns a Python function on tensors into a program."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Unpack, overload

from catenc import _arguments, _core, _positions
from catenc._arguments import Value, constant, take_apart
from catenc._control import listed
from catenc._generator import Generator
from catenc._program import Bound, Options, Program, read_options, run
from catenc._tensor import wrap
from catenc._watch import Watch

_Key = tuple[Any, ...]  # a call's keywords, and then the structure of each argument
_Traced = tuple[_core.ResultForm, dict[str, Any]]
_Tracer = Callable[[tuple[_core.Tensor, ...]], _Traced]


class _Layout(NamedTuple):
    """How one way of writing a call maps to the function's parameters, defaults included."""

    sources: list[tuple[int, str, bool]]  # a place in (*args, *kwargs, *defaults), name, is static
    defaults: tuple[Any, ...]
    keywords: tuple[str, ...]  # of the last sources


class Function(Program):
    def __init__(
        self, function: Callable[..., Any], static: tuple[str, ...], options: Options
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._signature = inspect.signature(function)
        self.parameters = tuple(self._signature.parameters)
        for name in static:
            if name not in self.parameters:
                raise TypeError(f"static names '{name}', which is not a parameter of the function")
        self._static = static
        self._options = options
        self._core_options = read_options(options)
        self._layouts: dict[tuple[Any, ...], _Layout] = {}
        self._programs: dict[_Key, tuple[_core.Program, _Tracer | None]] = {}
        self._names: set[str] | None = set()  # that its traces have used, or None for any

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        generator, out = self._take_call_options(kwargs)
        if not _core.is_tracing():
            return self._run(args, kwargs, generator, out)
        if generator is not None or out is not None:
            raise _core.Error("inside another jit function, a call takes no generator and no out")
        return self._function(*args, **kwargs)

    def _run(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], generator: Generator | None, out: Any
    ) -> Any:
        return run(self._bind(args, kwargs), generator, out)

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Bound:
        layout = self._layouts.get((len(args), *kwargs)) or self._lay_out(len(args), tuple(kwargs))
        given = (*args, *kwargs.values(), *layout.defaults)
        values: list[Value] = []
        structures = []
        for place, name, is_static in layout.sources:
            each = given[place]
            structures.append(
                constant(name, each, self._names) if is_static else take_apart(each, values)
            )
        key = layout.keywords, *structures
        program, tracer = self._programs.get(key) or self._specialise(layout, key)
        if self._static:
            tracer = functools.partial(self._trace_static, layout, key, program)
        return program, values, (), tracer

    def _lay_out(self, count: int, keywords: tuple[str, ...]) -> _Layout:
        """Binds places instead of arguments, so that `inspect`, which is slow, is asked once."""
        places = {keyword: count + k for k, keyword in enumerate(keywords)}
        try:
            bound = self._signature.bind(*range(count), **places)
        except TypeError as error:
            raise TypeError(f"{getattr(self, '__name__', 'function')}(): {error}") from None
        defaults: list[Any] = []
        for name, parameter in self._signature.parameters.items():
            if name not in bound.arguments and parameter.default is not parameter.empty:
                bound.arguments[name] = count + len(keywords) + len(defaults)
                defaults.append(parameter.default)
        bound.apply_defaults()
        sources = []
        for name, held in bound.arguments.items():
            inner = held.values() if isinstance(held, dict) else held
            for place in [held] if isinstance(held, int) else inner:
                sources.append((place, name, name in self._static))
        layout = _Layout(sources, tuple(defaults), tuple(bound.kwargs))
        return self._layouts.setdefault((count, *keywords), layout)

    def _specialise(self, layout: _Layout, key: _Key) -> tuple[_core.Program, _Tracer | None]:
        names = [
            each
            for structure, (_, name, _) in zip(key[1:], layout.sources, strict=True)
            for each in _arguments.value_names(structure, name)
        ]
        program = _core.from_function(names, self._core_options)
        if self._static:
            return program, None
        tracer = functools.partial(_trace, self._function, key, lambda names: None)
        return self._programs.setdefault(key, (program, tracer))

    def _trace_static(
        self, layout: _Layout, key: _Key, program: _core.Program, tensors: tuple[_core.Tensor, ...]
    ) -> _Traced:
        """Files the program under what its static arguments hold once the trace has ended.

        Only then is it known which of their attributes matter, and the trace may have set some.
        """
        traced = _trace(self._function, key, self._note_names, tensors)
        structures = [
            constant(name, structure[2], self._names) if is_static else structure
            for structure, (_, name, is_static) in zip(key[1:], layout.sources, strict=True)
        ]
        self._programs.pop(key, None)
        self._programs[layout.keywords, *structures] = program, None
        return traced

    def _note_names(self, names: set[str] | None) -> None:
        self._names = None if names is None or self._names is None else self._names | names

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        name: str = getattr(self, "__qualname__", "")
        if getattr(sys.modules.get(self.__module__), name, None) is self:
            return name  # the decorated function cannot be found by its name any more
        return functools.partial(jit, static=self._static, **self._options), (self._function,)

    def __repr__(self) -> str:
        return f"<catenc.Program: {getattr(self, '__name__', 'function')}{self._signature}>"


def _trace(
    function: Callable[..., Any],
    key: _Key,
    note_names: Callable[[set[str] | None], None],
    tensors: tuple[_core.Tensor, ...],
) -> _Traced:
    keywords, *structures = key
    remaining = iter(wrap(tensors))
    given = [_arguments.put_together(structure, remaining) for structure in structures]
    count = len(given) - len(keywords)
    kwargs = dict(zip(keywords, given[count:], strict=True))
    if getattr(function, "__module__", None) == __package__:  # a built-in, with nothing to freeze
        return _results(_positions.enter(function, given[:count], kwargs))
    with Watch() as watch:
        results = _results(_positions.enter(function, given[:count], kwargs))
    note_names(watch.names)
    return results


def _results(returned: Any) -> _Traced:
    _core.point_at(b"", 0, b"", 0)
    if isinstance(returned, dict):
        if not all(isinstance(name, str) for name in returned):
            raise TypeError("the keys of a dict of results must be strings")
        items = listed(tuple(returned.values()))
        return _core.ResultForm.dict, dict(zip(returned, items, strict=True))
    is_single = returned is not None and not isinstance(returned, tuple | list)
    form = _core.ResultForm.single if is_single else _core.ResultForm.tuple
    return form, {str(k): item for k, item in enumerate(listed(returned))}


@overload
def jit(
    function: Callable[..., Any], /, *, static: str | Iterable[str] = (), **options: Unpack[Options]
) -> Program: ...
@overload
def jit(
    *, static: str | Iterable[str] = (), **options: Unpack[Options]
) -> Callable[[Callable[..., Any]], Program]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    static: str | Iterable[str] = (),
    **options: Unpack[Options],
) -> Any:
    """Compiles a function on tensors; use it as `@jit` or `@jit(threads=1)`.

    The function runs only to be traced, once for each kind of arguments, so what it captures is
    compiled in. Numbers and arrays are run-time values, except for the parameters in `static`.
    """
    names = (static,) if isinstance(static, str) else tuple(static)
    if function is None:
        return lambda decorated: Function(decorated, names, options)
    return Function(function, names, options)
