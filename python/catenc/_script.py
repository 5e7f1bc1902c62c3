"""Turns a Python function that uses NumPy into a program, from its source."""

from __future__ import annotations

import contextlib
import functools
import inspect
import keyword
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeVar, Unpack, overload

from catenc import _core, _gradients, _script_objects
from catenc._decorated import DecoratedProgram
from catenc._generator import Generator
from catenc._jit import Function
from catenc._program import Options, read_options
from catenc._progress import Progress
from catenc._script_objects import CallDescription
from catenc._script_reading import Reading, generator_kind
from catenc._shards import Shards
from catenc._sources import source_of

if TYPE_CHECKING:
    from catenc._typed_calls import Scripted

Decorated = TypeVar("Decorated", bound=Callable[..., Any])
Result = TypeVar("Result")


class _OnValues(Function):
    """A function of a script's run-time values. The script itself marks those in `grad`."""

    def _find_variables(self, options: Options) -> tuple[str, ...]:
        return ()


class _Variant:
    """The calls that have one description, as a jitted function of their run-time values."""

    def __init__(self, call: CallDescription, names: list[str], options: Options) -> None:
        self.was_refused = False  # while it was traced, and so whatever the values are

        def traced(*values: Any) -> Any:
            try:
                return _script_objects.flattened(*_script_objects.trace(call, values))
            except _core.Error:
                self.was_refused = True
                raise

        traced.__module__ = __package__
        parameters = [
            inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in _distinct(names)
        ]
        traced.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        self.function = _OnValues(traced, (), options)


def _distinct(names: list[str]) -> Iterator[str]:
    taken = {"generator", "out", "progress"}
    for number, name in enumerate(names):
        is_free = name.isidentifier() and not keyword.iskeyword(name) and name not in taken
        yield name if is_free else f"_{number}_{name}"
        taken.add(name)


class _Call(NamedTuple):
    description: CallDescription
    reading: Reading


