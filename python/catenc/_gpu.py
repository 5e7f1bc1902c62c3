"""Results that stay on a GPU."""

from typing import Any

from catenc import _core
from catenc._tensor import DType

_MAIN_MEMORY = 1, 0  # as DLPack names a device


class GpuArray:
    """A result on a GPU. `torch.from_dlpack` shares it, and `numpy.asarray` fetches a copy."""

    def __init__(self, array: _core.Array) -> None:
        self._array = array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    @property
    def dtype(self) -> DType:
        return DType[self._array.dtype]

    def __dlpack__(self, /, **request: Any) -> Any:
        if request.get("dl_device") == _MAIN_MEMORY and request.get("copy") is not False:
            return self._array.fetch().__dlpack__(max_version=request.get("max_version"))
        # The call that made the array has waited for it, so the consumer's stream need not.
        return self._array.to_dlpack().__dlpack__(**request | {"stream": None})

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, number = self._array.to_dlpack().__dlpack_device__()
        return kind, number

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("an array on a GPU reaches NumPy only as a copy")
        fetched = self._array.fetch()
        return fetched if dtype is None else fetched.astype(dtype)

    def item(self) -> Any:
        """The only element, as a Python number."""
        return self._array.fetch().item()

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __bool__(self) -> bool:
        return bool(self._array.fetch())

    def __repr__(self) -> str:
        where = self.__dlpack_device__()[1]
        return f"<catenc.GpuArray: {self.dtype.name}{list(self.shape)} on GPU {where}>"
