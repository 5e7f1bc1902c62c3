"""One line of a traced function as it is about to run, and the objects that it can get at.

Nothing here runs the user's code: no property, `__getattr__` or `__getitem__`.
"""

import collections
import ctypes
import functools
import gc
import inspect
import itertools
import os
import sys
import types
import weakref
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from catenc._statements import ANYTHING, UNNAMED, Statement
from catenc._tensor import Tensor

ABSENT: Any = object()

_LEAVES = frozenset((type(None), bool, int, float, str, bytes, object, property, Tensor))
_FIRST_ITEMS = 32  # of a container, besides those whose keys the statement names
_MOST_OBJECTS = 256


class Site(NamedTuple):
    """A line of the user's."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}"


class Step(NamedTuple):
    statement: Statement
    frame: types.FrameType
    objects: list[Any]
    keys: set[int | str]  # the statement's constants, and such values of its variables
    site: Callable[[], Site]


def step_of(statement: Statement, frame: types.FrameType, site: Callable[[], Site]) -> Step:
    values = {name: variable(frame, name) for name in statement.variables}
    keys = statement.keys | {value for value in values.values() if type(value) in (int, str)}
    return Step(statement, frame, reachable(values, statement, keys), keys, site)


def variable(frame: types.FrameType, name: str) -> Any:
    return (frame.f_globals if is_global(frame, name) else _locals(frame)).get(name, ABSENT)


def is_global(frame: types.FrameType, name: str) -> bool:
    code = frame.f_code
    return name not in (*code.co_cellvars, *code.co_freevars) and name not in _locals(frame)


if sys.version_info >= (3, 13):

    def _locals(frame: types.FrameType) -> Mapping[str, Any]:
        return frame.f_locals

else:
    _WRITE_BACK = ctypes.PYFUNCTYPE(None, ctypes.py_object, ctypes.c_int)(
        ("PyFrame_LocalsToFast", ctypes.pythonapi)
    )

    def _locals(frame: types.FrameType) -> Mapping[str, Any]:
        """`f_locals` is a copy here, which Python writes back when the hook returns.

        That would undo what other threads have written to a closure's variables since. So it is
        written back now: Python does not switch threads between these two lines.
        """
        values = frame.f_locals
        _WRITE_BACK(frame, 0)
        return values


def attribute(owner: Any, name: str) -> Any:
    if type(owner) is types.ModuleType:
        return vars(owner).get(name, ABSENT)
    found = inspect.getattr_static(owner, name, ABSENT)
    if type(found) is types.MemberDescriptorType and not issubclass(type(owner), type):
        try:
            return found.__get__(owner)
        except AttributeError:  # a slot that is empty
            return ABSENT
    return found


def reachable(roots: dict[str, Any], statement: Statement, keys: set[int | str]) -> list[Any]:
    """What the statement's attributes, and containers and bound methods, lead to from the roots."""
    anywhere = statement.taken_of.get(ANYTHING, set())
    if "getattr" in statement.variables:
        anywhere = anywhere | {key for key in keys if isinstance(key, str)}
    found: dict[int, Any] = {}
    met: set[tuple[str, int]] = set()
    pending = collections.deque(roots.items())
    while pending and len(met) < _MOST_OBJECTS:
        name, item = pending.popleft()
        if type(item) not in _LEAVES and (name, id(item)) not in met:
            met.add((name, id(item)))
            found[id(item)] = item
            taken = anywhere.union(statement.taken_of.get(name, ()))
            pending += [(each, attribute(item, each)) for each in taken]
            pending += [(UNNAMED, part) for part in _parts(item, keys)]
    return list(found.values())


def _parts(item: Any, keys: set[int | str]) -> list[Any]:
    kind = type(item)
    if kind is types.MethodType or kind is types.BuiltinMethodType:
        return [item.__self__]
    if kind is staticmethod:
        return [item.__func__]
    if kind is functools.partial:
        return [item.func, *item.args, *item.keywords.values()]
    if issubclass(kind, dict):
        named = [dict.get(item, key) for key in keys]
        return [*named, *itertools.islice(dict.values(item), _FIRST_ITEMS)]
    base: Any
    for base in list, tuple, collections.deque:
        if issubclass(kind, base):
            size = base.__len__(item)
            named = [key for key in keys if isinstance(key, int) and -size <= key < size]
            return [base.__getitem__(item, k) for k in (*named, *range(min(size, _FIRST_ITEMS)))]
    return []


class Survivors:
    """Tells which objects outlive a function or a body, and so are state and not temporaries."""

    def __init__(self) -> None:
        self._weak: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._strong: dict[int, Any] = {}  # lists, dicts and NumPy's generators have no weakref

    def add(self, item: Any) -> None:
        if type(item).__weakrefoffset__:
            self._weak[id(item)] = item
        else:
            self._strong[id(item)] = item

    def discard(self, item: Any) -> None:
        self._weak.pop(id(item), None)
        self._strong.pop(id(item), None)

    def __contains__(self, number: object) -> bool:
        """Whether the object with this id was added, and has not been found dead."""
        return number in self._strong or number in self._weak

    def drop_dead(self, collect: bool) -> None:
        """Only a collection, which is slow, finds the objects that a dead cycle refers to."""
        if collect:
            gc.collect()
        unshared = _references({0: object()}, 0)
        while dead := [k for k in self._strong if _references(self._strong, k) == unshared]:
            for number in dead:
                del self._strong[number]


def _references(items: dict[int, Any], key: int) -> int:
    return sys.getrefcount(items[key])
