"""Results that stay on a GPU."""

import operator
from typing import Any

from catenc import _core, _streams
from catenc._tensor import DType

_MAIN_MEMORY = 1, 0  # as DLPack names a device
_CUDA = 2


class GpuArray:
    """A result on a GPU. `torch.from_dlpack` shares it, and `numpy.asarray` fetches a copy."""

    def __init__(self, array: _core.Array) -> None:
        self._array = array
        self._gpu = array.gpu or 0
        self._shared_on: set[int | None] = set()  # other libraries' streams; None if one is unknown

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    @property
    def dtype(self) -> DType:
        return DType[self._array.dtype]

    def _stream(self) -> int | None:
        """The current stream, unless another library may be writing the array on another."""
        stream = _streams.current_stream(self._gpu)
        return stream if self._shared_on <= {stream} else None

    def _view(self) -> _core.Array | None:
        """As the argument of one call."""
        if (viewed := _core.view(self._array.to_dlpack(), True, False)) is not None:
            viewed.stream = self._stream()
        return viewed

    def _fetch(self) -> Any:
        return _core.fetch(self._array, self._stream())

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Exports the array, and makes `stream` wait for the calls that write it.

        With no stream, or -1, the array is ready on every stream when this returns.
        """
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if tuple(dl_device) != _MAIN_MEMORY:
                raise BufferError(f"cannot move an array from GPU {self._gpu} to {dl_device}")
            if copy is False:
                raise BufferError("an array on a GPU reaches main memory only as a copy")
            capsule = self._fetch().__dlpack__(max_version=max_version)
        elif copy:
            twin = GpuArray(_core.copy_on_gpu(self._array, self._stream()))
            capsule = twin.__dlpack__(stream=stream, max_version=max_version)
        else:
            if stream is not None and (stream := operator.index(stream)) < -1:
                raise ValueError(f"{stream} is no CUDA stream")
            known = None if stream == -1 else stream
            _core.hand_to(self._array, known)
            self._shared_on.add(known)
            return self._array.to_dlpack().__dlpack__(max_version=max_version)
        _core.flag_as_copied(capsule)
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self._gpu

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("an array on a GPU reaches NumPy only as a copy")
        fetched = self._fetch()
        return fetched if dtype is None else fetched.astype(dtype)

    def item(self) -> Any:
        """The only element, as a Python number."""
        return self._fetch().item()

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __bool__(self) -> bool:
        return bool(self._fetch())

    def __repr__(self) -> str:
        return f"<catenc.GpuArray: {self.dtype.name}{list(self.shape)} on GPU {self._gpu}>"
