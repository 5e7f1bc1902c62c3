"""PyTorch and JAX in the same process. Each test is skipped where its framework is missing."""

from typing import Any

import numpy as np
import pytest
from support import assert_same, language

import catenc as ct

double = ct.jit(lambda x: 2 * x)


def test_fills_reach_a_permuted_f16_torch_tensor_in_place() -> None:
    torch = pytest.importorskip("torch")
    base = torch.empty(2, 8, 4, dtype=torch.float16)
    t = base.permute(1, 2, 0)
    generator = ct.Generator(7)
    first, second = language("randint(-2, 2, (8, 4, 2), f16), randn(8, 4, 2, dtype=f16)")
    assert generator.random_(t, -2, 2) is t
    assert set(base.flatten().tolist()) == {-2, -1, 0, 1}
    assert_same(t.numpy(), first)
    generator.normal_(t)
    assert_same(t.numpy(), second)


def test_bf16_goes_to_torch_and_back_without_a_copy() -> None:
    torch = pytest.importorskip("torch")
    result = double(torch.tensor([1.5, -3], dtype=torch.bfloat16))
    t = torch.from_dlpack(result)
    assert (t.dtype, t.tolist(), t.data_ptr()) == (torch.bfloat16, [3, -6], result.ctypes.data)
    assert ct.Generator(0).rand(2, dtype=torch.bfloat16).dtype == result.dtype


def test_a_parameter_is_filled_only_where_no_gradient_is_recorded() -> None:
    torch = pytest.importorskip("torch")
    weight = torch.nn.Linear(3, 2).weight
    with pytest.raises(ct.Error, match="no_grad"):
        ct.Generator(7).normal_(weight)
    with torch.no_grad():
        ct.Generator(7).normal_(weight)
    assert_same(weight.detach().numpy(), language("randn(2, 3)"))


def test_a_torch_tensor_without_plain_memory_is_refused() -> None:
    torch = pytest.importorskip("torch")
    for t in torch.ones(2, device="meta"), torch.eye(2).to_sparse():
        with pytest.raises(BufferError):
            double(t)
    with pytest.raises(TypeError, match="dense arrays of bool"):
        double(torch.ones(2).cfloat())


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_fills_keep_their_order_inside_a_full_graph(backend: str) -> None:
    torch = pytest.importorskip("torch")
    from catenc.torch import Generator

    def step(generator: Any, t: Any, std: float) -> Any:
        generator.random_(t, -2, 2)
        generator.rand_(torch.empty(5))  # unused, but it advances the counter
        first = generator.normal_(torch.empty(t.shape), std=std)
        return first - generator.normal_(torch.empty(t.shape), std=std)

    compiled = torch.compile(step, fullgraph=True, backend=backend)
    inside, plain = Generator(2**64 - 7, "philox"), ct.Generator(2**64 - 7, "philox")
    for rows, std in (3, 1.0), (3, 1.0), (5, 0.5):
        mine, theirs = (torch.empty(2, rows, 4).half().permute(1, 2, 0) for _ in range(2))
        assert torch.equal(compiled(inside, mine, std), step(plain, theirs, std))
        assert torch.equal(mine, theirs)
    assert repr(inside.snapshot()) == repr(plain)


def test_jax_arrays_are_read_but_never_written() -> None:
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        for dtype in jax.numpy.float32, jax.numpy.bfloat16:
            x = jax.numpy.arange(4, dtype=dtype)
            assert (jax.numpy.from_dlpack(double(x)) == 2 * x).all()
            assert ct.Generator(0).rand(1, dtype=dtype).dtype == x.dtype
            with pytest.raises(ct.Error, match="read-only"):
                ct.Generator(0).rand_(x)


def test_jaxs_stream_is_jaxs() -> None:
    jax = pytest.importorskip("jax")
    mine = ct.jit(lambda seed: ct.jax.uniform(ct.jax.split(ct.jax.key(seed))[1], (2, 3)))
    theirs = jax.random.uniform(jax.random.split(jax.random.key(5))[1], (2, 3))
    assert_same(mine(5), np.asarray(theirs))


def test_a_negated_view_is_read_with_its_sign() -> None:
    torch = pytest.importorskip("torch")
    negated = torch.tensor([1 + 2j]).conj().imag
    assert ct.jit(lambda x: x + 0)(negated).tolist() == [-2]
