"""Points errors and run-time checks at the line of the traced function that causes them."""

import itertools
import linecache
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from catenc import _core


def enter(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    """Calls the function being traced. What called this is no part of the program."""
    return function(*args, **kwargs)


def point_at_caller() -> None:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = None if frame.f_code is enter.__code__ else frame.f_back
    if frame is None:
        return _core.point_at(b"", 0, b"", 0)
    code = frame.f_code
    line, _, column, _ = next(itertools.islice(code.co_positions(), frame.f_lasti // 2, None))
    text = linecache.getline(code.co_filename, line or 0, frame.f_globals).encode(errors="replace")
    _core.point_at(os.fsencode(code.co_filename), line if line and text else 0, text, column or 0)


def point_at_line(file: str, line: int) -> None:
    """Names the line even if its text cannot be found, as at the prompt."""
    text = linecache.getline(file, line).encode(errors="replace")
    _core.point_at(os.fsencode(file), line, text, len(text) - len(text.lstrip()))
