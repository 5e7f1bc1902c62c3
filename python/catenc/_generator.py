"""The state that programs draw from."""

from __future__ import annotations

import enum
import operator
import os
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeVar

from catenc import _core
from catenc._seeds import Seed, is_repeatable, seed_of

if TYPE_CHECKING:
    from catenc._builtins import _Samplers
else:
    _Samplers = object

Choice = TypeVar("Choice", bound=enum.Enum)
Cipher = Literal["threefry", "philox", "ars"]


def choose(choices: type[Choice], what: str, name: str) -> Choice:
    if name not in choices.__members__:
        raise _core.Error(f"unknown {what} {name!r}; choose from {', '.join(choices.__members__)}")
    return choices[name]


def file_name(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise _core.Error("a file's name cannot hold a null character")
    return name


def _word(what: str, value: SupportsIndex) -> int:
    number = operator.index(value)
    if not 0 <= number < 2**64:
        raise _core.Error(f"the {what} must lie between 0 and 2**64 - 1, but it is {number}")
    return number


class Generator(_Samplers):
    """A cipher, a seed and a counter of the blocks used so far. Each sampler is a method.

    Those include all of numpy.random.Generator's but `bytes`, with its parameters. Reals are f32
    unless `dtype=` or an array among the parameters says otherwise.

    A seed is an integer that is not negative, a SeedSequence, or a generator of NumPy's, which
    advances by 64 bits. Without one, the operating system gives it. Threads may share a generator:
    their calls take turns, and get disjoint draws. A copy or a pickle repeats the stream of its
    original.
    """

    __slots__ = ("__weakref__", "_repeats_from", "_state")

    def __init__(
        self,
        seed: Seed | None = None,
        cipher: Cipher = "threefry",
        counter: SupportsIndex = 0,
    ) -> None:
        # These are checked first, so that a mistake leaves a generator of NumPy's where it was.
        chosen, start = choose(_core.Cipher, "cipher", cipher), _word("counter", counter)
        word = int.from_bytes(os.urandom(8)) if seed is None else seed_of(seed)
        self._state = _core.Generator(word, chosen)
        self._state.counter = start
        # Where its user put it. If it is still there when checkpointing runs a function again, then
        # it has been made anew or rewound, to repeat its draws.
        self._repeats_from = start if is_repeatable(seed) else None

    @property
    def seed(self) -> int:
        return self._state.seed

    @property
    def cipher(self) -> Cipher:
        return self._state.cipher.name  # type: ignore[return-value]

    @property
    def counter(self) -> int:
        """The next block of the stream. Setting it moves there at once."""
        return self._state.counter

    @counter.setter
    def counter(self, value: SupportsIndex) -> None:
        self._state.counter = self._repeats_from = _word("counter", value)

    def split(self, index: SupportsIndex) -> Generator:
        """The generator of worker `index`, from the cipher, the seed and the index alone."""
        return _around(self._state.split(_word("index", index)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Replaces a file of `catenc --state` whole, and returns once it is on the disk."""
        self._state.save(file_name(path))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Generator:
        return _around(_core.load_generator(file_name(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Generator, (self.seed, self.cipher, self.counter)

    def __repr__(self) -> str:
        return f"catenc.Generator({self.seed}, {self.cipher!r}, counter={self.counter})"


def _around(state: _core.Generator) -> Generator:
    generator = Generator.__new__(Generator)
    generator._state, generator._repeats_from = state, state.counter
    return generator


_DEFAULT = _around(_core.default_generator())


def default_generator() -> Generator:
    """What a call draws from if it is given no generator.

    The operating system seeds it, and does so again in a forked child, unless `seed` was called.
    """
    return _DEFAULT


def seed(value: Seed) -> None:
    """Starts the default generator's stream anew from this seed."""
    _core.seed(seed_of(value))
    _DEFAULT._repeats_from = 0 if is_repeatable(value) else None
