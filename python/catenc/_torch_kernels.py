"""catenc's kernels for PyTorch's draws on the CPU. Outside a block, each calls PyTorch's own.

They lie below autograd, and below the operations that are made of them: `randn` is `empty` and
`normal_`. So PyTorch itself reads every spelling of a draw, and gives it its gradient.
"""

from __future__ import annotations

import functools
import math
import os
import threading
import warnings
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from catenc import _core, _generator, _text
from catenc._program import Program
from catenc._torch_block import THREAD, words_of
from catenc._torch_traced import integer_bounds, never_compile

if TYPE_CHECKING:
    from catenc.torch import Generator

_UNIFORM = "def main(x, lo, hi): x.uniform_(lo, hi)"
_NORMAL = "def main(x, mean, std): x.normal_(mean, std)"
_INTEGERS = "def main(x, lo, hi): x.random_(lo, hi)"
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

_TURNS: weakref.WeakKeyDictionary[Generator, threading.RLock] = weakref.WeakKeyDictionary()


class _Draw:
    """A turn at the generator of the thread's block, which moves only if the draw succeeds."""

    def __init__(self) -> None:
        generator = THREAD.generator
        assert generator is not None
        self._turn = _TURNS.get(generator) or _TURNS.setdefault(generator, threading.RLock())
        self._words = words_of(generator).view("uint64")

    def __enter__(self) -> _generator.Generator:
        cipher, seed, _ = self._words.tolist()
        self._state = _core.Generator(seed, _CIPHERS[cipher])
        self._turn.acquire()
        self._state.counter = self._words.item(2)
        return _generator._around(self._state)

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if failure is None:
            self._words[2] = self._state.counter
        self._turn.release()


_CIPHERS = {cipher.value: cipher for cipher in _core.Cipher}


@functools.cache
def _program(text: str, threads: int) -> Program:
    return _text.compile(text, threads=threads)


def _run(text: str, x: Tensor, *others: Any) -> Tensor:
    """Runs a program that fills x, from the generator of the thread's block."""
    tensors = [x, *(each for each in others if isinstance(each, Tensor))]
    # Code is compiled for each rank, so tensors that can be are flattened.
    is_flat = all(each.is_contiguous() and each.shape == x.shape for each in tensors)

    def argument(value: Any) -> Any:
        if not isinstance(value, Tensor):
            return value
        plain = value.view(-1) if is_flat and value.ndim != 1 else value
        if (array := _core.view(torch._C._to_dlpack(plain), True, False)) is None:
            raise _core.Error(f"catenc has no {value.dtype}")
        return array

    with _Draw() as generator:
        _program(text, torch.get_num_threads())(*map(argument, (x, *others)), generator=generator)
    return x


def _parameter(value: Tensor | float, x: Tensor) -> Tensor | float:
    """A parameter that stays as it is while x is filled."""
    if not isinstance(value, Tensor):
        return value
    if value.dtype not in _FLOATS:
        raise _core.Error("this parameter takes floats")
    return value.clone() if value.untyped_storage() is x.untyped_storage() else value


def _uniform(x: Tensor, low: float = 0.0, high: float = 1.0) -> Tensor:
    _run(_UNIFORM, torch.view_as_real(x) if x.is_complex() else x, low, high)
    return x


def _new_uniform(x: Tensor, *bounds: float) -> Tensor:
    """Inductor expects the strides of x, even those of a slice, which PyTorch's kernel changes."""
    return _uniform(x.new_empty_strided(x.shape, x.stride()), *bounds)


def _normal(x: Tensor, mean: float = 0.0, std: float = 1.0) -> Tensor:
    if x.is_complex():  # each part has half of the variance
        _run(_NORMAL, torch.view_as_real(x), mean, std / math.sqrt(2))
        return x
    return _run(_NORMAL, x, mean, std)


def _normal_of_tensors(mean: Any, std: Any = 1.0, *, out: Tensor | None = None) -> Tensor:
    tensors = [each for each in (mean, std) if isinstance(each, Tensor)]
    shape = torch.broadcast_tensors(*tensors)[0].shape
    x = tensors[0].new_empty(shape) if out is None else out.resize_(shape)
    if out is None and isinstance(std, Tensor) and not std.is_contiguous():
        # Inductor expects this product's strides. In an eager call the block's mode undoes it.
        x = torch.empty_like(std * x, dtype=x.dtype)
    return _run(_NORMAL, x, _parameter(mean, x), _parameter(std, x))


def _integers(x: Tensor, *bounds: int | None) -> Tensor:
    if x.is_complex():
        raise _core.Error("integers are not complex")
    return _run(_INTEGERS, x, *integer_bounds(x.dtype, *bounds))


def _bernoulli(x: Tensor, p: Tensor | float = 0.5) -> Tensor:
    return _run(_BERNOULLI, x, _parameter(p, x))


def _bernoulli_into(p: Tensor, *, out: Tensor) -> Tensor:
    return _bernoulli(out.resize_(p.shape), p)


def _exponential(x: Tensor, rate: float = 1.0) -> Tensor:
    return _run(_EXPONENTIAL, x, rate)


