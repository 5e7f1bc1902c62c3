"""Reads all that a call of a script depends on: its arguments, the functions that it can reach, and
their globals. That is parted into run-time values and a description, which is compiled in.

A description is a tuple that begins with its kind; _script_objects.py turns it into objects.
"""

import builtins
import contextlib
import dataclasses
import enum
import functools
import inspect
import re
import sys
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from catenc import _arrays, _core
from catenc._generator import Generator
from catenc._gradients import with_decimal_points
from catenc._libraries import library_path
from catenc._program import Program
from catenc._sources import Source, source_of
from catenc._tensor import DType, Tensor, dtype_of

Description = tuple[Any, ...]

# A list of more numbers than this is passed as one array.
_LONGEST_LIST = 32
# An integer argument up to this is compiled in, if the function cannot be compiled otherwise.
_SMALL = 64
# The limits of docs/limits.md on the containers and objects that a call reads.
DEEPEST = 32
_MOST_ITEMS = 2**18

# Their functions are known by name or not at all, and never compiled from their source.
_LIBRARIES = sys.stdlib_module_names | set(
    ["catenc", "jax", "matplotlib", "numba", "numpy", "pandas", "scipy", "sklearn", "torch", "tqdm"]
)

_PARTIAL = Source(
    b"<functools.partial>",
    1,
    b"lambda *more, **named: f(*args, *more, **keywords, **named)",
    (),
    frozenset(),
)
_VECTORIZED = Source(
    b"<numpy.vectorize>", 1, b"lambda *a, **k: vectorize(f)(*a, **k)", (), frozenset()
)


class FunctionDescription(NamedTuple):
    source: Source
    names: tuple[tuple[str, Description], ...]
    defaults: tuple[tuple[str, Description], ...]


def _is_library(module: object) -> bool:
    return (
        isinstance(module, str) and module != "__main__" and module.partition(".")[0] in _LIBRARIES
    )


def generator_kind(value: object) -> str | None:
    if isinstance(value, Generator) or _arrays.is_instance(value, "numpy.random", "Generator"):
        return "Generator"
    return "RandomState" if _arrays.is_instance(value, "numpy.random", "RandomState") else None


