"""The CUDA back end, on the simulated GPU."""

from support import built, python

ON_GPU = """
import ctypes, numpy as np

class Uploaded:
    "Exports a copy of a vector of f32 that lies on the GPU."
    def __init__(self, array):
        cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        self.array, self.address = array, ctypes.c_uint64()
        size = ctypes.c_size_t(array.nbytes)
        assert not cuda.cuInit(0) and not cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        assert not cuda.cuCtxPushCurrent_v2(context)
        assert not cuda.cuMemAlloc_v2(ctypes.byref(self.address), size)
        assert not cuda.cuMemcpyHtoD_v2(self.address, ctypes.c_void_p(array.ctypes.data), size)
        self.download = lambda to, address: cuda.cuMemcpyDtoH_v2(
            ctypes.c_void_p(to.ctypes.data), ctypes.c_uint64(address), size)

    def __dlpack__(self, **request):
        capsule = self.array.__dlpack__()
        tensor = fields(capsule)
        tensor[0], tensor[1] = self.address.value, 2  # kDLCUDA, device 0
        return capsule

    def fetch(self, address):
        copy = np.empty_like(self.array)
        assert not self.download(copy, address)
        return copy

def fields(capsule):
    pointer = ctypes.pythonapi.PyCapsule_GetPointer
    pointer.restype = ctypes.POINTER(ctypes.c_uint64)
    pointer.argtypes = ctypes.py_object, ctypes.c_char_p
    return pointer(capsule, b"dltensor")
"""


def simulated(script: str) -> str:
    return python(script, LD_LIBRARY_PATH=str(built("tests/simulator")))


def test_the_cuda_back_end_gives_the_cpus_bits() -> None:
    script = """
        for backend in "cuda", "llvm":
            price = ct.jit(lambda n: ct.exp(ct.randn(n)).mean(), backend=backend)
            print(price(9000, generator=ct.Generator(7)).tobytes())
        """
    on_gpu, on_cpu = simulated(script).splitlines()
    assert on_gpu == on_cpu


def test_cuda_tensors_come_and_go_by_dlpack() -> None:
    script = """
x = Uploaded(np.zeros(5, np.float32))
ct.Generator(7).rand_(x)
expected = ct.Generator(7).rand(5)
print((x.fetch(x.address.value) == expected).all())
doubled = ct.jit(lambda x: 2 * x)(x)
capsule = doubled.__dlpack__()
print(doubled.__dlpack_device__(), (x.fetch(fields(capsule)[0]) == 2 * expected).all())
"""
    assert simulated(ON_GPU + script) == "True\n(2, 0) True"


def test_a_result_on_the_gpu_can_be_read_and_passed_on() -> None:
    script = """
doubled = ct.jit(lambda x: 2 * x)(Uploaded(np.arange(3, dtype=np.float32)))
print(doubled, np.asarray(doubled), np.from_dlpack(doubled, device="cpu"))
print(float(ct.jit(lambda x: x.sum())(doubled)))
"""
    shown = "<catenc.GpuArray: f32[3] on GPU 0> [0. 2. 4.] [0. 2. 4.]\n6.0"
    assert simulated(ON_GPU + script) == shown
