"""PyTorch's own draws inside `with catenc.torch.Generator(...)`. Skipped without PyTorch."""

import contextlib
import itertools
import pickle
import re
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from support import assert_same, language

import catenc as ct

torch = pytest.importorskip("torch")
Block = pytest.importorskip("catenc.torch").Generator
nn, functional = torch.nn, torch.nn.functional


def permuted(dtype: Any = torch.float32) -> Any:
    return torch.ones(2, 3, 4, dtype=dtype).permute(1, 2, 0)


def sliced() -> Any:
    return torch.ones(3, 4, 4)[:, :, ::2]


def same(actual: Any, expected: Any) -> bool:
    return actual.dtype == expected.dtype and bool(torch.equal(actual, expected))


S = (3, 4, 2)
CHANCES = torch.tensor([0.25, 0.75])
BOUND = 3**0.5 * (nn.init.calculate_gain("leaky_relu", 5**0.5) / 2)  # Kaiming's, for 4 inputs
# PyTorch's spelling, and the same draw in the language.
DRAWS = {
    "permuted().uniform_()": "rand(S)",
    "sliced().uniform_(-1, to=3)": "uniform(-1, 3, S)",
    "permuted(torch.float64).normal_(std=2)": "normal(0, 2, S, f64)",
    "permuted(torch.bfloat16).normal_()": "randn(S, dtype=bf16)",
    "permuted(torch.float16).random_(-2, 2)": "randint(-2, 2, S, f16)",
    "permuted(torch.float16).random_()": "randint(0, 2049, S, f16)",
    "permuted(torch.uint8).random_(200, None)": "randint(200, 256, S, u8)",
    "permuted(torch.int64).random_()": "randint(0, 2**63 - 1, S, i64)",
    "permuted(torch.bool).bernoulli_()": "bernoulli(0.5, S)",
    "permuted().bernoulli_(CHANCES)": "f32(bernoulli(f32([0.25, 0.75]), S))",
    "(x := CHANCES.repeat(9)).bernoulli_(x)": "f32(bernoulli(f32([0.25, 0.75] * 9)))",
    "permuted().exponential_(4)": "exponential(0.25, S)",
    "torch.rand(S, requires_grad=True)": "rand(S)",
    "torch.rand(())": "rand(1)[0]",
    "torch.randn(*S, out=torch.empty(0))": "randn(S)",
    "torch.view_as_real(torch.rand(3, 4, dtype=torch.cfloat))": "rand(S)",
    "torch.view_as_real(torch.randn(3, 4, dtype=torch.cfloat))": "normal(0, 0.5**0.5, S)",
    "torch.randint(9, S)": "randint(0, 9, S, i64)",
    "torch.rand_like(permuted(), memory_format=torch.contiguous_format)": "rand(S)",
    "torch.randn_like(permuted(), dtype=torch.float16)": "randn(S, dtype=f16)",
    "torch.randint_like(permuted(torch.int32), -5, 5)": "randint(-5, 5, S, i32)",
    "torch.normal(1, 2, S)": "normal(1, 2, S)",
    "torch.normal(CHANCES, permuted())": "normal(f32([0.25, 0.75]), 1, S)",
    "torch.normal(permuted(), 2, out=torch.empty(S))": "normal(1, 2, S)",
    "torch.bernoulli(permuted() / 4, out=torch.empty(0))": "f32(bernoulli(0.25, S))",
    "torch.distributions.Normal(0, 1).sample(S)": "randn(S)",
    "nn.init.normal_(nn.Parameter(permuted()), std=0.5)": "normal(0, 0.5, S)",
    "nn.Linear(4, 3).weight": f"uniform(-{BOUND}, {BOUND}, (3, 4))",
    "nn.Dropout(0.75)(permuted())": "dropout(ones(S), 0.75)",
    "functional.dropout(sliced(), inplace=True)": "dropout(ones(S), 0.5)",
    "torch.dropout(permuted(torch.float64), 0.3, True)": "dropout(ones(S, f64), 0.3)",
    "functional.dropout(permuted(torch.bfloat16), 0.1)": "dropout(ones(S, bf16), 0.1)",
}


