"""Another library on the simulated GPU, for the scripts of test_cuda.py.

The simulator fails any use of an array that could overlap another stream's.
"""

import ctypes
from ctypes import byref, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np

cuda, _context = ctypes.CDLL("libcuda.so.1"), c_void_p()
assert not cuda.cuInit(0)
assert not cuda.cuDevicePrimaryCtxRetain(byref(_context), 0)
assert not cuda.cuCtxPushCurrent_v2(_context)

_COUNTS = "allocations", "context_waits", "stream_waits"


class Tally(ctypes.Structure):
    _fields_ = tuple((name, c_uint64) for name in _COUNTS)

    def since(self, before: "Tally") -> dict[str, int]:
        return {name: getattr(self, name) - getattr(before, name) for name in _COUNTS}


def tally() -> Tally:
    cuda.simulator_tally.restype = c_void_p
    return Tally.from_buffer_copy(ctypes.string_at(cuda.simulator_tally(), ctypes.sizeof(Tally)))


class Stream:
    """One that waits for no other."""

    def __init__(self) -> None:
        self.handle = c_void_p()
        assert not cuda.cuStreamCreate(byref(self.handle), 1)
        self.cuda_stream = self.handle.value

    def write(self, address: int, values: list[float]) -> None:
        """Does not wait."""
        data = np.array(values, np.float32).tobytes()
        size = c_size_t(len(data))
        assert not cuda.cuMemcpyHtoDAsync_v2(c_uint64(address), data, size, self.handle)

    def read(self, address: int, count: int = 3) -> Any:
        values = np.empty(count, np.float32)
        to, size = c_void_p(values.ctypes.data), c_size_t(values.nbytes)
        assert not cuda.cuMemcpyDtoHAsync_v2(to, c_uint64(address), size, self.handle)
        assert not cuda.cuStreamSynchronize(self.handle)
        return values.tolist()

    def precede(self, other: int | None) -> None:
        event = c_void_p()
        assert not cuda.cuEventCreate(byref(event), 0)
        assert not cuda.cuEventRecord(event, self.handle)
        assert not cuda.cuStreamWaitEvent(c_void_p(other), event, 0)


def words_of(capsule: object, name: bytes = b"dltensor") -> Any:
    pointer = ctypes.pythonapi.PyCapsule_GetPointer
    pointer.restype = ctypes.POINTER(c_uint64)
    pointer.argtypes = ctypes.py_object, ctypes.c_char_p
    return pointer(capsule, name)


class Streamless:
    """A vector of f32 on the GPU, which its stream may still be writing. It exports it as it is."""

    def __init__(self, values: list[float]) -> None:
        self.like, self.stream, address = np.array(values, np.float32), Stream(), c_uint64()
        assert not cuda.cuMemAlloc_v2(byref(address), c_size_t(self.like.nbytes))
        self.address = address.value
        self.stream.write(self.address, values)

    def __dlpack__(self) -> Any:
        capsule = self.like.__dlpack__()
        words = words_of(capsule)
        words[0], words[1] = self.address, 2  # kDLCUDA, device 0
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0

    def read(self) -> Any:
        return self.stream.read(self.address, len(self.like))


class Vector(Streamless):
    """One that keeps DLPack's rule for streams."""

    def __dlpack__(self, *, stream: int | None = None, **request: Any) -> Any:
        if stream != -1:
            self.stream.precede(stream)
        return super().__dlpack__()
