"""What `progress=` takes, and the bar that `True` stands for."""

import os
import sys
import time
from collections.abc import Callable

Progress = bool | Callable[[float], object] | None

_DELAY = 1.0  # seconds; a shorter call draws nothing
_WIDTH = 30


def checked(progress: Progress) -> Progress:
    if progress is None or isinstance(progress, bool) or callable(progress):
        return progress
    raise TypeError(
        f"progress takes True, for a bar, or a function of the share done, not {progress!r}"
    )


def _is_watched() -> bool:
    """Whether stderr can rewrite a line. A notebook's can, though it is no terminal."""
    if sys.stderr is None:
        return False
    return "ipykernel" in sys.modules or (sys.stderr.isatty() and os.getenv("TERM") != "dumb")


class Bar:
    """One call's bar on stderr, as the command draws it. The extension module calls it."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._shown = 0  # characters

    def __call__(self, done: float) -> None:
        elapsed = time.monotonic() - self._start
        if elapsed < _DELAY or not _is_watched():
            return
        left = f", {elapsed / done - elapsed:.0f} s left" if done > 0 else ""
        line = f"[{'#' * int(done * _WIDTH):{_WIDTH}}] {done:4.0%}  {elapsed:.0f} s{left}"
        self._shown = max(self._shown, len(line))
        print(f"\r{line:{self._shown}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print(f"\r{'':{self._shown}}\r", end="", file=sys.stderr, flush=True)
