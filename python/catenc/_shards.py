"""One call of a program, in shards that can run anywhere."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, overload

from catenc import _core
from catenc._generator import Generator

if TYPE_CHECKING:
    from catenc._program import Program


class _Call(NamedTuple):
    program: Program
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    shards: int

    def run(self, generator: Generator, shard: int | None) -> bytes:
        return self._bind().run_shard(generator._state, self.shards, shard)

    def combine(self, generator: Generator, partials: list[bytes]) -> Any:
        return self.program._finished(self._bind().combine(generator._state, self.shards, partials))

    def _bind(self) -> _core.Call:
        if _core.is_tracing():
            raise _core.Error("shards cannot be used inside a jit function")
        return self.program._bind(self.args, self.kwargs, in_shards=True)


class Shard:
    """A share of a call's paths. It can be pickled whenever the program and the arguments can."""

    def __init__(self, call: _Call, start: Generator, number: int) -> None:
        self._call = call
        self._start = start
        self._number = number

    def __call__(self) -> bytes:
        """Runs the shard, and gives its partial result, which is the same wherever it runs."""
        return self._call.run(self._start, self._number)

    def __repr__(self) -> str:
        return f"<catenc.Shard {self._number} of {self._call.shards}>"


class Shards(Sequence[Shard]):
    """What `Program.shards` gives: a sequence of shards, and the way to combine their results."""

    def __init__(
        self,
        program: Program,
        count: SupportsIndex,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        generator: Generator,
    ) -> None:
        count = operator.index(count)
        if not 1 <= count <= _core.max_shards:
            raise _core.Error(f"cannot make {count} shards; ask for 1 to {_core.max_shards}")
        self._call = _Call(program, args, kwargs, count)
        self._generator = generator
        self._start = copy.copy(generator)
        self._call.run(self._start, None)

    def combine(self, partials: Iterable[bytes]) -> Any:
        """Takes each shard's result, in any order, and gives what the whole call would.

        This advances the generator, which must still be where it was when the shards were made.
        """
        given = list(partials)
        for each in given:
            if not isinstance(each, bytes):
                raise TypeError(
                    f"combine takes the bytes that calling a shard gives, not {type(each).__name__}"
                )
        return self._call.combine(self._generator, given)

    def __len__(self) -> int:
        return self._call.shards

    @overload
    def __getitem__(self, index: int) -> Shard: ...
    @overload
    def __getitem__(self, index: slice) -> list[Shard]: ...
    def __getitem__(self, index: int | slice) -> Shard | list[Shard]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[number] for number in chosen]
        return Shard(self._call, self._start, chosen)

    def __repr__(self) -> str:
        return f"<catenc.Shards: {len(self)} of {self._call.program!r}>"
