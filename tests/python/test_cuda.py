"""The CUDA back end, on the simulated GPU."""

import os
import textwrap
from pathlib import Path

import pytest
from support import built, python

PRELUDE = f"""
import sys
import numpy as np
import pytest
sys.path.append({str(Path(__file__).parent)!r})
from simulated_gpu import *
twice = ct.jit(lambda x: 2 * x)
"""


def simulated(script: str) -> str:
    paths = filter(None, [str(built("tests/simulator")), os.getenv("LD_LIBRARY_PATH")])
    return python(script, LD_LIBRARY_PATH=os.pathsep.join(paths))


def passes(script: str) -> None:
    assert simulated(PRELUDE + textwrap.dedent(script) + "\nprint('done')") == "done"


def test_the_cuda_back_end_gives_the_cpus_bits() -> None:
    script = """
        for backend in "cuda", "llvm":
            price = ct.jit(lambda n: ct.exp(ct.randn(n)).mean(), backend=backend)
            print(price(9000, generator=ct.Generator(7)).tobytes())
        """
    on_gpu, on_cpu = simulated(script).splitlines()
    assert on_gpu == on_cpu


def test_a_call_follows_an_arrays_owner_and_ends_before_it_goes_on() -> None:
    passes("""
        for kind, context_waits in (Vector, 0), (Streamless, 2):
            x, before = kind([0, 0, 0]), tally()
            ct.Generator(7).rand_(x)
            assert tally().since(before)["context_waits"] == context_waits
            assert x.read() == ct.Generator(7).rand(3).tolist()
        """)


def test_a_result_on_the_gpu_can_be_read_and_passed_on() -> None:
    passes("""
        doubled = twice(Vector([0, 1, 2]))
        assert repr(doubled) == "<catenc.GpuArray: f32[3] on GPU 0>"
        assert doubled.__dlpack_device__() == (2, 0)
        assert np.asarray(doubled).tolist() == [0, 2, 4]
        assert np.from_dlpack(doubled, device="cpu").tolist() == [0, 2, 4]
        total = ct.jit(lambda x: x.sum())
        assert float(total(doubled)) == 6
        assert tally().context_waits == 0
        """)


def test_a_consumer_follows_the_call_that_writes_a_result() -> None:
    passes("""
        doubled, consumer = twice(Vector([1, 2, 3])), Stream()
        for stream in consumer.cuda_stream, None, -1:
            result, before = twice(doubled), tally()
            capsule = result.__dlpack__(stream=stream)
            waits = tally().since(before)
            assert (waits["context_waits"], waits["stream_waits"]) == (0, stream in (None, -1))
            address = words_of(capsule)[0]
            assert consumer.read(address) == [4, 8, 12]

            # What the consumer writes is seen, and its memory is not reused under it.
            consumer.write(address, [7, 8, 9])
            assert np.asarray(twice(result)).tolist() == [14, 16, 18]
            consumer.write(address, [1, 1, 1])
            assert np.asarray(result).tolist() == [1, 1, 1]
            consumer.write(address, [0, 0, 0])
            del capsule, result
            assert [float(np.asarray(y)[0]) for y in [twice(doubled) for _ in range(4)]] == [4] * 4
        """)


def test_an_export_copies_when_asked_and_only_then() -> None:
    passes("""
        doubled, consumer = twice(twice(Vector([1, 2, 3]))), Stream()

        def exported(**request):
            capsule = doubled.__dlpack__(max_version=(1, 0), **request)
            words = words_of(capsule, b"dltensor_versioned")
            return capsule, words[4], words[3] & 2 != 0  # the address, and DLPack's "is copied"

        kept, copy, is_copied = exported(copy=True, stream=consumer.cuda_stream)
        assert is_copied and consumer.read(copy) == [4, 8, 12]
        consumer.write(copy, [0, 0, 0])
        assert np.asarray(doubled).tolist() == [4, 8, 12]
        own = exported()[1]
        assert own != copy
        for request in {"copy": False}, {"copy": None}, {"dl_device": (2, 0), "copy": False}:
            assert exported(**request)[1:] == (own, False)
        assert exported(dl_device=(1, 0))[2]
        old = doubled.__dlpack__(copy=True, max_version=(0, 8))
        assert words_of(old)[0] != own

        for request in {"dl_device": (1, 0), "copy": False}, {"dl_device": (2, 1)}:
            with pytest.raises(BufferError):
                doubled.__dlpack__(**request)
        with pytest.raises(ValueError, match="no CUDA stream"):
            doubled.__dlpack__(stream=-2)
        """)


def test_pytorchs_tensors_are_used_on_its_current_stream_with_no_wait() -> None:
    pytest.importorskip("torch")
    passes("""
        import torch, catenc.torch

        vector = Vector([1, 2, 3])

        class OnGpu(torch.Tensor):  # PyTorch itself cannot use the simulator
            def __dlpack__(self, **request):
                return vector.__dlpack__(stream=-1)

        x, generator = torch.zeros(3).as_subclass(OnGpu), catenc.torch.Generator(7)
        torch.cuda.is_initialized = lambda: True
        torch.cuda.current_stream = lambda gpu: vector.stream
        twice(x)
        before = tally()
        doubled = twice(x)
        generator.rand_(x)
        capsule = doubled.__dlpack__(stream=vector.stream.cuda_stream)
        assert set(tally().since(before).values()) == {0}
        assert vector.stream.read(words_of(capsule)[0]) == [2, 4, 6]
        assert vector.read() == ct.Generator(7).rand(3).tolist()

        del capsule, doubled
        before = tally()
        twice(x)
        assert set(tally().since(before).values()) == {0}
        """)