# By the name of the operation in ATen. Each has its parameters, but for `generator`.
_SAMPLERS: dict[str, Callable[..., Tensor]] = {
    "uniform_": _uniform,
    "normal_": _normal,
    # Compiled code calls these two instead. PyTorch's own would first copy x, for nothing.
    "uniform": _new_uniform,
    "normal_functional": lambda x, *parameters: _normal(torch.empty_like(x), *parameters),
    **{
        f"normal.{parameters}{out}": _normal_of_tensors
        for parameters in ("Tensor_float", "float_Tensor", "Tensor_Tensor")
        for out in ("", "_out")
    },
    **dict.fromkeys(("random_", "random_.to", "random_.from"), _integers),
    **dict.fromkeys(("bernoulli_.float", "bernoulli_.Tensor"), _bernoulli),
    "bernoulli.out": _bernoulli_into,
    "exponential_": _exponential,
}


def _is_in_block() -> bool:
    """No program can run while catenc traces a function, which warns of PyTorch's draws."""
    return THREAD.generator is not None and not _core.is_tracing()


def _sampler_kernel(sampler: Callable[..., Tensor], pytorchs: Any) -> Callable[..., Any]:
    def kernel(keys: Any, *args: Any, generator: Any = None, **kwargs: Any) -> Any:
        if generator is not None or not _is_in_block():
            return pytorchs.call_boxed(keys, *args, generator=generator, **kwargs)
        with torch._C.DisableTorchFunction():
            try:
                return sampler(*args, **kwargs)
            except _core.Error:
                pass
            # PyTorch either refuses it too, in its own words, or has a rule that catenc lacks, as
            # for an infinite mean. Then it draws, but from a seed that the block gives.
            with _Draw() as stream:
                seeded = torch.Generator().manual_seed(int(stream.bits(dtype="u64")))
                return pytorchs.call_boxed(keys, *args, generator=seeded, **kwargs)

    return kernel


@functools.cache
def _for_type(text: str, dtype: torch.dtype) -> str:
    return text.format("f64" if dtype is torch.float64 else "f32")


def _can_drop(x: Tensor) -> bool:
    is_dense = x.is_cpu and x.layout is torch.strided and not x.is_nested
    return bool(is_dense and x.dtype in _FLOATS and x.numel() > 0)


def _native_dropout(x: Tensor, p: float) -> tuple[Tensor, Tensor]:
    if p == 1:
        return x * 0, torch.zeros_like(x, dtype=torch.bool)
    y, mask = torch.empty_like(x), torch.empty_like(x, dtype=torch.bool)
    return _run(_for_type(_DROPOUT, x.dtype), y, mask, x, p, 1 / (1 - p)), mask


# On the CPU, PyTorch's `dropout` takes three passes. Its `native_dropout`, which it uses on a GPU
# and in compiled code, can be one kernel. By name: the dispatch key, and what is done in a block.
_DROPOUTS: dict[str, tuple[str, Callable[[Tensor, float], Any]]] = {
    "native_dropout": ("CPU", _native_dropout),
    "dropout": ("CompositeImplicitAutograd", lambda x, p: torch.native_dropout(x, p, True)[0]),
    "dropout_": ("CompositeImplicitAutograd", lambda x, p: x.copy_(torch.dropout(x, p, True))),
}


def _dropout_kernel(drop: Callable[[Tensor, float], Any], pytorchs: Any) -> Callable[..., Any]:
    def kernel(keys: Any, x: Tensor, p: float, train: bool | None) -> Any:
        if _is_in_block() and train is not False and 0 < p <= 1:
            with torch._C.DisableTorchFunction():
                if _can_drop(x):
                    return drop(x, p)
        return pytorchs.call_boxed(keys, x, p, train)

    return kernel


def _dropout_backward_kernel(pytorchs: Any) -> Callable[..., Any]:
    def kernel(keys: Any, gradient: Tensor, mask: Tensor, scale: float) -> Any:
        if _is_in_block():
            with torch._C.DisableTorchFunction():
                if _can_drop(gradient) and (mask.dtype, mask.shape) == (torch.bool, gradient.shape):
                    text = _for_type(_DROPOUT_BACKWARD, gradient.dtype)
                    return _run(text, torch.empty_like(gradient), mask, gradient, scale)
        return pytorchs.call_boxed(keys, gradient, mask, scale)

    return kernel


_LIBRARY = torch.library.Library("aten", "IMPL")


def _replace(name: str, key: str, make: Callable[..., Any], *arguments: Any) -> None:
    kernel = make(*arguments, torch.library.get_kernel(f"aten::{name}", "CPU"))
    never_compile(kernel, nor_its_calls=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        _LIBRARY.impl(name, kernel, key, with_keyset=True)


def install() -> None:
    for name, sampler in _SAMPLERS.items():
        _replace(name, "CPU", _sampler_kernel, sampler)
    for name, (key, drop) in _DROPOUTS.items():
        _replace(name, key, _dropout_kernel, drop)
    _replace("native_dropout_backward", "CPU", _dropout_backward_kernel)
    os.register_at_fork(after_in_child=_TURNS.clear)
