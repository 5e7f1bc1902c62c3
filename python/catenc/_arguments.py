"""Parts an argument into its run-time values and its structure, which is compiled in."""

import enum
from collections.abc import Iterator
from typing import Any

from catenc import _arrays, _core
from catenc._identity import identity
from catenc._tensor import Tensor, dtype_of

Value = bool | int | float | _core.Array

# A structure is None for a run-time value, (type, keys, structures) for a tuple, list or dict, and
# (None, identity, value) for a constant. A dict's keys are pairs of a key and its identity.
Structure = tuple[Any, Any, Any] | None


def value_of(argument: Any) -> Value:
    """A number, an array or a nested list of numbers, as the extension module takes it."""
    if type(argument) in _arrays.NUMBERS:
        return argument  # type: ignore[no-any-return]
    if isinstance(argument, Tensor):
        raise _core.Error("this tensor belongs to a trace that has ended; return it from there")
    if (number := _arrays.number(argument)) is not None:
        return number
    if isinstance(argument, list | tuple):
        return _arrays.from_list(list(argument))
    if _arrays.is_array(argument):
        return _arrays.view(argument)
    raise TypeError(f"expected a number or an array, but got {type(argument).__name__}")


def take_apart(argument: Any, values: list[Value]) -> Structure:
    """Appends the argument's run-time values, and gives its structure."""
    kind = type(argument)
    if kind is int or kind is float:
        values.append(argument)
        return None
    if argument is None or kind is bool or isinstance(argument, str | enum.Enum):
        return None, kind, argument
    if kind is dict:
        keys = tuple([(key, identity(key)) for key in argument])
        return kind, keys, tuple(take_apart(x, values) for x in argument.values())
    if isinstance(argument, tuple) or (kind is list and not _holds_numbers(argument)):
        return kind, None, tuple([take_apart(item, values) for item in argument])
    if kind is list or (_arrays.is_array(argument) and not isinstance(argument, type)):
        value = value_of(argument)
    elif (number := _arrays.number(argument)) is not None:
        value = number
    elif dtype_of(argument) is not None:
        return None, kind, argument
    else:
        raise TypeError(
            f"cannot pass a {kind.__name__} at run time; to compile it in, name its parameter in "
            "jit(static=...)"
        )
    if type(value) is bool:
        return None, bool, value
    values.append(value)
    return None


def constant(name: str, argument: Any) -> Structure:
    try:
        hash(argument)
    except TypeError:
        raise TypeError(
            f"the static parameter '{name}' needs a hashable value, not {type(argument).__name__}"
        ) from None
    return None, identity(argument), argument


def put_together(structure: Structure, values: Iterator[Any]) -> Any:
    if structure is None:
        return next(values)
    kind, keys, content = structure
    if kind is None:
        return content
    items = [put_together(item, values) for item in content]
    if kind is dict:
        return {key: item for (key, _), item in zip(keys, items, strict=True)}
    if kind is list:
        return items
    return kind(*items) if hasattr(kind, "_fields") else tuple(items)


def value_names(structure: Structure, name: str) -> Iterator[str]:
    """What errors call each run-time value."""
    if structure is None:
        yield name
    elif structure[0] is not None:
        _, keys, items = structure
        for place, item in enumerate(items):
            yield from value_names(item, f"{name}[{keys[place][0] if keys else place!r}]")


def _holds_numbers(items: list[Any]) -> bool:
    first = items[0] if items else None
    if isinstance(first, list):
        return _holds_numbers(first)
    return _arrays.number(first) is not None
