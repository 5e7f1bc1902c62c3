"""A generator for PyTorch: a block that takes PyTorch's draws, and fills that it can compile."""

from __future__ import annotations

import collections as _collections
import functools as _functools
import threading as _threading
import typing as _typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, SupportsIndex

import torch
from torch._higher_order_ops import effects as _effects

from catenc import _core, _generator, _pytorch, _seeds, _table, _torch_block, _torch_kernels

if TYPE_CHECKING:
    from catenc._builtins import _Fills
else:
    _Fills = object

__all__ = ["Generator"]


def _signed(word: int) -> int:
    return word - 2**64 * (word >> 63)


def _read(state: torch.Tensor) -> _generator.Generator:
    cipher, seed, counter = (word % 2**64 for word in state.tolist())
    return _generator.Generator(seed, _core.Cipher(cipher).name, counter)  # type: ignore[arg-type]


class _History:
    """Where recent fills began and ended, to tell a fill that checkpointing repeats from a new one.

    A state is a tensor that users assign to and torch.compile copies, so places go by value.
    """

    REMEMBERED = 2**16

    def __init__(self) -> None:
        # How many generators were left at each place. It is 0 where fills have only begun.
        self._left_at: _collections.OrderedDict[int, int] = _collections.OrderedDict()
        self._repeated_to: int | None = None

    def note(self, generator: _generator.Generator, start: int) -> None:
        stream = generator.cipher, generator.seed
        begin, end = hash((stream, start)), hash((stream, generator.counter))
        if _pytorch.is_recomputing():
            if self._left_at.get(begin) != 0 and begin != self._repeated_to:
                _pytorch.refuse_new_draws()
            self._repeated_to = end
            return
        self._repeated_to = None
        self._left_at[begin] = max(self._left_at.pop(begin, 0) - 1, 0)
        self._left_at[end] = self._left_at.pop(end, 0) + 1
        while len(self._left_at) > self.REMEMBERED:
            self._left_at.popitem(last=False)


_HISTORY = _History()


def _fill(
    state: torch.Tensor, x: torch.Tensor, name: str, values: list[Any], keywords: str
) -> None:
    generator = _read(state)
    count = len(values) - len(keywords.split())
    kwargs = dict(zip(keywords.split(), values[count:], strict=True))
    start = generator.counter
    getattr(generator, name)(x, *values[:count], **kwargs)
    if generator.counter != start:
        _HISTORY.note(generator, start)
    state[2] = _signed(generator.counter)


# The state is a tensor that the operation writes, so the compiler keeps every fill, in order.
torch.library.custom_op(
    "catenc::fill_",
    _fill,
    mutates_args=("state", "x"),
    schema="(Tensor(a!) state, Tensor(b!) x, str name, Scalar[] values, str keywords) -> ()",
)

# Compiled checkpointing repeats a fill in the backward pass, by when the state has moved on. It
# never repeats an operation with an effect, but saves its result. So a fill that starts from this
# copy of the state draws the same values both times.
_keep = torch.library.custom_op(
    "catenc::_keep", lambda state: state.clone(), mutates_args=(), schema="(Tensor state) -> Tensor"
)
_keep.register_fake(torch.empty_like)
_effects._register_effectful_op(torch.ops.catenc._keep.default, _effects._EffectType.ORDERED)


_ADVICE = "make the generator outside the compiled function, and put its `with` around the call"


class Generator(_Fills):
    """Gives the bits of catenc.Generator's fills, but keeps its state in a tensor.

    Inside `with generator:`, PyTorch's own fills, draws and dropout on the CPU come from it, in
    this thread, eagerly and in compiled functions.
    """

    @torch.compiler.disable(reason=_ADVICE)  # type: ignore[untyped-decorator]
    def __init__(
        self,
        seed: _seeds.Seed | None = None,
        cipher: _generator.Cipher = "threefry",
        counter: SupportsIndex = 0,
    ) -> None:
        plain = _generator.Generator(seed, cipher, counter)
        words = (_core.Cipher[cipher].value, plain.seed, plain.counter)
        self.state = torch.tensor(list(map(_signed, words)), dtype=torch.int64, device="cpu")

    def snapshot(self) -> _generator.Generator:
        """An ordinary generator that goes on from here, to save or to split."""
        return _read(self.state)

    def __enter__(self) -> _typing.Self:
        _enter(self)
        return self

    def __exit__(self, *failure: object) -> None:
        _leave()


_INSTALLING = _threading.Lock()


@_functools.cache
def _install() -> None:
    """PyTorch is left as it is until a block is first used."""
    _torch_block.install()
    _torch_kernels.install()


def _enter_block(generator: Generator) -> None:
    with _INSTALLING:
        _install()
    _torch_block.enter(generator)


_enter = torch.compiler.disable(_enter_block, reason=_ADVICE)
_leave = torch.compiler.disable(_torch_block.leave, reason=_ADVICE)

# The fills as PyTorch's, which have the same bits in the generator's own block.
_IN_PYTORCH: dict[str, Callable[..., torch.Tensor]] = {
    "rand_": lambda x: x.uniform_(),
    "uniform_": lambda x, lo=0, hi=1: x.uniform_(lo, hi),
    "normal_": lambda x, mean=0, std=1: x.normal_(mean, std),
    "random_": lambda x, lo, hi=None: x.random_(lo) if hi is None else x.random_(lo, hi),
    "bernoulli_": lambda x, p=0.5: x.bernoulli_(p),
}


def _method(name: str) -> Callable[..., torch.Tensor]:
    def method(self: Generator, x: torch.Tensor, *args: float, **kwargs: float) -> torch.Tensor:
        compiling = torch.compiler.is_compiling()
        if compiling and _torch_block.THREAD.generator is self:
            # A graph works on a copy of the state, and would miss the block's draws in between.
            return _IN_PYTORCH[name](x, *args, **kwargs)
        # Autograd does not see the operation. It does see a copy of the draws into x, and so gives
        # the old values a gradient of zero, as it does for PyTorch's own fills.
        followed = (x.requires_grad and torch.is_grad_enabled()) or _pytorch.has_tangent(x)
        if followed:
            x.copy_(x)  # changes nothing, but refuses a leaf before the generator has moved
        draws = torch.empty_like(x) if followed else x
        state = torch.ops.catenc._keep(self.state) if compiling else self.state
        torch.ops.catenc.fill_(state, draws, name, [*args, *kwargs.values()], " ".join(kwargs))
        if compiling:
            self.state.copy_(state)
        return x.copy_(draws) if followed else x

    method.__doc__ = _table.function(name).__doc__
    return method


for _name in _table.FILLS:
    setattr(Generator, _name, _method(_name))
