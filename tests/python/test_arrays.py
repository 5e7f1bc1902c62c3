"""Arrays come and go without a copy."""

import gc
import pickle
import weakref
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from support import assert_same, language, python

import catenc as ct

same = ct.jit(lambda x: x)


class OnlyDLPack:
    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, **request: Any) -> Any:
        return self.array.__dlpack__(**request)


@pytest.mark.parametrize("dtype", ct.DType)
def test_every_type_comes_back_as_it_went_in(dtype: ct.DType) -> None:
    kind = ml_dtypes.bfloat16 if dtype is ct.bf16 else dtype.value
    x = np.arange(12).reshape(3, 4).astype(kind)[::-1, 1::2]
    assert_same(same(x), x)
    assert_same(same(OnlyDLPack(same(x))), x)


def test_scalars_empty_arrays_and_awkward_layouts_are_read() -> None:
    packed = np.array([(1, 2.5), (3, 4.5)], "i1, f8")["f1"]
    for x in np.array(2.5), np.ones((0, 3)), np.broadcast_to(np.arange(3.0), (2, 3)), packed:
        assert_same(same(x), x)
    assert_same(same(np.array([1.5, 2], ">f8")), np.array([1.5, 2]))


def test_a_fill_reaches_any_exporters_memory() -> None:
    for exporter in OnlyDLPack, memoryview:
        x = np.zeros(4, np.float32)
        ct.Generator(7).rand_(exporter(x))  # type: ignore[arg-type]
        assert_same(x, language("rand(4)"))


def test_a_fill_that_would_be_lost_or_forbidden_is_refused() -> None:
    frozen = np.zeros(4)
    frozen.flags.writeable = False
    overlapping = np.lib.stride_tricks.as_strided(np.zeros(4), (2, 3), (8, 8))
    generator = ct.Generator(0)
    for x in frozen, OnlyDLPack(frozen), np.zeros(4, ">f8"), overlapping:
        with pytest.raises(ct.Error, match="cannot write to the argument 'x'"):
            generator.rand_(x)
    assert generator.counter == 0
    assert not frozen.any()


def test_a_result_is_catencs_memory_and_outlives_its_program() -> None:
    result = ct.compile("arange(100000)")()
    assert result.flags.writeable
    assert not result.flags.owndata
    tail = np.from_dlpack(result)[-2:]
    assert np.shares_memory(tail, result)
    del result
    gc.collect()
    ct.compile("zeros(100000, i64)")()
    assert tail.tolist() == [99998, 99999]


def test_a_call_keeps_no_argument() -> None:
    x = np.ones(3)
    reference = weakref.ref(x)
    same(x)
    del x
    assert reference() is None


def test_bf16_results_compute_through_ml_dtypes() -> None:
    x = ct.Generator(7).uniform(100, 101, 50, ct.bf16)
    assert set(np.from_dlpack(x.astype(np.float32)).tolist()) == {100, 100.5}


def test_bf16_results_are_pairs_of_bytes_without_ml_dtypes() -> None:
    script = """
        import sys
        sys.modules["ml_dtypes"] = None
        x = ct.compile("bf16([1, -2])")()
        print(x.dtype, x.tobytes().hex(), ct.compile("f32(x)")(x))
    """
    assert python(script) == "|V2 803f00c0 [ 1. -2.]"


def test_an_exporters_own_refusal_is_passed_on() -> None:
    class Refusing:
        def __dlpack__(self, **request: Any) -> Any:
            raise BufferError("not today")

    with pytest.raises(BufferError, match="not today"):
        same(Refusing())


def test_a_pickled_bf16_result_needs_no_catenc() -> None:
    result = ct.Generator(0).rand(3, dtype=ct.bf16)
    stored = pickle.dumps(result)
    assert b"catenc" not in stored
    assert_same(pickle.loads(stored), result)
