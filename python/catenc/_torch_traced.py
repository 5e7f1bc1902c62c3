"""What torch.compile traces in a block, for the few calls that it cannot take as they are."""

from collections.abc import Callable
from typing import Any

import torch


def integer_bounds(dtype: torch.dtype, *given: int | None) -> tuple[int, int]:
    """The least value of `random_(*given)`, and one more than the greatest."""
    low, high = given if len(given) == 2 else (0, given[0] if given else None)
    if high is None:
        if dtype.is_floating_point:
            high = int(2 / torch.finfo(dtype).eps) + 1
        else:  # PyTorch's bounds are signed 64-bit numbers, so 2**63 cannot be one
            high = 2 if dtype is torch.bool else min(torch.iinfo(dtype).max + 1, 2**63 - 1)
    return low or 0, high


def _in_order(args: Any, kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """With no keyword `from`, which Dynamo refuses since its graphs are Python's source."""
    return *args, *(kwargs[key] for key in ("from", "to") if key in kwargs)


def _random_(*args: Any, **kwargs: Any) -> torch.Tensor:
    x, *bounds = _in_order(args, kwargs)
    return x.copy_(torch.randint_like(x, *integer_bounds(x.dtype, *bounds)))


def _uniform_(*args: Any, **kwargs: Any) -> torch.Tensor:
    x, *bounds = _in_order(args, kwargs)
    return x.uniform_(*bounds) if "from" in kwargs else x.uniform_(*args[1:], **kwargs)


def call(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if function is torch.Tensor.backward:  # Dynamo knows it only as a method
        return args[0].backward(*args[1:], **kwargs)
    if kwargs.get("generator") is None:
        if function is torch.Tensor.random_:
            return _random_(*args, **kwargs)
        if function is torch.Tensor.uniform_:
            return _uniform_(*args, **kwargs)
    return function(*args, **kwargs)


def never_compile(function: Callable[..., Any], nor_its_calls: bool) -> None:
    """For what PyTorch calls between graphs. Unlike torch.compiler.disable, it adds no wrapper."""
    frames = torch._C._dynamo.eval_frame
    skip, default = frames._FrameAction.SKIP, frames._FrameAction.DEFAULT
    strategy = frames._FrameExecStrategy(skip, skip if nor_its_calls else default)
    frames.set_code_exec_strategy(function.__code__, strategy)
