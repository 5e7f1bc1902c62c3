"""Tells apart the values that Python finds equal, but that would compile differently.

`1`, `1.0` and `True` are equal, as are `0.0` and `-0.0`, and so is whatever is built of them. An
object is also equal to itself after it has changed. So a value that is compiled in is known by its
type and its contents, all the way down.
"""

import functools
import types
from collections.abc import Set
from typing import Any

from catenc._arrays import is_array, is_instance

_BY_EQUALITY = frozenset((type(None), bool, int, str, bytes))
_COLLECTIONS = tuple, list, set, frozenset
_MAPPINGS = dict, types.MappingProxyType
_ALL_ITEMS = *_COLLECTIONS, *_MAPPINGS, types.MethodType
# What code captures is compiled in as it was at the trace, so its contents are not followed.
_CODE = type, types.FunctionType, types.ModuleType


class _Itself:
    """Equal only for one object, which it keeps alive so that no other gets its id."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)


class _Elements(bytes):
    def __hash__(self) -> int:
        return len(self)  # comparing bytes is many times faster than hashing them


def identity(value: Any, names: Set[str] | None = None) -> object:
    """A snapshot of the value, with the attributes that have these names, or with all."""
    if type(value) in _BY_EQUALITY:
        return type(value), value
    snapshot: list[object] = []
    met: dict[int, int] = {}
    pending = [value]
    while pending:
        item = pending.pop()
        kind = type(item)
        if kind in _BY_EQUALITY:
            snapshot.append((kind, item))
        elif kind is float:
            snapshot.append(item.hex())
        elif isinstance(item, _CODE) or kind.__module__.partition(".")[0] == __package__:
            snapshot.append(_Itself(item))
        elif id(item) in met and kind is not tuple:
            snapshot.append(met[id(item)])
        else:
            met[id(item)] = len(snapshot)
            parts = _items(item) + _attributes(item, names)
            snapshot.append((kind, _rest(item), len(parts)))
            pending += parts
    return tuple(snapshot)


def _items(value: Any) -> list[Any]:
    if isinstance(value, _MAPPINGS):
        return [part for pair in value.items() for part in pair]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    return list(value) if isinstance(value, _COLLECTIONS) else []  # a set's order shows in a sum


def _attributes(value: Any, names: Set[str] | None) -> list[Any]:
    """Names and values in turn."""
    kind: Any = type(value)
    if _has_equality(kind) and kind.__hash__ is not None:
        names = None  # it is a value, all of which counts, and not a thing with a changing state
    members = dict(getattr(value, "__dict__", ()))
    for name, slot in _slots(kind):
        try:
            members[name] = slot.__get__(value)
        except AttributeError:  # it is empty
            continue
    return [part for pair in members.items() if names is None or pair[0] in names for part in pair]


def _rest(value: Any) -> object:
    """What is neither an item nor an attribute."""
    if isinstance(value, _ALL_ITEMS):
        return None
    if not _has_equality(type(value)):
        return _Itself(value)
    if is_instance(value, "numpy", "ndarray") or is_instance(value, "numpy", "generic"):
        return value.dtype, value.shape, _Elements(value.tobytes())
    if is_instance(value, "torch", "Tensor"):
        return _Itself(value), None if value.is_inference() else value._version
    if is_array(value):
        return _Itself(value)
    if isinstance(type(value).__eq__, types.FunctionType):
        return None  # a class written in Python keeps all in its attributes
    return repr(value)  # which shows what equality overlooks in a Decimal, a complex or a range


def _has_equality(kind: Any) -> bool:
    return kind.__eq__ is not object.__eq__


@functools.lru_cache(maxsize=256)
def _slots(kind: type) -> list[tuple[str, Any]]:
    return [
        (name, member)
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    ]
