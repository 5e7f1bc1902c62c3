"""catenc's kernels for PyTorch's draws on the CPU. Outside a block, each calls PyTorch's own.

They lie below autograd, and below the operations that are made of them: `randn` is `empty` and
`normal_`. So PyTorch itself reads every spelling of a draw, and gives it its gradient.
"""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from catenc import _core
from catenc import _torch_draws as draws
from catenc._torch_block import THREAD
from catenc._torch_traced import never_compile

# By the name of the operation in ATen. Each has its parameters, but for `generator`.
_SAMPLERS: dict[str, Callable[..., Tensor]] = {
    "uniform_": draws.uniform,
    "normal_": draws.normal,
    # Compiled code calls these two instead. PyTorch's own would first copy x, for nothing.
    "uniform": draws.new_uniform,
    "normal_functional": lambda x, *parameters: draws.normal(torch.empty_like(x), *parameters),
    **{
        f"normal.{parameters}{out}": draws.normal_of_tensors
        for parameters in ("Tensor_float", "float_Tensor", "Tensor_Tensor")
        for out in ("", "_out")
    },
    **dict.fromkeys(("random_", "random_.to", "random_.from"), draws.integers),
    **dict.fromkeys(("bernoulli_.float", "bernoulli_.Tensor"), draws.bernoulli),
    "bernoulli.out": draws.bernoulli_into,
    "exponential_": draws.exponential,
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
            with draws.Turn() as stream:
                seeded = torch.Generator().manual_seed(int(stream.bits(dtype="u64")))
                return pytorchs.call_boxed(keys, *args, generator=seeded, **kwargs)

    return kernel


# On the CPU, PyTorch's `dropout` takes three passes. Its `native_dropout`, which it uses on a GPU
# and in compiled code, can be one kernel. By name: the dispatch key, and what is done in a block.
_DROPOUTS: dict[str, tuple[str, Callable[[Tensor, float], Any]]] = {
    "native_dropout": ("CPU", draws.native_dropout),
    "dropout": ("CompositeImplicitAutograd", lambda x, p: torch.native_dropout(x, p, True)[0]),
    "dropout_": ("CompositeImplicitAutograd", lambda x, p: x.copy_(torch.dropout(x, p, True))),
}


def _dropout_kernel(drop: Callable[[Tensor, float], Any], pytorchs: Any) -> Callable[..., Any]:
    def kernel(keys: Any, x: Tensor, p: float, train: bool | None) -> Any:
        if _is_in_block() and train is not False and 0 < p <= 1:
            with torch._C.DisableTorchFunction():
                if draws.can_drop(x):
                    return drop(x, p)
        return pytorchs.call_boxed(keys, x, p, train)

    return kernel


def _dropout_backward_kernel(pytorchs: Any) -> Callable[..., Any]:
    def kernel(keys: Any, gradient: Tensor, mask: Tensor, scale: float) -> Any:
        if _is_in_block():
            with torch._C.DisableTorchFunction():
                if draws.can_drop(gradient) and (mask.dtype, mask.shape) == (
                    torch.bool,
                    gradient.shape,
                ):
                    return draws.native_dropout_backward(gradient, mask, scale)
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
