"""`vmap`, which runs a function for each element, with control flow of its own."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from catenc import _arrays, _bodies, _core
from catenc._positions import inside_body, point_at_caller
from catenc._tensor import Tensor, operand, wrap

if TYPE_CHECKING:
    from catenc._builtins import _Operand


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with `change` applied to each item of its tuples and dicts, at every level."""
    if isinstance(value, dict):
        return {key: _mapped(item, change) for key, item in value.items()}
    if not isinstance(value, tuple):
        return change(value)
    items = (_mapped(item, change) for item in value)
    return value._make(items) if hasattr(value, "_make") else tuple(items)


def _is_array(value: Any) -> bool:
    return isinstance(value, Tensor | list) or (
        _arrays.number(value) is None and _arrays.is_array(value)
    )


def _split(value: Any, is_leaf: Callable[[Any], bool]) -> tuple[Sequence[Any], Callable[..., Any]]:
    """The value's leaves as operands, and a function that puts other tensors in their places."""
    items: list[Any] = []
    _mapped(value, items.append)

    def filled(tensors: Sequence[_core.Tensor]) -> Any:
        rest: Iterator[Tensor] = map(wrap, tensors)
        return _mapped(value, lambda item: next(rest) if is_leaf(item) else item)

    return tuple(operand(item) for item in items if is_leaf(item)), filled


def vmap(f: Callable[..., Any], size: _Operand | None = None) -> Callable[..., Any]:
    """A function that runs `f` for each element along the first axis of its array arguments, or
    `size` times, and stacks the results: a tensor, or a tuple or dict of them.

    Numbers and captured arrays are shared. Inside `f`, `loop`, `while_loop` and `branch` act for
    one element alone, and draws come from a stream of its own.
    """
    if not callable(f):
        raise TypeError(f"vmap: 'f' must be a function, not {type(f).__name__}")

    @functools.wraps(f)
    def for_each_element(*args: Any, **kwargs: Any) -> Any:
        if not _core.is_tracing():
            raise _core.Error(
                "catenc.vmap works on traced tensors; call it inside a function that has "
                "@catenc.jit"
            )
        point_at_caller()
        count = operand(size)
        arrays, with_rows = _split((args, kwargs), _is_array)
        fillers: list[Callable[..., Any]] = []

        def element(*rows: _core.Tensor) -> Sequence[Any]:
            own_args, own_kwargs = with_rows(rows)
            with inside_body():
                returned = f(*own_args, **own_kwargs)
            results, filled = _split(returned, lambda item: item is not None)
            fillers.append(filled)
            return results

        stacked = _bodies.loop(lambda body: _core.vmap(body, count, arrays), element, count)
        return fillers[0](stacked)

    return for_each_element