@pytest.mark.parametrize("draw", DRAWS)
def test_a_draw_has_catencs_bits_and_pytorchs_form(draw: str) -> None:
    theirs, before = eval(draw), torch.get_rng_state()
    with Block(7):
        mine = eval(draw)
    assert same(mine, torch.from_dlpack(language(DRAWS[draw].replace("S", str(S)))))
    assert (mine.stride(), mine.requires_grad) == (theirs.stride(), theirs.requires_grad)
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("order", [*itertools.permutations(range(3))][1:])
def test_the_order_of_a_tensors_axes_changes_no_draw(order: tuple[int, ...]) -> None:
    def draws(x: Any) -> list[Any]:
        with Block(7):
            dropped = functional.dropout(x.requires_grad_())
            (gradient,) = torch.autograd.grad(dropped, x, x.contiguous())
            x = x.detach()
            row = torch.linspace(0, 1, x.shape[-1])
            return [dropped, gradient, torch.empty_like(x).bernoulli_(row), x.random_(-2, 2)]

    for step in 1, 2:
        x = torch.arange(120.0).view(3, 4, 10)[:, :, ::step].permute(order)[:, None]
        expected = draws(x.contiguous())
        torch.testing.assert_close(draws(x), expected, rtol=0, atol=0)


# At the second counter, the lower words of the first draw carry into its value.
@pytest.mark.parametrize("counter", [0, 9_385_815_826])
@pytest.mark.parametrize("span", [1, 10, 4_000_000_007, 2**32])
@pytest.mark.parametrize("dtype", [torch.int64, torch.float64])
def test_many_integers_have_the_bits_of_all_their_words(
    dtype: Any, counter: int, span: int
) -> None:
    plain = ct.Generator(7, counter=counter)
    with Block(7, counter=counter) as generator:
        drawn = torch.empty(100, 200, dtype=dtype).T.random_(-5, span - 5)
    assert_same(drawn.numpy(), plain.randint(-5, span - 5, (200, 100), dtype))
    assert generator.snapshot().counter == plain.counter


@pytest.mark.parametrize(
    "mistake",
    [
        "torch.ones(2).uniform_(3, 1)",
        "torch.ones(2).half().uniform_(0, 1e6)",
        "torch.ones(2).normal_(0, -1)",
        "torch.ones(2).long().normal_()",
        "torch.ones(2).random_(2, 2)",
        "torch.ones(2).byte().random_(0, 300)",
        "torch.ones(2).cfloat().random_(3)",
        "torch.ones(2).bernoulli_(1.5)",
        "torch.ones(2).bernoulli_(torch.ones(3))",
        "torch.ones(2).bernoulli_(torch.ones(2).long())",
        "torch.bernoulli(torch.tensor([0.5, float('nan')]))",
        "torch.ones(2).exponential_(0)",
        "torch.ones(0).exponential_(-1)",
        "torch.normal(torch.ones(2), -torch.ones(2))",
        "torch.normal(torch.ones(2), torch.ones(3))",
        "torch.ones(1).expand(3).uniform_()",
        "torch.ones(2, requires_grad=True).normal_()",
        "torch.dropout(torch.ones(2), 2, True)",
    ],
)
def test_a_mistake_gets_pytorchs_error_and_draws_nothing(mistake: str) -> None:
    with pytest.raises(RuntimeError) as theirs:
        eval(mistake)
    with (
        Block(7) as generator,
        pytest.raises(type(theirs.value), match=re.escape(str(theirs.value))),
    ):
        eval(mistake)
    assert generator.snapshot().counter == 0


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_only_pytorch_can_draw_is_seeded_by_the_block() -> None:
    def draw(seed: int) -> Any:
        with Block(seed):
            assert torch.ones(2).normal_(float("inf")).isinf().all()
            return torch.empty(50).random_(0, 2**30)  # more than f32 holds exactly

    assert same(draw(1), draw(1)) and not same(draw(1), draw(2))


