"""Points errors and run-time checks at the line of the traced function that causes them."""

import contextlib
import linecache
import os
import sys
import threading
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from catenc import _core, _unrolling

_Place = tuple[bytes, int, bytes, int]  # a file, a line's number and text, and a byte in it


class _Tracing:
    """What is known of the code that one trace has run."""

    def __init__(self) -> None:
        self.repeats = _unrolling.Repeats()
        self.most_repeated: _Place | None = None
        # By id, since to hash code is to read all of it. The entry keeps that id in use.
        self._positions: dict[int, tuple[CodeType, list[Any]]] = {}

    def place_of(self, frame: FrameType) -> _Place:
        code = frame.f_code
        if id(code) not in self._positions:
            self._positions[id(code)] = code, list(code.co_positions())
        line, _, column, _ = self._positions[id(code)][1][frame.f_lasti // 2]
        text = linecache.getline(code.co_filename, line or 0, frame.f_globals)
        file = os.fsencode(code.co_filename)
        return file, line if line and text else 0, text.encode(errors="replace"), column or 0


class _Current(threading.local):
    tracing: _Tracing | None = None


_CURRENT = _Current()


def enter(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    """Calls the function being traced. What called this is no part of the program."""
    outer, tracing = _CURRENT.tracing, _Tracing()
    _CURRENT.tracing = tracing
    try:
        returned = function(*args, **kwargs)
    finally:
        _CURRENT.tracing = outer
    if tracing.most_repeated is not None:
        _core.point_at(*tracing.most_repeated)
        _core.remark(_unrolling.ADVICE.format(tracing.repeats.most))
    return returned


@contextlib.contextmanager
def inside_body() -> Iterator[None]:
    """Around one run of a loop's body or condition."""
    with (_CURRENT.tracing or _Tracing()).repeats.apart():
        yield


def point_at_caller() -> None:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = None if frame.f_code is enter.__code__ else frame.f_back
    if frame is None:
        return _core.point_at(b"", 0, b"", 0)
    tracing = _CURRENT.tracing or _Tracing()
    place = tracing.place_of(frame)
    if tracing.repeats.is_new_most((id(frame.f_code), frame.f_lasti)):
        tracing.most_repeated = place
    _core.point_at(*place)


def point_at_line(file: str, line: int) -> None:
    """Names the line even if its text cannot be found, as at the prompt."""
    text = linecache.getline(file, line).encode(errors="replace")
    _core.point_at(os.fsencode(file), line, text, len(text) - len(text.lstrip()))
