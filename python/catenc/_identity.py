"""Tells apart the values that Python finds equal, but that would compile differently.

`1`, `1.0` and `True` are equal, as are `0.0` and `-0.0`, and so is whatever is built of them. This
only refines equality: what a value's own `==` leaves out may differ freely, and an object is the
same as itself however it has changed.
"""

import collections
import contextlib
import dataclasses
import functools
import itertools
import numbers
import sys
import types
from collections.abc import Hashable
from typing import Any, NamedTuple

_BY_EQUALITY = frozenset((type(None), bool, int, str, bytes))
_MOST_PARTS = 1024  # that are compared, nearest first, so that a call is quick whatever it is given


def identity(value: Hashable) -> Hashable:
    """What a key needs beside the value itself."""
    kind = type(value)
    if kind in _BY_EQUALITY:
        return kind
    if isinstance(value, tuple):
        return kind, *map(identity, value)
    return kind, (value.hex() if isinstance(value, float) else _Contents(value))


class _Contents:
    __slots__ = ("value",)

    def __init__(self, value: Hashable) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Contents) and (
            self.value is other.value or _compile_alike(self.value, other.value)
        )


def _compile_alike(first: Any, second: Any) -> bool:
    pending = collections.deque([(first, second)])
    room = _MOST_PARTS
    while pending:
        a, b = pending.popleft()
        if type(a) is not type(b):
            if _hash_alike(a, b):
                return False
        elif (layout := _layout(type(a))).is_number:  # type: ignore[arg-type]
            if a == b and repr(a) != repr(b):
                return False
        elif layout.is_array:
            if a.dtype != b.dtype:
                return False
        elif layout.has_parts and room > 0:
            mine, theirs = _parts(a, layout, room), _parts(b, layout, room)
            pending += [(x, theirs[k]) for k, x in mine.items() if theirs.get(k, x) is not x]
            room -= len(mine)
    return True


def _hash_alike(a: object, b: object) -> bool:
    """Stands in for `==`, which may give an array or fail between values of two types."""
    try:
        return hash(a) == hash(b)
    except TypeError:
        return False


class _Layout(NamedTuple):
    is_number: bool  # whose `repr` shows what `==` overlooks
    is_array: bool
    has_parts: bool  # that its `==` may compare
    is_collection: bool
    slots: list[tuple[str, Any]]
    uncompared: list[str]  # of a dataclass's fields


@functools.lru_cache(maxsize=256)
def _layout(kind: Any) -> _Layout:
    numpy = sys.modules.get("numpy")
    is_plain = kind in _BY_EQUALITY
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return _Layout(
        not is_plain and issubclass(kind, (numbers.Number, range, getattr(numpy, "generic", ()))),
        issubclass(kind, getattr(numpy, "ndarray", ())),
        not is_plain and kind.__eq__ is not object.__eq__,
        issubclass(kind, tuple | list | set | frozenset | dict | types.MappingProxyType),
        [
            (name, member)
            for base in kind.__mro__
            if "__slots__" in vars(base)
            for name, member in vars(base).items()
            if isinstance(member, types.MemberDescriptorType)
        ],
        [each.name for each in fields if not each.compare],
    )


def _parts(value: Any, layout: _Layout, most: int) -> dict[Any, Any]:
    """Its first attributes and items, each under a key that finds its like in an equal value."""
    parts = dict(itertools.islice(getattr(value, "__dict__", {}).items(), most))
    for name, slot in layout.slots:
        with contextlib.suppress(AttributeError):  # it is empty
            parts[name] = slot.__get__(value)
    for name in layout.uncompared:
        parts.pop(name, None)
    if not layout.is_collection:
        return parts
    if isinstance(value, tuple | list):
        return parts | dict(enumerate(itertools.islice(value, most)))
    if isinstance(value, set | frozenset):
        return parts | {(item,): item for item in itertools.islice(value, most)}
    return parts | {pair[:1]: pair for pair in itertools.islice(value.items(), most)}
