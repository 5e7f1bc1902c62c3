"""What a container holds, as far as that is cheap to copy, and when two values are alike."""

import collections
import itertools
from collections.abc import Set
from typing import Any

from catenc import _arrays, _core
from catenc._tensor import Tensor

_MOST_ITEMS = 1024  # that are copied of a container, besides those whose keys are named
_DEEPEST = 2  # of the tuples and lists whose items are compared


def is_container(item: Any) -> bool:
    kind = type(item)
    is_array = kind.__name__ == "ndarray" and kind.__module__ == "numpy"
    return is_array or issubclass(kind, dict | list | set | collections.deque)


def items_of(container: Any, keys: Set[int | str]) -> dict[Any, Any]:
    """Its first items, and those that have these keys. It runs none of a subclass's code."""
    kinds: tuple[Any, ...] = dict, set, list, collections.deque
    base = next((each for each in kinds if issubclass(type(container), each)), None)
    if base is None:
        return {"elements": _elements(container, keys)}
    size = base.__len__(container)
    if base is dict:
        items = dict(itertools.islice(dict.items(container), _MOST_ITEMS))
        items |= {k: dict.get(container, k) for k in keys if dict.__contains__(container, k)}
    elif base is set:
        items = dict.fromkeys(itertools.islice(set.__iter__(container), _MOST_ITEMS), True)
    else:
        items = dict(enumerate(itertools.islice(base.__iter__(container), _MOST_ITEMS)))
        items |= {k % size: base.__getitem__(container, k) for k in _indices(keys, size)}
    if size > _MOST_ITEMS:
        items[len, size] = None  # so that it is seen to grow
    return items


def _elements(array: Any, keys: Set[int | str]) -> bytes:
    if not array.flags.writeable:
        return b""
    rows = [array[k:] for k in _indices(keys, len(array))] if array.size > _MOST_ITEMS else []
    return b"".join(each.flat[:_MOST_ITEMS].tobytes() for each in (array, *rows))


def _indices(keys: Set[int | str], size: int) -> list[int]:
    return [key for key in keys if isinstance(key, int) and -size <= key < size]


def is_same(a: Any, b: Any) -> bool:
    if type(a) is Tensor and type(b) is Tensor:
        return a._handle.is_same(b._handle)  # as after `x += y`, which a loop does carry
    return a is b or (type(a) is type(b) and type(a) in (int, float, str, bytes) and a == b)


def is_as_before(old: Any, new: Any, depth: int = _DEEPEST) -> bool:
    """Whether a step that finds `new` traces what one did that found `old`.

    A tensor that an earlier body left cannot be used, so it is as good as the next such.
    """
    if is_same(old, new):
        return True
    if type(old) is not type(new):
        return False
    if type(old) is Tensor:
        return has_ended(old)
    if type(old) in (tuple, list) and depth and len(old) == len(new) <= _MOST_ITEMS:
        return all(is_as_before(a, b, depth - 1) for a, b in zip(old, new, strict=True))
    if _arrays.is_instance(old, "numpy", "ndarray") or _arrays.is_instance(old, "numpy", "generic"):
        is_small = old.shape == new.shape and old.size <= _MOST_ITEMS
        return bool(is_small and old.tobytes() == new.tobytes())
    return False


def has_ended(tensor: Tensor) -> bool:
    try:
        tensor._handle.describe()
    except _core.Error:
        return True
    return False
