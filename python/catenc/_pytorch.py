"""What a call owes to PyTorch when it is given one of its tensors, or is made in a backward pass.

DLPack carries an address, a shape and strides. Whether there is memory at that address, and what
autograd believes about it, must be asked of PyTorch. Nothing here imports it: whoever has a tensor
has done that already.
"""

from __future__ import annotations

import sys
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from catenc import _core, _streams

if TYPE_CHECKING:
    from catenc._generator import Generator


def require_memory(tensor: Any) -> None:
    """Refuses a tensor unless each element is where its strides say."""
    torch = sys.modules["torch"]
    if tensor.layout is not torch.strided or tensor.is_nested or tensor.is_meta:
        raise BufferError(
            "catenc takes dense tensors that hold their elements, and not sparse, nested or meta "
            "ones; make one with x.to_dense() or torch.empty"
        )
    if (span := tensor.numel()) == 0:
        return
    if not tensor.is_contiguous():
        steps = zip(tensor.shape, tensor.stride(), strict=True)
        span = 1 + sum((extent - 1) * stride for extent, stride in steps)
    needed, held = (tensor.storage_offset() + span) * tensor.element_size(), _bytes_held(tensor)
    if held is None:
        raise _core.Error(
            f"this {type(tensor).__name__} has no memory of its own: it wraps other tensors, or "
            "stands for one in a transformation; pass a plain tensor, as from a DTensor's "
            "to_local(), and make the call outside torch.func and fake modes"
        )
    if held < needed:
        raise _core.Error(
            f"this tensor needs {needed} bytes, but its storage has {held}: it was freed or shrunk"
        )


def _bytes_held(tensor: Any) -> int | None:
    try:
        storage = tensor.untyped_storage()
        size: int = storage.nbytes()
        is_real = storage.device.type != "meta" and (size == 0 or storage.data_ptr() != 0)
    except RuntimeError:  # how the wrappers say that they have no storage, or it no address
        return None
    return size if is_real else None


def has_tangent(tensor: Any) -> bool:
    """Whether forward-mode differentiation follows the tensor, which no_grad does not stop."""
    return sys.modules["torch"].autograd.forward_ad.unpack_dual(tensor).tangent is not None


def view(tensor: Any) -> _core.Array | None:
    require_memory(tensor)
    if has_tangent(tensor):
        raise _core.Error(
            "this tensor has a tangent, which catenc does not compute; pass x.detach()"
        )
    if tensor.requires_grad and sys.modules["torch"].is_grad_enabled():
        raise _core.Error(
            "this tensor requires a gradient, which catenc does not compute; pass x.detach(), "
            "or make the call under torch.no_grad()"
        )
    plain = tensor.detach() if tensor.requires_grad else tensor
    # The export does not say that a view stands for the negatives of its memory.
    negated = tensor.is_neg()
    viewed = _core.view(plain.resolve_neg() if negated else plain, not negated, False)
    if viewed is None:
        plain.__dlpack__()  # raises PyTorch's own reason, if it has one
    else:
        viewed.source = tensor
        if (gpu := viewed.gpu) is not None:
            viewed.stream = _streams.current_stream(gpu)
    return viewed


def call(bound: _core.Call, generator: Generator) -> Any:
    """Makes the call, tells autograd of its writes, and refuses draws that it would get wrong.

    The extension module sends a call here if it has a tensor, or is made in a backward pass.
    """
    state = generator._state
    written = bound.written_tensors(state)
    start = state.counter
    try:
        results = bound.run(state)
    finally:  # a call that fails may have written a part
        for tensor in written:
            sys.modules["torch"].autograd.graph.increment_version(tensor)
    if is_recomputing() and state.counter != start:
        if start != generator._repeats_from:
            state.counter = start
            refuse_new_draws()
        generator._repeats_from = state.counter
    return results


def refuse_new_draws() -> NoReturn:
    raise _core.Error(
        "torch.utils.checkpoint is running this code again, but the generator has moved on, so the "
        "gradients would come from other draws than the result did; draw outside the checkpointed "
        "function and pass the tensor in, or make the generator inside it, from an integer"
    )


def is_recomputing() -> bool:
    """Whether checkpointing is running this code again, with only PyTorch's generators rewound.

    A hook or a custom function, which the backward pass calls too, runs for the first time.
    """
    if not _core.is_in_backward_pass():
        return False
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_name != "_engine_run_backward":
        if frame.f_globals.get("__name__") == "torch.utils.checkpoint":
            return True
        frame = frame.f_back
    return False
