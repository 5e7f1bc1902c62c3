"""Turns a Python function on tensors into a program."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Unpack, overload

from catenc import _arguments, _core, _gradients, _positions
from catenc._control import listed
from catenc._decorated import DecoratedProgram
from catenc._program import Options, read_options
from catenc._tensor import wrap
from catenc._watch import Watch

if TYPE_CHECKING:
    from catenc._typed_calls import Jitted

Decorated = TypeVar("Decorated", bound=Callable[..., Any])

# python/core/function_calls.cpp reads the fields of these two by position.


class _Traced(NamedTuple):
    """The program for the calls that have one key."""

    key: tuple[Any, ...]  # a layout's keywords, and then the structure of each of its sources
    program: _core.Program | None
    tracer: Callable[..., Any] | None


class _Layout(NamedTuple):
    """How one way of writing a call maps to the function's parameters, defaults included."""

    positional: int
    given_keywords: tuple[str, ...]
    # Each is a place in (*args, *kwargs, *defaults), a name, and if that is static or in `grad`.
    sources: tuple[tuple[int, str, bool, bool], ...]
    defaults: tuple[Any, ...]
    recent: list[_Traced]  # only that of the last call; before the first, one with no program
    keywords: tuple[str, ...]  # of the last sources


class Function(DecoratedProgram):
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
        self._variables = self._find_variables(options)
        self._options = options
        self._core_options = read_options(options)
        self._progress = options.get("progress")
        # The extension module reads these two, and asks `_lay_out` or `_specialise` for more.
        self._layouts: list[_Layout] = []
        self._programs: dict[tuple[Any, ...], _Traced] = {}

    def _find_variables(self, options: Options) -> tuple[str, ...]:
        return _gradients.variables_of(options, self._signature, self._static)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not _core.is_tracing():
            return _core.call_function(self, self.parameters, args, kwargs)
        generator, out, _ = _core.take_call_options(self.parameters, kwargs)
        if generator is not None or out is not None:
            raise _core.Error("inside another jit function, a call takes no generator and no out")
        if self._variables:
            raise _core.Error(_gradients.NESTED)
        return self._function(*args, **kwargs)

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any], in_shards: bool) -> _core.Call:
        return _core.bind_function(self, args, kwargs, in_shards)

    def _lay_out(self, count: int, keywords: tuple[str, ...]) -> _Layout:
        """Binds places instead of arguments, so that `inspect`, which is slow, is asked once."""
        places = {keyword: count + k for k, keyword in enumerate(keywords)}
        try:
            bound = self._signature.bind(*range(count), **places)
        except TypeError as error:
            raise self._bad_call(error, keywords) from None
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
                sources.append((place, name, name in self._static, name in self._variables))
        passed_on = tuple(bound.kwargs)
        recent = [_Traced((passed_on,), None, None)]
        layout = _Layout(count, keywords, tuple(sources), tuple(defaults), recent, passed_on)
        self._layouts.append(layout)
        return layout

    def _specialise(self, layout: _Layout, key: tuple[Any, ...]) -> _Traced:
        structures = iter(key[1:])
        names = [
            each
            for _, name, _, _ in layout.sources
            for each in _arguments.value_names(structures, name)
        ]
        program = _core.from_function(names, self._core_options)
        variables = [name if is_variable else None for _, name, _, is_variable in layout.sources]
        tracer = functools.partial(_trace, self._function, key, variables)
        return self._programs.setdefault(key, _Traced(key, program, tracer))

    def _decorator(self) -> Callable[..., Any]:
        return functools.partial(jit, static=self._static, **self._options)


def _trace(
    function: Callable[..., Any],
    key: tuple[Any, ...],
    variables: list[str | None],  # for each source, its name if it is in `grad`
    tensors: tuple[_core.Tensor, ...],
) -> tuple[_core.ResultForm, dict[str, Any]]:
    keywords, structures, remaining = key[0], iter(key[1:]), iter(wrap(tensors))
    given = [_arguments.put_together(structures, remaining) for _ in variables]
    for place, name in enumerate(variables):
        if name is not None:
            given[place] = _gradients.marked(name, given[place])
    count = len(given) - len(keywords)
    kwargs = dict(zip(keywords, given[count:], strict=True))
    if getattr(function, "__module__", None) == __package__:  # a built-in, with nothing to freeze
        return _results(_positions.enter(function, given[:count], kwargs))
    with Watch():
        return _results(_positions.enter(function, given[:count], kwargs))


def _results(returned: Any) -> tuple[_core.ResultForm, dict[str, Any]]:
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
    function: Decorated, /, *, static: str | Iterable[str] = (), **options: Unpack[Options]
) -> Jitted[Decorated]: ...
@overload
def jit(
    *, static: str | Iterable[str] = (), **options: Unpack[Options]
) -> Callable[[Decorated], Jitted[Decorated]]: ...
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
