"""Finds a loop of Python's that writes its body out hundreds of times while it is traced."""

import collections
import contextlib
from collections.abc import Hashable, Iterator

# Below this, compiling the copies takes about a second.
_MANY = 200

ADVICE = (
    "this line was traced {} times, because Python's own loops are unrolled, and each copy is "
    "compiled; use catenc.script in place of catenc.jit, which compiles a loop's body once, or "
    "write the loop as x = catenc.loop(steps, lambda t, x: ..., x)"
)


class Repeats:
    """Counts how often each place in the code makes an operation, in one trace."""

    def __init__(self) -> None:
        self._counts: collections.Counter[Hashable] = collections.Counter()
        self.most = _MANY - 1

    def is_new_most(self, place: Hashable) -> bool:
        """Counts one more, and says whether that is many, and more than any place has had."""
        self._counts[place] += 1
        if self._counts[place] <= self.most:
            return False
        self.most = self._counts[place]
        return True

    @contextlib.contextmanager
    def apart(self) -> Iterator[None]:
        """The body of a `catenc.loop` is traced several times, yet compiled once."""
        outer, self._counts = self._counts, collections.Counter()
        try:
            yield
        finally:
            self._counts = outer