class Reading:
    def __init__(self, attribute_names: frozenset[str], small_constants: bool) -> None:
        self.values: list[Any] = []
        self.names: list[str] = []  # one for each value, for errors
        self.generators: list[Any] = []
        self.functions: list[FunctionDescription] = []
        # Only these attributes of objects are read. It is read again if functions add to them.
        self.attribute_names = attribute_names
        self.has_objects = False
        self.classes: dict[str, type] = {}
        self._small_constants = small_constants
        self._numbers: dict[int, int] = {}  # of the functions, by id
        self._arrays: dict[int, Description] = {}
        self._around: list[int] = []
        self._items = 0
        self._unread: list[tuple[int, FunctionType]] = []  # functions, with their numbers

    def read_argument(self, value: Any, name: str, is_variable: bool) -> Description:
        """A variable is a value of its own, even if another name holds the same array."""
        if not is_variable:
            return self.read(value, name, True)
        others, self._arrays = self._arrays, {}
        description = self.read(with_decimal_points(value), name, True)
        self._arrays = others
        return "variable", name, description

    def read(self, value: Any, name: str, is_argument: bool) -> Description:
        """A number is a run-time value in an argument, and a constant elsewhere."""
        if value is None or value is Ellipsis:
            return "constant", value
        if (number := _arrays.number(value)) is not None:
            is_small = self._small_constants and type(number) is int and abs(number) <= _SMALL
            if is_argument and type(number) is not bool and not is_small:
                return self._add(number, name)
            return (
                ("float", number.hex())
                if type(number) is float
                else (type(number).__name__, number)
            )
        if isinstance(value, str):
            return "text", value.value if isinstance(value, enum.Enum) else str(value)
        if kind := generator_kind(value):
            if not any(value is each for each in self.generators):
                self.generators.append(value)
            return "library", kind
        if isinstance(value, complex) or (
            _arrays.is_instance(value, "numpy", "ndarray") and value.dtype.kind == "c"
        ):
            parts = value.real, value.imag
            return "complex", *(self.read(part, name, is_argument) for part in parts)
        if isinstance(value, Tensor) or (_arrays.is_array(value) and not isinstance(value, type)):
            if id(value) not in self._arrays:
                self._arrays[id(value)] = self._add(value, name)
            return self._arrays[id(value)]
        if id(value) in self._around:
            return "library", f"{type(value).__name__} that holds itself"
        if len(self._around) > DEEPEST:
            return "library", f"{type(value).__name__} that is nested more than {DEEPEST} deep"
        self._around.append(id(value))
        try:
            return self._read_other(value, name, is_argument)
        finally:
            self._around.pop()

    def read_functions(self) -> None:
        """Reads what the functions that have been met refer to, and so on from there."""
        for number, function in self._unread:  # which grows meanwhile
            self._read_surroundings(number, function)
        self._unread.clear()

    def _count(self, items: int, name: str) -> None:
        self._items += items
        if self._items > _MOST_ITEMS:
            raise _core.Error(
                f"a script's arguments and globals may hold {_MOST_ITEMS} items in all, and "
                f"'{name}' passes that; give data as an array"
            )

    def _add(self, value: Any, name: str) -> Description:
        self.values.append(value)
        self.names.append(re.sub(r"\W+", "_", name).strip("_"))
        return "value", len(self.values) - 1

    def _read_other(self, value: Any, name: str, is_argument: bool) -> Description:
        if isinstance(value, ModuleType) and _is_library(value.__name__):
            return "library", value.__name__
        if _arrays.is_instance(value, "numpy.lib._index_tricks_impl", "AxisConcatenator"):
            return "library", f"numpy.{type(value).__name__[0].lower()}_"  # np.c_ and np.r_
        if isinstance(value, dict):
            self._count(len(value), name)
            keys = tuple(self.read(key, name, False) for key in value)
            items = tuple(
                self.read(item, f"{name}[{key}]", is_argument) for key, item in value.items()
            )
            return "dict", keys, items, ""
        if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
            return self._read_sequence(value, name, is_argument)
        if isinstance(value, range):
            return "range", self._read_sequence(
                (value.start, value.stop, value.step), name, is_argument
            )
        if (
            value is bool
            or isinstance(value, DType)
            or _arrays.is_instance(value, "numpy", "dtype")
        ):
            return ("type", dtype.name) if (dtype := dtype_of(value)) else ("library", str(value))
        if isinstance(value, enum.Enum):
            return "text", str(value)
        if path := library_path(value):
            return "library", path
        if callable(value) and (function := self._read_callable(value, name, is_argument)):
            return function
        return self._read_object(value, name, is_argument)

    def _read_sequence(
        self, value: list[Any] | tuple[Any, ...], name: str, is_argument: bool
    ) -> Description:
        if len(value) > _LONGEST_LIST and (rows := _as_rows(value)) is not None:
            return (
                "long list",
                self._add(rows, name),
                0 if _arrays.is_array(value[0]) else rows.ndim - 1,
            )
        self._count(len(value), name)
        items = tuple(self.read(item, f"{name}[{k}]", is_argument) for k, item in enumerate(value))
        return "list" if isinstance(value, list) else "tuple", items

    def _read_callable(self, value: Any, name: str, is_argument: bool) -> Description | None:
        if kind := generator_kind(getattr(value, "__self__", None)):
            self.read(value.__self__, name, is_argument)
            return "library", f"{kind}.{value.__name__}"
        if isinstance(value, Program) and hasattr(value, "__wrapped__"):
            if getattr(value, "_variables", ()):
                return "library", f"{name}, a function with grad=, inside another"
            return self.read(value.__wrapped__, name, is_argument)
        if _is_library(type(value).__module__) and hasattr(value, "py_func"):  # Numba's
            return self.read(value.py_func, name, is_argument)
        if _arrays.is_instance(value, "numpy", "vectorize"):
            names = (
                ("vectorize", ("library", "numpy.vectorize")),
                ("f", self.read(value.pyfunc, name, False)),
            )
            self.functions.append(FunctionDescription(_VECTORIZED, names, ()))
            return "function", len(self.functions) - 1
        if isinstance(value, MethodType) and not _is_library(value.__module__):
            value = functools.partial(value.__func__, value.__self__)
        if isinstance(value, functools.partial):
            parts = {"f": value.func, "args": value.args, "keywords": value.keywords}
            bound = tuple((key, self.read(part, name, is_argument)) for key, part in parts.items())
            self.functions.append(FunctionDescription(_PARTIAL, bound, ()))
            return "function", len(self.functions) - 1
        if _is_users(value):
            return self._read_function(value)
        if isinstance(value, type) and not _is_library(value.__module__):
            return None  # its attributes may be constants
        if not hasattr(value, "__name__"):
            return None
        return "library", f"{getattr(value, '__module__', None) or 'numpy'}.{value.__name__}"

    def _read_function(self, function: FunctionType) -> Description:
        if id(function) in self._numbers:
            return "function", self._numbers[id(function)]
        source = source_of(function)
        number = self._numbers[id(function)] = len(self.functions)
        self.functions.append(FunctionDescription(source, (), ()))
        self.attribute_names |= source.attribute_names
        self._unread.append((number, function))
        return "function", number

    def _read_surroundings(self, number: int, function: FunctionType) -> None:
        source = self.functions[number].source
        found = {}
        for name in source.global_names:
            home = function.__globals__ if name in function.__globals__ else vars(builtins)
            if name in home:
                found[name] = home[name]
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with contextlib.suppress(ValueError):  # it is not set yet
                found[name] = cell.cell_contents
        positional = function.__code__.co_varnames[: function.__code__.co_argcount]
        defaults = dict(
            zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False)
        )
        defaults.update(function.__kwdefaults__ or {})

        self.functions[number] = FunctionDescription(
            source,
            tuple((name, self.read(value, name, False)) for name, value in found.items()),
            tuple((name, self.read(value, name, False)) for name, value in defaults.items()),
        )

    def _read_object(self, value: Any, name: str, is_argument: bool) -> Description:
        """An instance, a module of the user's, or a class, which its instances start as."""
        self.has_objects = True
        kind = value if isinstance(value, type) else type(value)
        self.classes[kind.__name__] = kind
        members: dict[str, Description] = {}
        fields = () if kind is value else _field_names(kind)
        for attribute in (*fields, *sorted(self.attribute_names.difference(fields))):
            member = inspect.getattr_static(value, attribute, _MISSING)
            is_the_classs = member is inspect.getattr_static(kind, attribute, None)
            if attribute == "__init__" and kind is value and (source := _generated_init(kind)):
                members["__init__()"] = self._read_generated_init(kind, source)
            elif isinstance(member, property) and _is_users(member.fget):
                members[f"{attribute}(self)"] = self.read(member.fget, attribute, False)
            elif is_the_classs and _is_users(member):
                if attribute != "__init__" or kind is value:
                    members[f"{attribute}()"] = self.read(member, attribute, False)
            elif not attribute.startswith("__") and hasattr(value, attribute):
                found = getattr(value, attribute)
                is_a_tuples = (
                    issubclass(kind, tuple)
                    and hasattr(tuple, attribute)
                    and attribute not in fields
                )
                if not inspect.isdatadescriptor(found) and not is_a_tuples:
                    members[attribute] = self.read(
                        found, f"{name}.{attribute}", is_argument and kind is not value
                    )
        self._count(len(members), name)
        keys = tuple(("text", key) for key in members)
        return (
            "dict",
            keys,
            tuple(members.values()),
            f"class {kind.__name__}" if kind is value else kind.__name__,
        )

    def _read_generated_init(self, kind: type, source: Source) -> Description:
        self.attribute_names |= source.attribute_names
        parameters = inspect.signature(kind).parameters.values() if _field_names(kind) else ()
        factories = _factories(kind)
        names = tuple(
            (f"new_{name}", self.read(make, name, False)) for name, make in factories.items()
        )
        defaults = tuple(
            (
                each.name,
                self.read(None if each.name in factories else each.default, each.name, False),
            )
            for each in parameters
            if each.default is not each.empty
        )
        self.functions.append(FunctionDescription(source, names, defaults))
        return "function", len(self.functions) - 1


