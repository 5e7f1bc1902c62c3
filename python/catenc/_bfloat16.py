"""bf16 results. NumPy has no such type of its own, and cannot export one through DLPack."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from catenc import _core

try:
    import ml_dtypes

    _TYPE: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
except ImportError:
    _TYPE = np.dtype("V2")


class BFloat16Array(np.ndarray[Any, np.dtype[Any]]):
    """Holds ml_dtypes.bfloat16, or pairs of bytes without that package, and exports bf16."""

    def __dlpack__(self, /, *, copy: bool | None = None, **request: Any) -> Any:
        if not holds_bf16(self):  # NumPy gives this class to whatever is computed from it
            return super().__dlpack__(copy=copy, **request)
        bits = to_bits(self.copy() if copy else self)
        viewed = _core.view(bits, bits.flags.writeable, True)
        if viewed is None:
            raise BufferError("this array cannot be exported through DLPack")
        return viewed.to_dlpack().__dlpack__(**request)

    def __reduce_ex__(self, protocol: SupportsIndex, /) -> Any:
        """As a plain array, so that stored data does not name this class."""
        return np.asarray(self).__reduce_ex__(protocol)


def holds_bf16(array: NDArray[Any]) -> bool:
    return array.dtype.name == "bfloat16" or array.dtype == np.dtype("V2")


def to_bits(array: NDArray[Any]) -> NDArray[np.uint16]:
    return np.asarray(array).view(np.uint16)


def from_bits(bits: NDArray[np.uint16]) -> BFloat16Array:
    return bits.view(_TYPE).view(BFloat16Array)