class Script(DecoratedProgram):
    def __init__(self, function: Callable[..., Any], options: Options) -> None:
        if not callable(function):
            raise TypeError(
                f"script takes a function, not {type(function).__name__}; a text goes to compile"
            )
        read_options(options)
        functools.update_wrapper(self, function, updated=())
        self._function = getattr(function, "py_func", function)
        self._signature = inspect.signature(self._function)
        self.parameters = tuple(self._signature.parameters)
        self._options = options
        self._variables = _gradients.variables_of(options, self._signature)
        self._attribute_names = frozenset(("__init__", "__call__"))
        self._classes: _script_objects.Classes = {}
        self._variants: dict[CallDescription, _Variant] = {}
        self._need_constants: set[CallDescription] = set()
        if isinstance(self._function, types.FunctionType):
            source_of(self._function)  # now, before anyone can edit the file

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        given, out, progress = _core.take_call_options(self.parameters, kwargs)
        call = self._read(args, kwargs)
        if _core.is_tracing():
            if given is not None or out is not None or call.reading.generators:
                raise _core.Error("inside a jit function, a call takes no generator and no out")
            if self._variables:
                raise _core.Error(_gradients.NESTED)
            outline, tensors = _script_objects.trace(call.description, call.reading.values)
            return _script_objects.filled(outline, iter(tensors), self._classes)

        with _generator_for(given, call.reading) as generator:
            options = {"generator": generator, "out": out, "progress": progress}
            results = self._attempt(
                call, args, kwargs, lambda function, values: function(*values, **options)
            )
        return results if out is not None else self._finished(results)

    def shards(self, count: SupportsIndex, /, *args: Any, **kwargs: Any) -> Shards:
        given = None if "generator" in self.parameters else kwargs.pop("generator", None)
        call = self._read(args, kwargs)
        with _generator_for(given, call.reading) as generator:
            chosen = _core.generator_of(generator)
            return self._attempt(
                call, args, kwargs, lambda *_: Shards(self, count, args, kwargs, chosen)
            )

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any], in_shards: bool) -> _core.Call:
        call = self._read(args, kwargs)
        return self._variant(call).function._bind(tuple(call.reading.values), {}, in_shards)

    def _run_estimator(
        self,
        estimator: _core.Estimator,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        generator: Any,
        progress: Progress,
    ) -> None:
        call = self._read(args, kwargs)
        with _generator_for(generator, call.reading) as chosen:

            def run(function: Function, values: list[Any]) -> None:
                function._run_estimator(estimator, tuple(values), {}, chosen, progress)

            self._attempt(call, args, kwargs, run)

    def _finished_errors(self, errors: Any, means: Any) -> Any:
        return self._finished(_script_objects.with_keys(errors, means))

    def _finished(self, results: Any) -> Any:
        names = [f"d_{name}" for name in self._variables]
        if not names or isinstance(results, tuple):
            return _script_objects.restored(results, self._classes)
        derivatives = {name: _script_objects.plain(results.pop(name)) for name in names}
        return _gradients.appended(_script_objects.restored(results, self._classes), derivatives)

    def _read(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], small_constants: bool = False
    ) -> _Call:
        try:
            bound = self._signature.bind(*args, **kwargs)
        except TypeError as error:
            raise self._bad_call(error, kwargs) from None
        bound.apply_defaults()
        formals = self._signature.parameters.values()
        names = [each.name for each in formals if each.kind <= each.VAR_POSITIONAL]
        names += ["argument"] * len(bound.args)
        while True:
            reading = Reading(self._attribute_names, small_constants)
            # The arguments are read first, so that errors call them by their own names.
            positional = [
                reading.read_argument(each, name, name in self._variables)
                for name, each in zip(names, bound.args, strict=False)
            ]
            named = [
                (name, reading.read_argument(each, name, name in self._variables))
                for name, each in bound.kwargs.items()
            ]
            callee = reading.read(self._function, "function", True)
            reading.read_functions()
            description = CallDescription(
                callee, tuple(positional), tuple(named), tuple(reading.functions)
            )
            if not reading.has_objects or reading.attribute_names == self._attribute_names:
                break
            self._attribute_names = reading.attribute_names
        self._classes.update(reading.classes)
        if not small_constants and self._need_constants and description in self._need_constants:
            return self._read(args, kwargs, small_constants=True)
        return _Call(description, reading)

    def _variant(self, call: _Call) -> _Variant:
        if (variant := self._variants.get(call.description)) is None:
            variant = _Variant(call.description, call.reading.names, self._options)
            variant = self._variants.setdefault(call.description, variant)
        return variant

    def _attempt(
        self,
        call: _Call,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        use: Callable[[Function, list[Any]], Result],
    ) -> Result:
        """If an integer has to be a constant, as an axis does, the small ones are compiled in."""
        variant = self._variant(call)
        variant.was_refused = False
        try:
            return use(variant.function, call.reading.values)
        except _core.Error:
            other = self._read(args, kwargs, small_constants=True)
            if not variant.was_refused or other.description == call.description:
                raise
        self._need_constants.add(call.description)
        return use(self._variant(other).function, other.reading.values)

    def _decorator(self) -> Callable[..., Any]:
        return functools.partial(script, **self._options)


@contextlib.contextmanager
def _generator_for(given: Any, reading: Reading) -> Iterator[Generator | None]:
    """One of NumPy's gives a seed, and so advances, unless the call fails."""
    found = [each for each in reading.generators if each is not given]
    if given is not None:
        found.append(given)
    if len(found) > 1:
        raise _core.Error(
            "this call has a second generator among its arguments and globals; draw everything "
            "from one"
        )
    if not found or isinstance(found[0], Generator) or not generator_kind(found[0]):
        yield found[0] if found else None
        return
    bits = found[0].bit_generator if hasattr(found[0], "bit_generator") else found[0]._bit_generator
    before = bits.state
    try:
        yield Generator(found[0])
    except BaseException:
        bits.state = before
        raise


@overload
def script(function: Decorated, /, **options: Unpack[Options]) -> Scripted[Decorated]: ...
@overload
def script(**options: Unpack[Options]) -> Callable[[Decorated], Scripted[Decorated]]: ...
def script(function: Callable[..., Any] | None = None, /, **options: Unpack[Options]) -> Any:
    """Compiles a function that uses NumPy; use it as `@script` or `@script(threads=1)`.

    Its `for`, `if` and `while` are compiled as control flow. The values that it draws are catenc's,
    and not the ones that NumPy would give. It is compiled again if a global that it uses changes.
    """
    if function is None:
        return lambda decorated: Script(decorated, options)
    return Script(function, options)
