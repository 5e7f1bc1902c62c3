"""PyTorch's draws as catenc's programs, on the generator of the thread's block.

Each takes the arguments of an operation in ATen, and raises catenc's Error if it cannot draw that.
"""

from __future__ import annotations

import ctypes
import functools
import math
import mmap
import os
import threading
import weakref
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from catenc import _core, _generator, _text
from catenc._program import Program
from catenc._torch_block import THREAD, words_of
from catenc._torch_traced import integer_bounds

if TYPE_CHECKING:
    from catenc.torch import Generator

_UNIFORM = "def main(x, lo, hi): x.uniform_(lo, hi)"
_NORMAL = "def main(x, mean, std): x.normal_(mean, std)"
_INTEGERS = "def main(x, lo, hi): x.random_(lo, hi)"
# The same 64-bit values, for a span below 2**32, from the upper two of each one's four words. The
# others add at most 1 to `scaled`. Where that could matter, once in 2**32 draws, this writes hi.
_INTEGERS_FROM_UPPER_WORDS = """
def main(x, lo, hi):
    upper, span = bits((*x.shape, 2), u64)[..., 1], u64(u32(hi - lo))
    scaled = (upper >> 32) * span + ((upper & 0xFFFFFFFF) * span >> 32)
    x[...] = where(u32(scaled) == 0xFFFFFFFF, hi, lo + i64(scaled >> 32))
"""
_GREATEST = "def main(x): return max(x)"  # PyTorch's would leave its threads spinning beside ours
_BERNOULLI = "def main(x, p): x.bernoulli_(p)"
_EXPONENTIAL = "def main(x, rate): x[...] = exponential(1 / rate, x.shape, dtype=x.dtype)"
# It drops what catenc's `dropout` does. As in PyTorch it multiplies, so a dropped NaN stays one.
_DROPOUT = """
def main(y, mask, x, p, scale):
    kept = ~bernoulli({0}(p), x.shape)
    y[...] = {0}(x) * where(kept, {0}(scale), 0)
    mask[...] = kept
"""
_DROPOUT_BACKWARD = "def main(y, mask, x, scale): y[...] = {0}(x) * where(mask, {0}(scale), 0)"
_FLOATS = torch.float16, torch.bfloat16, torch.float32, torch.float64
_LIBC = ctypes.CDLL(None)
_CIPHERS = {cipher.value: cipher for cipher in _core.Cipher}

_LOCKS: weakref.WeakKeyDictionary[Generator, threading.RLock] = weakref.WeakKeyDictionary()
os.register_at_fork(after_in_child=_LOCKS.clear)


class Turn:
    """A turn at the generator of the thread's block, which moves only if the draw succeeds."""

    def __init__(self) -> None:
        generator = THREAD.generator
        assert generator is not None
        self._lock = _LOCKS.get(generator) or _LOCKS.setdefault(generator, threading.RLock())
        self._words = words_of(generator).view("uint64")

    def __enter__(self) -> _generator.Generator:
        cipher, seed, _ = self._words.tolist()
        self._state = _core.Generator(seed, _CIPHERS[cipher])
        self._lock.acquire()
        self._state.counter = self._words.item(2)
        return _generator._around(self._state)

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if failure is None:
            self._words[2] = self._state.counter
        self._lock.release()


@functools.cache
def _program(text: str, threads: int) -> Program:
    return _text.compile(text, threads=threads)


@functools.cache
def _transposing(text: str, order: tuple[int, ...], stored: tuple[bool, ...]) -> str:
    """The program for tensors that come with their axes in `order`, where `stored` says so."""
    back = tuple(map(order.index, range(len(order))))
    names = [f"a{k}" for k in range(len(stored))]
    views = [f"{a}.transpose{back}" if is_so else a for a, is_so in zip(names, stored, strict=True)]
    inner = text.replace("def main", "def inner")
    return f"{inner}\ndef main({', '.join(names)}): return inner({', '.join(views)})"


def _prefer_huge_pages(x: Tensor) -> None:
    """As NumPy does for its arrays. A new tensor's small pages would take longer than its draws."""
    if x.nbytes >= 2**22 and x.nbytes == x.untyped_storage().nbytes():
        skipped = -x.data_ptr() % mmap.PAGESIZE
        start, size = ctypes.c_void_p(x.data_ptr() + skipped), ctypes.c_size_t(x.nbytes - skipped)
        _LIBC.madvise(start, size, mmap.MADV_HUGEPAGE)


def _joined_shape(x: Tensor, tensors: list[Tensor]) -> list[int]:
    """The shape of x, with neighbouring axes as one wherever all of the tensors allow it."""
    shape: list[int] = []
    last = None
    for axis, extent in enumerate(x.shape):
        if extent == 1:
            continue
        if last is not None and all(t.stride(last) == t.stride(axis) * extent for t in tensors):
            shape[-1] *= extent
        else:
            shape.append(extent)
        last = axis
    return shape


def _memory_order(x: Tensor) -> tuple[int, ...]:
    return tuple(sorted(range(x.ndim), key=x.stride, reverse=True))


