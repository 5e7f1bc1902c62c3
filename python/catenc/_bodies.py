"""Traces the bodies of loops and the sides of branches under the eye of the current Watch."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from catenc import _core, _watch

Body = Callable[..., Sequence[Any]]
Results = tuple[_core.Tensor, ...]


def side(body: Body) -> Body:
    """One side of a branch on a run-time condition."""

    def watched() -> Sequence[Any]:
        if (watch := _watch.current()) is None:
            return body()
        with watch.inside_body(is_loop=False) as record:
            results = body()
        watch.state.judge_side(record)
        watch.after_body()
        return results

    return watched


def loop(
    trace: Callable[[Body], Results],
    body: Body,
    steps: object = None,
    never_ends: Callable[[], bool] = lambda: False,
) -> Results:
    """Gives `trace(body)`, which traces a loop, unless the body keeps state that it does not carry.

    `never_ends` tells afterwards whether the loop's condition came out as Python's own True.
    """
    if (watch := _watch.current()) is None:
        return trace(body)
    runs: list[list[object]] = []

    def recorded(*tensors: _core.Tensor) -> Sequence[Any]:
        results = body(*tensors)
        record.end_run()
        runs.append(record.traced.copy())
        return results

    frozen_draws = watch.draws.count
    with watch.inside_body(is_loop=True) as record:
        results = trace(recorded)
    if not runs or (len(runs) == 1 and steps == 1):  # it ran as often as in Python
        return results
    # A frozen draw, which has its own warning, would make any two steps differ.
    if watch.draws.count == frozen_draws and watch.state.is_in_doubt(record):
        with watch.inside_body(is_loop=True) as again:
            differs = never_ends() or not _rehearse(trace, body) or again.traced != runs[0]
        watch.state.judge_again(record, again, differs)
    watch.state.judge_loop(record)
    watch.after_body()
    return results


class _Rehearsed(BaseException):
    """Ends a trace of a loop early, which takes back its draws, checks and writes."""


def _rehearse(trace: Callable[[Body], Results], body: Body) -> bool:
    """Runs one more step, leaving nothing in the program, and tells whether that succeeded."""

    def step(*tensors: _core.Tensor) -> NoReturn:
        body(*tensors)
        raise _Rehearsed

    def around(_: _core.Tensor) -> NoReturn:  # a loop's first test is traced outside its body
        trace(step)
        raise _Rehearsed

    try:
        _core.loop(2, around, ())
    except _Rehearsed:
        return True
    except Exception:
        return False
    return True