_MISSING = object()


def _is_users(function: object) -> bool:
    return isinstance(function, FunctionType) and not _is_library(
        function.__globals__.get("__name__")
    )


def _field_names(kind: type) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(each.name for each in dataclasses.fields(kind))
    return getattr(kind, "_fields", ())


def _factories(kind: type) -> dict[str, Any]:
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return {
        each.name: each.default_factory
        for each in fields
        if each.default_factory is not dataclasses.MISSING
    }


@functools.lru_cache
def _generated_init(kind: type) -> Source | None:
    """The `__init__` that a dataclass, a named tuple or a class without one has in effect."""
    own = inspect.getattr_static(kind, "__init__")
    if isinstance(own, FunctionType) and not own.__code__.co_filename.startswith("<string"):
        return None
    parameters = inspect.signature(kind).parameters.values() if _field_names(kind) else ()
    formals = "".join(
        f", {each.name}{'=...' * (each.default is not each.empty)}" for each in parameters
    )
    lines = [f"def {kind.__name__}(self{formals}):", "    pass"]
    lines += [f"    self.{each.name} = {each.name}" for each in parameters]
    given = [each.name for each in parameters]
    for name in _factories(kind):
        lines.append(f"    {f'if {name} is None: ' * (name in given)}self.{name} = new_{name}()")
    attributes = frozenset(("__post_init__",) if hasattr(kind, "__post_init__") else ())
    lines += [f"    self.{name}()" for name in attributes]
    return Source(f"<{kind.__name__}>".encode(), 1, "\n".join(lines).encode(), (), attributes)


def _as_rows(items: list[Any] | tuple[Any, ...]) -> Any:
    import numpy as np

    try:
        rows = np.array(items)
    except (ValueError, TypeError, _core.Error):
        return None
    if rows.dtype.kind not in "biuf":
        return None
    return rows.astype({"b": bool, "f": float}.get(rows.dtype.kind, np.int64), copy=False)
