"""Tells apart the values that Python finds equal, but that would compile differently.

`1`, `1.0` and `True` are equal, as are `0.0` and `-0.0`, and so is whatever is built of them. This
only refines equality: what a value's own `==` leaves out may differ freely, and an object is the
same as itself however it has changed.
"""

import collections
import dataclasses
import functools
import itertools
import numbers
import types
from collections.abc import Hashable
from typing import Any

from catenc._arrays import is_instance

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


def _compile_alike(first: object, second: object) -> bool:
    pending = collections.deque([(first, second)])
    room = _MOST_PARTS
    while pending:
        a, b = pending.popleft()
        if type(a) is not type(b):
            if _hash_alike(a, b):
                return False
        elif a is b or type(a) in _BY_EQUALITY:
            continue
        elif isinstance(a, float | numbers.Number | range) or is_instance(a, "numpy", "generic"):
            if a == b and repr(a) != repr(b):
                return False
        elif is_instance(a, "numpy", "ndarray"):
            if a.dtype != b.dtype:  # type: ignore[attr-defined]
                return False
        elif type(a).__eq__ is not object.__eq__:
            for parts in _items, _attributes:
                mine, theirs = parts(a, room), parts(b, room)
                pending += [(part, theirs[key]) for key, part in mine.items() if key in theirs]
                room -= len(mine)
    return True


def _hash_alike(a: object, b: object) -> bool:
    """Stands in for `==`, which may give an array or fail between values of two types."""
    try:
        return hash(a) == hash(b)
    except TypeError:
        return False


def _items(value: Any, most: int) -> dict[Any, Any]:
    if isinstance(value, tuple | list):
        return dict(enumerate(itertools.islice(value, most)))
    if isinstance(value, set | frozenset):
        return {item: item for item in itertools.islice(value, most)}
    if isinstance(value, dict | types.MappingProxyType):
        return {pair[0]: pair for pair in itertools.islice(value.items(), most)}
    return {}


def _attributes(value: Any, most: int) -> dict[str, Any]:
    members = dict(itertools.islice(getattr(value, "__dict__", {}).items(), most))
    slots, uncompared = _layout(type(value))  # type: ignore[arg-type]
    for name, slot in slots[: most - len(members)]:
        try:
            members[name] = slot.__get__(value)
        except AttributeError:  # it is empty
            continue
    for name in uncompared:
        members.pop(name, None)
    return members


@functools.lru_cache(maxsize=256)
def _layout(kind: type) -> tuple[list[tuple[str, Any]], list[str]]:
    """The slots of a class, and the fields that it leaves out of `==`."""
    slots = [
        (name, member)
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    ]
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return slots, [each.name for each in fields if not each.compare]
