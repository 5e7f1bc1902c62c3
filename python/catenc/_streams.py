"""The CUDA stream that a call runs on, and how other libraries' arrays are brought onto it."""

import sys
from typing import Any

from catenc import _core

_DEFAULT_STREAM = 1  # as both DLPack and the driver name CUDA's legacy default stream
_ON_GPU = 2, 13  # DLPack's kinds of device: CUDA's own memory, and its managed memory


def current_stream(gpu: int) -> int:
    """PyTorch's current stream if it is using CUDA, and otherwise the default one."""
    cuda = sys.modules.get("torch.cuda")
    if cuda is None or not cuda.is_initialized():
        return _DEFAULT_STREAM
    return int(cuda.current_stream(gpu).cuda_stream) or _DEFAULT_STREAM


class _ForStream:
    """Exports an array, whose owner makes the stream wait for the work that writes it."""

    def __init__(self, array: Any, stream: int) -> None:
        self._array, self._stream = array, stream

    def __dlpack__(self, **request: Any) -> Any:
        return self._array.__dlpack__(stream=self._stream, **request)


def view_exported(array: Any, writable: bool) -> _core.Array | None:
    """An array that catenc knows only through DLPack.

    The protocol cannot make the owner wait for the call in its turn, before it reads the array or
    frees it. So the call must finish. If the owner takes no stream, the view has none, and the call
    waits for the whole GPU.
    """
    kind, gpu = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (None, 0)
    if kind in _ON_GPU:
        stream = current_stream(gpu)
        if (viewed := _core.view(_ForStream(array, stream), writable, False)) is not None:
            viewed.stream, viewed.must_finish = stream, True
            return viewed
    return _core.view(array, writable, False)
