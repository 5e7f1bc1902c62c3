"""Choosing and shuffling items of any kind: catenc draws their places, and Python moves them."""

from collections.abc import Callable, MutableSequence, Sequence
from typing import Any

from catenc._arrays import is_instance
from catenc._generator import Generator
from catenc._tensor import dtype_of


def is_foreign(items: Any) -> bool:
    """Whether compiled code could not hold these items as they are: strings, say, or a list."""
    if is_instance(items, "numpy", "ndarray"):
        return items.ndim > 0 and dtype_of(items.dtype) is None
    return isinstance(items, Sequence) and not isinstance(items, str | bytes)


def _choose_items(generator: Generator, a: Any, axis: int = 0, **others: Any) -> Any:
    import numpy as np

    if isinstance(a, range) and axis in (0, -1):
        return a.start + a.step * generator.choice(len(a), **others)
    items = np.asarray(a)
    return items.take(generator.choice(np.size(items, axis), **others), axis)


def _order_items(generator: Generator, x: Any, axis: int = 0) -> Any:
    import numpy as np

    items = np.asarray(x)
    return items.take(generator.permutation(np.size(items, axis)), axis)


def _order_each_line(generator: Generator, x: Any, axis: int | None = None, out: Any = None) -> Any:
    import numpy as np

    items = np.asarray(x)
    places = generator.permuted(np.arange(items.size).reshape(items.shape), axis)
    return items.take(places, out=out)


def _shuffle_items(generator: Generator, x: Any, axis: int = 0) -> None:
    if is_instance(x, "numpy", "ndarray"):
        x[...] = _order_items(generator, x, axis)
    elif isinstance(x, MutableSequence) and axis == 0:
        for place, item in enumerate([x[k] for k in generator.permutation(len(x)).tolist()]):
            x[place] = item
    else:
        raise TypeError(
            f"shuffle() changes an array, or a list along axis 0, but got a {type(x).__name__} and "
            f"axis {axis}; permutation() gives a shuffled copy"
        )


# By the name of the row that each stands in for.
MOVERS: dict[str, Callable[..., Any]] = {
    "choice": _choose_items,
    "Generator.permutation": _order_items,
    "permuted": _order_each_line,
    "shuffle": _shuffle_items,
}
