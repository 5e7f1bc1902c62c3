"""PyTorch's gradients, and its tensors that are not what they seem. Skipped without PyTorch."""

import contextlib
import pickle
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pytest
from support import assert_same, language

import catenc as ct

torch = pytest.importorskip("torch")
checkpoint = pytest.importorskip("torch.utils.checkpoint").checkpoint
Inside = pytest.importorskip("catenc.torch").Generator

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def compiled(function: Callable[..., Any], backend: str | None) -> Any:
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True, backend=backend) if backend else function


@pytest.mark.parametrize("backend", [None, "aot_eager", "inductor"])
def test_a_fill_has_the_gradient_of_pytorchs_own(backend: str | None) -> None:
    def model(fill: Callable[[Any], Any], w: Any) -> Any:
        whole, part = w * 2, w * 3
        fill(whole)
        fill(part[1::2])
        return whole, part

    inside = Inside(7)
    mine, theirs = (torch.ones(4, requires_grad=True) for _ in range(2))
    whole, part = compiled(lambda w: model(inside.normal_, w), backend)(mine)
    (whole + part).sum().backward()
    torch.add(*model(torch.Tensor.normal_, theirs)).sum().backward()
    assert mine.grad.tolist() == theirs.grad.tolist() == [3, 0, 3, 0]
    assert_same(
        (whole.detach().numpy(), part[1::2].detach().numpy()), language("randn(4), randn(2)")
    )


def test_a_fill_clears_a_tangent_which_a_plain_generator_refuses() -> None:
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        x = forward.make_dual(torch.ones(2), torch.ones(2))
        with pytest.raises(ct.Error, match="tangent"):
            ct.Generator(7).rand_(x)
        assert forward.unpack_dual(Inside(7).rand_(x)).tangent.tolist() == [0, 0]


def test_a_parameter_is_filled_only_under_no_grad_as_in_pytorch() -> None:
    inside, weight = Inside(7), torch.zeros(3, requires_grad=True)
    for target in weight, weight[1:]:
        with pytest.raises(RuntimeError, match="leaf Variable"):
            inside.normal_(target)
    with torch.no_grad():
        inside.normal_(weight)
    assert_same(weight.detach().numpy(), language("randn(3)"))


def test_the_state_is_the_cipher_the_seed_and_the_counter() -> None:
    inside = Inside(2**64 - 2, "philox", 5)
    inside.rand_(torch.ones(8, requires_grad=True) * 2)
    assert pickle.loads(pickle.dumps(inside)).state.tolist() == [1, -2, 7]
    sequence = np.random.SeedSequence(3)
    assert Inside(sequence).snapshot().seed == ct.Generator(sequence).seed


def assign(source: Any, target: Any) -> None:
    target[...] = source


WRITES: dict[str, Callable[[Any], Any]] = {
    "fill": lambda x: ct.Generator(0).rand_(x),
    "fill of a view": lambda x: ct.Generator(0).rand_(x[1:]),
    "operation": lambda x: Inside(0).rand_(x),
    "out": lambda x: ct.jit(lambda: ct.rand(3))(out=x),
    "parameter": lambda x: ct.jit(assign)(torch.zeros(3), x),
    "text": lambda x: ct.compile("def main(a=1, b=2, y=0): y[0] = a")(y=x),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=list(WRITES))
