"""`for`, `while`, `if` and `assert` on values that are known only at run time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from catenc import _arrays, _bodies, _core
from catenc._positions import inside_body, point_at_caller
from catenc._tensor import operand, wrap

if TYPE_CHECKING:
    from catenc._builtins import _Operand


def listed(returned: Any) -> Sequence[Any]:
    """Nothing, a tensor or a tuple of tensors, as a sequence for the extension module."""
    if returned is None:
        return ()
    items = returned if isinstance(returned, tuple | list) else (returned,)
    for item in items:
        if item is None or isinstance(item, tuple | list | dict):
            raise TypeError(
                f"expected a tensor or a flat tuple of tensors, but found a {type(item).__name__} "
                "among them; spread it out, or make it a tensor with catenc.array"
            )
    return tuple(map(operand, items))


def _unlisted(tensors: tuple[_core.Tensor, ...]) -> Any:
    return wrap(tensors if len(tensors) != 1 else tensors[0]) if tensors else None


def _body(function: Callable[..., Any]) -> Callable[..., Sequence[Any]]:
    return lambda *tensors: listed(function(*wrap(tensors)))


def _repeated(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        with inside_body():
            return function(*arguments)

    return run


def loop(count: _Operand, body: Callable[..., Any], *carried: _Operand) -> Any:
    """`for step in range(count): carried = body(step, *carried)`, compiled once.

    The body and the loop both give a tensor, or a tuple of them. A carried value keeps its shape
    and type, unless it starts as a Python number. Python runs the body only to trace it, so
    whatever changes from step to step must be carried.
    """
    point_at_caller()
    steps, start = operand(count), listed(carried)
    traced = _body(_repeated(body))
    return _unlisted(_bodies.loop(lambda step: _core.loop(steps, step, start), traced, steps))


def while_loop(
    condition: Callable[..., _Operand], body: Callable[..., Any], *carried: _Operand
) -> Any:
    """`while condition(*carried): carried = body(*carried)`, on a scalar condition."""
    point_at_caller()
    start = listed(carried)
    outcomes: list[_Operand] = []

    def test(*tensors: _core.Tensor) -> Sequence[Any]:
        outcomes.append(_repeated(condition)(*wrap(tensors)))
        return listed((outcomes[-1],))

    results = _bodies.loop(
        lambda step: _core.while_loop(test, step, start),
        _body(_repeated(body)),
        never_ends=lambda: _arrays.number(outcomes[-1]) is True,
    )
    return _unlisted(results)


def branch(condition: _Operand, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """`if_true() if condition else if_false()`. Only the side that is taken draws and writes."""
    point_at_caller()
    taken, sides = operand(condition), [_body(if_true), _body(if_false)]
    if isinstance(taken, _core.Tensor) and taken.constant() is None:
        sides = [_bodies.side(each) for each in sides]
    return _unlisted(_core.branch(taken, sides[0], sides[1]))


def check(condition: _Operand, message: str) -> None:
    """Fails the call unless every element of the condition is true."""
    point_at_caller()
    _core.check(operand(condition), str(message))