def _call(generator: _generator.Generator, text: str, x: Tensor, *others: Any) -> Any:
    _prefer_huge_pages(x)
    values = [x, *others]
    tensors = [each for each in values if isinstance(each, Tensor)]
    # Code is compiled for each rank, and is fastest along long axes.
    if all(each.shape == x.shape for each in tensors):
        is_flat = all(each.is_contiguous() for each in tensors)
        if not is_flat or x.ndim != 1:
            shape = [-1] if is_flat else _joined_shape(x, tensors)
            values = [each.view(shape) if isinstance(each, Tensor) else each for each in values]
    x = values[0]
    if x.ndim > 2 and (order := _memory_order(x)) != tuple(range(x.ndim)):
        # Above two axes, a program's loops nest as its arguments' axes do, and not as memory does.
        stored = tuple(isinstance(each, Tensor) and each.shape == x.shape for each in values)
        values = [v.permute(order) if is_so else v for v, is_so in zip(values, stored, strict=True)]
        text = _transposing(text, order, stored)

    def argument(value: Any) -> Any:
        if not isinstance(value, Tensor):
            return value
        if (array := _core.view(torch._C._to_dlpack(value), True, False)) is None:
            raise _core.Error(f"catenc has no {value.dtype}")
        return array

    program = _program(text, torch.get_num_threads())
    return program(*map(argument, values), generator=generator)


def _run(text: str, x: Tensor, *others: Any) -> Tensor:
    """Runs a program that fills x, from the generator of the thread's block."""
    with Turn() as generator:
        _call(generator, text, x, *others)
    return x


def _parameter(value: Tensor | float, x: Tensor) -> Tensor | float:
    """A parameter that stays as it is while x is filled."""
    if not isinstance(value, Tensor):
        return value
    if value.dtype not in _FLOATS:
        raise _core.Error("this parameter takes floats")
    return value.clone() if value.untyped_storage() is x.untyped_storage() else value


def uniform(x: Tensor, low: float = 0.0, high: float = 1.0) -> Tensor:
    _run(_UNIFORM, torch.view_as_real(x) if x.is_complex() else x, low, high)
    return x


def new_uniform(x: Tensor, *bounds: float) -> Tensor:
    """Inductor expects the strides of x, even those of a slice, which PyTorch's kernel changes."""
    return uniform(x.new_empty_strided(x.shape, x.stride()), *bounds)


def normal(x: Tensor, mean: float = 0.0, std: float = 1.0) -> Tensor:
    if x.is_complex():  # each part has half of the variance
        _run(_NORMAL, torch.view_as_real(x), mean, std / math.sqrt(2))
        return x
    return _run(_NORMAL, x, mean, std)


def normal_of_tensors(mean: Any, std: Any = 1.0, *, out: Tensor | None = None) -> Tensor:
    tensors = [each for each in (mean, std) if isinstance(each, Tensor)]
    shape = torch.broadcast_tensors(*tensors)[0].shape
    x = tensors[0].new_empty(shape) if out is None else out.resize_(shape)
    if out is None and isinstance(std, Tensor) and not std.is_contiguous():
        # Inductor expects this product's strides. In an eager call the block's mode undoes it.
        x = torch.empty_like(std * x, dtype=x.dtype)
    return _run(_NORMAL, x, _parameter(mean, x), _parameter(std, x))


def integers(x: Tensor, *bounds: int | None) -> Tensor:
    if x.is_complex():
        raise _core.Error("integers are not complex")
    low, high = integer_bounds(x.dtype, *bounds)
    takes_four_words = x.dtype in (torch.int64, torch.float64)
    is_narrow = -(2**53) <= low < high <= 2**53 and high - low < 2**32
    with Turn() as generator:
        # Threefry's blocks have two words, so half of them can be left out.
        if takes_four_words and is_narrow and x.numel() >= 2**14 and generator.cipher == "threefry":
            start = generator.counter
            _call(generator, _INTEGERS_FROM_UPPER_WORDS, x, low, high)
            if _call(generator, _GREATEST, x.permute(_memory_order(x))) < high:
                return x
            generator.counter = start
        _call(generator, _INTEGERS, x, low, high)
    return x


def bernoulli(x: Tensor, p: Tensor | float = 0.5) -> Tensor:
    return _run(_BERNOULLI, x, _parameter(p, x))


def bernoulli_into(p: Tensor, *, out: Tensor) -> Tensor:
    return bernoulli(out.resize_(p.shape), p)


def exponential(x: Tensor, rate: float = 1.0) -> Tensor:
    return _run(_EXPONENTIAL, x, rate)


@functools.cache
def _for_type(text: str, dtype: torch.dtype) -> str:
    return text.format("f64" if dtype is torch.float64 else "f32")


def can_drop(x: Tensor) -> bool:
    is_dense = x.is_cpu and x.layout is torch.strided and not x.is_nested
    return bool(is_dense and x.dtype in _FLOATS and x.numel() > 0)


def native_dropout(x: Tensor, p: float) -> tuple[Tensor, Tensor]:
    if p == 1:
        return x * 0, torch.zeros_like(x, dtype=torch.bool)
    y, mask = torch.empty_like(x), torch.empty_like(x, dtype=torch.bool)
    return _run(_for_type(_DROPOUT, x.dtype), y, mask, x, p, 1 / (1 - p)), mask


def native_dropout_backward(gradient: Tensor, mask: Tensor, scale: float) -> Tensor:
    text = _for_type(_DROPOUT_BACKWARD, gradient.dtype)
    return _run(text, torch.empty_like(gradient), mask, gradient, scale)