def test_other_draws_stay_pytorchs() -> None:
    def others() -> Any:
        own = torch.Generator().manual_seed(3)
        assert torch.rand(3, device="meta").is_meta and torch.randn(0, 2).shape == (0, 2)
        assert same(functional.dropout(CHANCES, training=False), CHANCES)
        assert functional.dropout(CHANCES, 1).tolist() == [0, 0]
        return torch.cat([torch.randn(4, generator=own), torch.randperm(9)])

    torch.manual_seed(0)
    expected = others()
    torch.manual_seed(0)
    with Block(7) as generator:
        assert same(others(), expected)
    assert generator.snapshot().counter == 0
    torch.manual_seed(0)
    assert same(torch.randn(20), torch.randn(20, generator=torch.Generator().manual_seed(0)))


def test_blocks_nest_resume_and_end_with_an_exception() -> None:
    with Block(7) as outer:
        first = torch.rand(4)
        with contextlib.suppress(KeyError), Block(8):
            inner = torch.rand(4)
            raise KeyError
        second, third = torch.rand(4), outer.rand_(torch.empty(4))
    torch.rand(4)
    with pickle.loads(pickle.dumps(outer)):
        fourth = torch.rand(4)
    assert_same(torch.cat([first, second, third, fourth]).numpy(), language("rand(16)"))
    assert_same(inner.numpy(), language("rand(4)", seed=8))
    assert not torch.overrides.has_torch_function((first,))
    assert not torch._inductor.config.fallback_random


def test_a_block_is_its_threads_and_threads_may_share_a_generator() -> None:
    shared, start = Block(7), threading.Barrier(2)

    def work(_: int) -> Any:
        with shared:
            start.wait()
            return torch.cat([torch.rand(100) for _ in range(100)])

    with Block(1) as unused, ThreadPoolExecutor(2) as pool:
        pool.submit(torch.rand, 4).result()
        draws = torch.cat(list(pool.map(work, range(2))))
    assert unused.snapshot().counter == 0
    assert sorted(draws.tolist()) == sorted(ct.Generator(7).rand(20_000).tolist())


class Noise(torch.utils.data.Dataset):  # type: ignore[name-defined,misc]
    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: int) -> Any:
        return torch.rand((), dtype=torch.float64)


@pytest.mark.filterwarnings("ignore")
def test_a_loaders_workers_differ_from_each_other_and_follow_the_seed() -> None:
    def epochs() -> list[float]:
        loader = torch.utils.data.DataLoader(Noise(), num_workers=2)
        with Block(7):
            return [each.item() for _ in range(2) for each in loader]

    first = epochs()
    assert len(set(first)) == 4 and epochs() == first


def test_fork_rng_puts_the_generator_back() -> None:
    with Block(7):
        with torch.random.fork_rng(devices=[]):
            first = torch.rand(4)
        assert same(torch.rand(4), first)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("inplace", [False, True])
def test_dropout_has_its_derivatives(inplace: bool) -> None:
    def layer(x: Any) -> Any:
        with Block(7):
            return functional.dropout(x**2, 0.3, inplace=inplace) ** 2

    x = torch.linspace(1, 2, 12, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(layer, x, check_forward_ad=True)
    with Block(1):  # in which the backward pass is catenc's too
        assert torch.autograd.gradcheck(layer, x) and torch.autograd.gradgradcheck(layer, x)


def test_dropout_keeps_a_nan_and_its_bits_in_every_mode() -> None:
    modes: list[Callable[[], Any]] = [
        torch.no_grad,
        torch.inference_mode,
        lambda: torch.device("cpu"),
    ]
    for mode in modes:
        with Block(7), mode():
            assert_same(nn.Dropout()(torch.ones(9)).numpy(), language("dropout(ones(9), 0.5)"))
            assert nn.Dropout()(torch.full((9,), torch.nan)).isnan().all()


def test_a_transformers_step_depends_on_the_blocks_seed_alone() -> None:
    def gradient(seed: int) -> Any:
        with Block(seed):
            model = nn.TransformerEncoderLayer(8, 2, 8, dropout=0.3)
            model(torch.randn(5, 2, 8)).pow(3).sum().backward()
        return model.self_attn.in_proj_weight.grad

    assert same(gradient(1), gradient(1)) and not same(gradient(1), gradient(2))
