"""Parts an argument into its run-time values and its structure, which is compiled in.

The extension module walks the arguments, and asks here about all but the commonest kinds.
"""

from collections.abc import Hashable, Iterator
from typing import Any

from catenc import _arrays, _core
from catenc._identity import identity
from catenc._tensor import Tensor, dtype_of

Value = bool | int | float | _core.Array

# A structure is a flat run of items, so that several can follow each other in one key:
#   a run-time value        None
#   a constant              ..., its identity, the constant
#   a tuple, list or dict   its type, its keys, its length, and then the structure of each item
# A dict's keys are pairs of a key and its identity, and the others' are None.


def value_of(argument: Any) -> Value:
    """A number, an array or a nested list of numbers, as the extension module takes it."""
    if type(argument) is _core.Array:  # the package has viewed it already
        return argument
    if isinstance(argument, Tensor):
        raise _core.Error("this tensor belongs to a trace that has ended; return it from there")
    if (number := _arrays.number(argument)) is not None:
        return number
    if isinstance(argument, list | tuple):
        return _arrays.from_list(list(argument))
    if _arrays.is_array(argument):
        return _arrays.view(argument)
    raise TypeError(f"expected a number or an array, but got {type(argument).__name__}")


def open_up(argument: Any) -> Value | tuple[Any, Any, Any]:
    """A run-time value, or the first three items of a structure, with its items for its length.

    The argument is no None, bool, string or enum, which the extension module takes for constants.
    """
    kind = type(argument)
    if kind is dict:
        return kind, tuple([(key, identity(key)) for key in argument]), tuple(argument.values())
    if isinstance(argument, tuple) or (kind is list and not _holds_numbers(argument)):
        return kind, None, tuple(argument)
    if not isinstance(argument, type):
        if (value := _arrays.number(argument)) is not None:
            return (..., bool, value) if type(value) is bool else value
        if kind is list or _arrays.is_array(argument):
            return value_of(argument)
    if dtype_of(argument) is not None:
        return ..., kind, argument
    raise TypeError(
        f"cannot pass a {kind.__name__} at run time; to compile it in, name its parameter in "
        "jit(static=...)"
    )


def static_identity(name: str, argument: Any) -> Hashable:
    try:
        hash(argument)
    except TypeError:
        raise TypeError(
            f"the static parameter '{name}' needs a hashable value, not {type(argument).__name__}"
        ) from None
    return identity(argument)


def put_together(structures: Iterator[Any], values: Iterator[Any]) -> Any:
    """The argument that has the next structure."""
    if (kind := next(structures)) is None:
        return next(values)
    keys, content = next(structures), next(structures)
    if kind is ...:
        return content
    items = [put_together(structures, values) for _ in range(content)]
    if kind is dict:
        return {key: item for (key, _), item in zip(keys, items, strict=True)}
    if kind is list:
        return items
    return kind(*items) if hasattr(kind, "_fields") else tuple(items)


def value_names(structures: Iterator[Any], name: str) -> Iterator[str]:
    """What errors call each run-time value of the next structure."""
    if (kind := next(structures)) is None:
        yield name
        return
    keys, content = next(structures), next(structures)
    for place in range(0 if kind is ... else content):
        yield from value_names(structures, f"{name}[{keys[place][0] if keys else place!r}]")


def _holds_numbers(items: list[Any]) -> bool:
    first = items[0] if items else None
    if isinstance(first, list):
        return _holds_numbers(first)
    return _arrays.number(first) is not None
