"""What a call owes to PyTorch when it is given one of its tensors.

DLPack carries an address, a shape and strides. Whether there is memory at that address, and what
autograd believes about it, must be asked of PyTorch. Nothing here imports it: whoever has a tensor
has done that already.
"""

import collections
import sys
from types import FrameType
from typing import Any

from catenc import _core


def require_memory(tensor: Any) -> None:
    """Refuses a tensor unless each element is where its strides say."""
    torch = sys.modules["torch"]
    if tensor.layout is not torch.strided or tensor.is_nested or tensor.is_meta:
        raise BufferError(
            "catenc takes dense tensors that hold their elements, and not sparse, nested or meta "
            "ones; make one with x.to_dense() or torch.empty"
        )
    if tensor.numel() == 0:
        return
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    last = tensor.storage_offset() + sum((extent - 1) * stride for extent, stride in steps)
    needed, held = (last + 1) * tensor.element_size(), _bytes_held(tensor)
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
    return viewed


def tensors_among(values: list[Any] | None) -> list[_core.Array]:
    """The arrays that `view` made."""
    return [each for each in values or () if hasattr(each, "source")]


def call(
    program: _core.Program,
    generator: _core.Generator,
    values: list[Any],
    keywords: tuple[str, ...],
    outs: list[_core.Array] | None,
    tracer: Any,
) -> Any:
    """`program.call`, telling autograd of its writes and refusing draws that it would get wrong."""
    written = tensors_among(outs)
    if given := tensors_among(values):
        addresses = program.written(generator, values, keywords, tracer)
        written += [each for each in given if each.address in addresses]
    start = generator.counter
    try:
        results = program.call(generator, values, keywords, outs, tracer)
    finally:  # a call that fails may have written a part
        for each in written:
            sys.modules["torch"].autograd.graph.increment_version(each.source)
    if generator.counter != start and not _DRAWS.allows(generator, start):
        generator.counter = start
        raise _core.Error(
            "torch.utils.checkpoint is running this code again, but the generator has moved on, so "
            "the gradients would come from other draws than the result did; draw outside the "
            "checkpointed function and pass the tensor in, or make the generator inside it from a "
            "seed that you pass in"
        )
    return results


class _Draws:
    """Where recent calls began and ended in their streams, to tell a repeated draw from a new one.

    Checkpointing runs a function again for its gradients, and rewinds only PyTorch's generators.
    Places are kept by value because torch.compile may hand an operation a copy of a state.
    """

    REMEMBERED = 2**16

    def __init__(self) -> None:
        # How many generators were left at each place. It is 0 where calls have only begun.
        self._left_at: collections.OrderedDict[int, int] = collections.OrderedDict()
        self._repeated_to: int | None = None

    def allows(self, generator: _core.Generator, start: int) -> bool:
        """Notes the call that has just drawn from `start` on."""
        stream = generator.cipher, generator.seed
        begin, end = hash((stream, start)), hash((stream, generator.counter))
        if _is_recomputing():
            if self._left_at.get(begin) != 0 and begin != self._repeated_to:
                return False
            self._repeated_to = end
            return True
        self._repeated_to = None
        self._left_at[begin] = max(self._left_at.pop(begin, 0) - 1, 0)
        self._left_at[end] = self._left_at.pop(end, 0) + 1
        while len(self._left_at) > self.REMEMBERED:
            self._left_at.popitem(last=False)
        return True


_DRAWS = _Draws()


def _is_recomputing() -> bool:
    """Whether checkpointing has called this code from a backward pass, and not a hook."""
    if sys.modules["torch"]._C._current_graph_task_id() == -1:
        return False
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_name != "_engine_run_backward":
        if frame.f_globals.get("__name__") == "torch.utils.checkpoint":
            return True
        frame = frame.f_back
    return False