def test_autograd_notices_a_write_to_a_tensor_that_it_saved(write: Callable[[Any], Any]) -> None:
    saved = torch.ones(3)
    loss = (torch.ones(3, requires_grad=True) * saved).sum()
    write(saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_tensor_that_is_only_read_stays_good_for_autograd() -> None:
    w, saved = torch.ones(3, requires_grad=True), torch.full((3,), 2.0)
    loss = (w * saved).sum()
    ct.jit(assign)(saved, torch.zeros(3))
    loss.backward()
    assert w.grad.tolist() == [2, 2, 2]
    with torch.inference_mode():
        assert ct.Generator(7).rand_(torch.empty(3)).tolist() == language("rand(3)").tolist()


def masked(generator: Any, x: Any) -> Any:
    return x * generator.bernoulli_(torch.empty_like(x))


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize(
    ("kind", "backend"),
    [(Inside, None), (ct.Generator, None), (Inside, "aot_eager"), (Inside, "inductor")],
)
def test_checkpointing_refuses_a_second_mask(kind: Any, backend: Any, reentrant: bool) -> None:
    generator, x = kind(11), torch.ones(64, requires_grad=True)
    y = checkpoint(compiled(lambda x: masked(generator, x), backend), x, use_reentrant=reentrant)
    with pytest.raises(ct.Error, match="draw outside the checkpointed function"):
        y.sum().backward()
    assert (generator.snapshot() if kind is Inside else generator).counter == 32


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_checkpointing_inside_a_full_graph_keeps_the_masks(backend: str, reentrant: bool) -> None:
    def layer(x: Any) -> Any:
        return masked(inside, masked(inside, x))

    def model(x: Any) -> Any:
        x = checkpoint(layer, x, use_reentrant=reentrant)
        return checkpoint(lambda x: masked(inside, x), x, use_reentrant=reentrant)

    inside, plain, step = Inside(12), ct.Generator(12), compiled(model, backend)
    inputs = [torch.ones(256, requires_grad=True) for _ in range(2)]
    for x, y in [(x, step(x)) for x in inputs]:
        y.sum().backward()
        assert x.grad.tolist() == y.tolist() == plain.bernoulli(0.5, (3, 256)).all(0).tolist()
    assert repr(inside.snapshot()) == repr(plain)


@pytest.mark.parametrize("backend", [None, "aot_eager", "inductor"])
def test_a_custom_backward_pass_may_draw(backend: str | None) -> None:
    inside, x = Inside(7), torch.ones(4, requires_grad=True)

    class Noisy(torch.autograd.Function):  # type: ignore[name-defined,misc]
        @staticmethod
        def forward(context: Any, x: Any) -> Any:
            return x.clone()

        @staticmethod
        def backward(context: Any, gradient: Any) -> Any:
            return inside.rand_(torch.empty_like(gradient))

    compiled(lambda x: Noisy.apply(x), backend)(x).sum().backward()
    assert_same(x.grad.numpy(), language("rand(4)"))
    assert inside.snapshot().counter == 2


def test_checkpointing_refuses_a_second_array_of_draws_unless_the_counter_was_put_back() -> None:
    generator, x = ct.Generator(11), torch.ones(64, requires_grad=True)

    def layer(x: Any, counter: int | None) -> Any:
        if counter is not None:
            generator.counter = counter
        return x * torch.from_dlpack(generator.bernoulli(0.5, 64))

    with pytest.raises(ct.Error, match="checkpoint"):
        checkpoint(layer, x, None, use_reentrant=False).sum().backward()
    y = checkpoint(layer, x, 100, use_reentrant=False)
    y.sum().backward()
    assert torch.equal(x.grad, y)


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("kind", [Inside, ct.Generator])
def test_checkpointing_takes_a_generator_made_inside_from_a_seed(
    kind: Any, reentrant: bool
) -> None:
    def layer(x: Any, seed: int | None) -> Any:
        generator = kind(seed)
        return masked(generator, masked(generator, x))

    x = torch.ones(64, requires_grad=True)
    y = checkpoint(
        layer, checkpoint(layer, x, 1, use_reentrant=reentrant), 2, use_reentrant=reentrant
    )
    y.sum().backward()
    assert torch.equal(x.grad, y)
    with pytest.raises(ct.Error, match="checkpoint"):
        checkpoint(layer, x, None, use_reentrant=reentrant).sum().backward()


def reseeded_default(seed: Any) -> ct.Generator:
    ct.seed(seed)
    return ct.default_generator()


@pytest.mark.parametrize("source", [np.random.default_rng, np.random.PCG64, np.random.RandomState])
@pytest.mark.parametrize("kind", [Inside, ct.Generator, reseeded_default])
def test_checkpointing_refuses_a_seed_from_a_generator_of_numpys(kind: Any, source: Any) -> None:
    rng, x = source(0), torch.ones(64, requires_grad=True)
    y = checkpoint(lambda x: masked(kind(rng), x), x, use_reentrant=False)
    with pytest.raises(ct.Error, match="checkpoint"):
        y.sum().backward()


def test_checkpointing_takes_a_generator_that_its_user_rewinds() -> None:
    inside, x = Inside(13), torch.ones(64, requires_grad=True)

    def contexts() -> Any:
        before = inside.state.clone()

        @contextlib.contextmanager
        def rewound() -> Iterator[None]:
            now, inside.state = inside.state, before.clone()
            try:
                yield
            finally:
                inside.state = now

        return contextlib.nullcontext(), rewound()

    y = x
    for _ in range(2):
        y = checkpoint(masked, inside, y, use_reentrant=False, context_fn=contexts)
    y.sum().backward()
    assert torch.equal(x.grad, y)


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_hook_may_draw_in_the_backward_pass(reentrant: bool) -> None:
    inside, x = Inside(7), torch.ones(4, requires_grad=True)
    x.register_hook(lambda gradient: inside.rand_(torch.empty_like(gradient)))
    checkpoint(
        lambda y: y * x, torch.ones(4, requires_grad=True), use_reentrant=reentrant
    ).sum().backward()
    assert_same(x.grad.numpy(), language("rand(4)"))


USES: dict[str, Callable[[Any], Any]] = {
    "fill": lambda x: ct.Generator(0).normal_(x),
    "argument": lambda x: ct.jit(ct.sum)(x),
    "out": lambda x: ct.jit(lambda: ct.rand(tuple(x.shape)))(out=x),
    "shards": lambda x: ct.jit(ct.sum).shards(2, x),
    "capture": lambda x: ct.jit(lambda: ct.sum(x))(),
}
each_use = pytest.mark.parametrize("use", USES.values(), ids=list(USES))


@each_use
@pytest.mark.parametrize("size", [0, 3999])
def test_a_tensor_whose_storage_has_shrunk_is_refused(use: Callable[[Any], Any], size: int) -> None:
    base = torch.zeros(1000)
    tensors = base, base[1:], base.view(10, 100).T[99:], torch._neg_view(base)
    base.untyped_storage().resize_(size)
    for x in tensors:
        with pytest.raises(ct.Error, match=f"needs 4000 bytes, but its storage has {size}"):
            use(x)


@each_use
def test_a_tensor_without_memory_of_its_own_is_refused(use: Callable[[Any], Any]) -> None:
    def refuse(x: Any) -> Any:
        with pytest.raises(ct.Error, match="no memory of its own"):
            use(x)
        return x.sum()

    from torch.testing._internal.two_tensor import TwoTensor

    refuse(TwoTensor(torch.zeros(4), torch.zeros(4))[1:])
    refuse(torch._efficientzerotensor(4))
    with torch._subclasses.FakeTensorMode():
        refuse(torch.zeros(4)[1:])
    torch.func.vmap(refuse)(torch.zeros(2, 4))
    torch.func.grad(lambda x: refuse(x.detach()[1:]) + x.sum())(torch.zeros(4))
    torch.func.functionalize(lambda x: refuse(x[1:]))(torch.zeros(4))


@each_use
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tensor_that_is_not_dense_is_refused(use: Callable[[Any], Any]) -> None:
    eye = torch.eye(3)
    for x in eye.to("meta")[1:], eye.to_sparse(), eye.to_sparse_csr():
        with pytest.raises(BufferError, match="dense"):
            use(x)


def test_a_distributed_tensor_is_refused_and_its_local_part_is_taken() -> None:
    from torch.distributed.tensor import DTensor, init_device_mesh
    from torch.testing._internal.distributed.fake_pg import FakeStore

    torch.distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=1)
    try:
        x = DTensor.from_local(torch.zeros(4), init_device_mesh("cpu", (1,)))[1:]
        for use in USES.values():
            with pytest.raises(ct.Error, match="to_local"):
                use(x)
        assert_same(ct.Generator(7).rand_(x.to_local()).numpy(), language("rand(3)"))
    finally:
        torch.distributed.destroy_process_group()


def test_a_captured_tensor_keeps_its_type_and_may_require_a_gradient() -> None:
    for size in 3, 300_000:
        table = torch.full((size,), 1.5, dtype=torch.bfloat16, requires_grad=True)
        result = torch.from_dlpack(ct.jit(lambda i: ct.take(table, [i]))(2))  # noqa: B023
        assert (result.dtype, result.tolist()) == (torch.bfloat16, [1.5])
