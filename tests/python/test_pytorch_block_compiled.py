"""A generator's block around torch.compile and checkpointing. Skipped without PyTorch.

Inductor takes seconds for each graph, so it gets a few large ones.
"""

import contextlib
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import pytest
from support import assert_same, language

import catenc as ct

torch = pytest.importorskip("torch")
checkpoint = pytest.importorskip("torch.utils.checkpoint").checkpoint
Block = pytest.importorskip("catenc.torch").Generator
dropout = torch.nn.functional.dropout

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(autouse=True)
def nothing_compiled() -> None:
    torch.compiler.reset()


def small_integers(batch: int, m: int, k: int) -> Any:
    return torch.empty(batch, m, k).permute(1, 2, 0).random_(-2, 2).to(torch.float16)


def test_random_fills_a_permuted_tensor_in_a_full_graph() -> None:
    compiled = torch.compile(small_integers, fullgraph=True)
    with Block(7):
        drawn = compiled(2, 3, 4), compiled(2, 3, 4)
    expected = language("randint(-2, 2, (3, 4, 2), f16), randint(-2, 2, (3, 4, 2), f16)")
    assert_same(tuple(each.numpy() for each in drawn), expected)


def test_inductor_gives_the_eager_bits() -> None:
    def draws(x: Any, generator: Any) -> list[Any]:
        torch.rand(5)  # unused, but it advances the counter
        return [
            torch.empty_like(x).normal_(),
            torch.empty_like(x).normal_(),
            torch.empty_like(x).uniform_(**{"from": 2, "to": 3}),
            x.clone()[1].uniform_(to=2),
            generator.uniform_(torch.empty(3), hi=2),
            torch.empty_like(x).bernoulli_(0.3),
            torch.empty_like(x).exponential_(),
            torch.empty(3, dtype=torch.int64).random_(),
            torch.empty(3).random_(to=5),
            torch.randn_like(x),
            torch.randint(9, (3,)),
            torch.normal(x, x),
            dropout(x, 0.3),
            dropout(x * 2, 0.3, inplace=True),
        ]

    x = torch.arange(24.0).view(2, 3, 4).permute(1, 2, 0)
    with Block(7) as eager:
        expected = draws(x, eager)
    with Block(7) as compiled:
        actual = torch.compile(draws, fullgraph=True)(x, compiled)
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)
    assert torch.equal(compiled.state, eager.state)


def test_a_function_is_compiled_once_for_outside_and_once_for_all_blocks() -> None:
    graphs = []

    def backend(graph: Any, inputs: Any) -> Any:
        graphs.append(graph)
        return graph

    compiled = torch.compile(lambda: torch.rand(4), fullgraph=True, backend=backend)
    for seed, cipher in (7, "threefry"), (8, "philox"):
        torch.manual_seed(0)
        assert torch.equal(compiled(), torch.rand(4, generator=torch.Generator().manual_seed(0)))
        with Block(seed, cipher):
            assert torch.equal(compiled(), Block(seed, cipher).rand_(torch.empty(4)))
    assert len(graphs) == 2


def test_a_block_inside_a_compiled_function_breaks_the_graph_or_says_where_it_goes() -> None:
    generator = Block(7)

    def draw() -> Any:
        with generator:
            return torch.rand(4)

    def make_and_draw() -> Any:
        with Block(7):
            return torch.rand(4)

    for function in draw, make_and_draw:
        with pytest.raises(Exception, match="put its `with` around the call"):
            torch.compile(function, fullgraph=True, backend="eager")()
        assert_same(torch.compile(function, backend="eager")().numpy(), language("rand(4)"))


@pytest.mark.parametrize("traces_backward", [False, True])
def test_a_compiled_training_step_is_the_eager_one(traces_backward: bool) -> None:
    def train(wrap: Callable[[Any], Any]) -> Any:
        with Block(7):
            model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Dropout())
            optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
            step = wrap(lambda: model(torch.randn(3, 4)).square().mean().backward())
            for _ in range(2):
                optimizer.zero_grad()
                step()
                optimizer.step()
        return model.state_dict()

    with torch._dynamo.config.patch(trace_autograd_ops=traces_backward):
        actual = train(torch.compile(fullgraph=traces_backward, backend="aot_eager"))
    torch.testing.assert_close(actual, train(lambda step: step))


def layer(x: Any) -> Any:
    """Linear in x, so at x = 1 its gradient is its value."""
    return dropout(dropout(x, 0.5) * torch.rand_like(x), 0.75)


def check_gradients(model: Callable[[Any], Any], layers: int) -> None:
    """With the forward and the backward pass each in a block, in another, or in none."""
    with Block(7) as plain:
        expected = torch.ones(256)
        for _ in range(layers):
            expected = layer(expected)
    for where in "same", "other", "none":
        x, generator = torch.ones(256, requires_grad=True), Block(7)
        with generator:
            y = model(x)
        with {"same": generator, "other": Block(8), "none": contextlib.nullcontext()}[where]:
            y.sum().backward()
        assert torch.equal(y, expected) and torch.equal(x.grad, expected)
        assert torch.equal(generator.state, plain.state)
    x = torch.ones(256, requires_grad=True)
    y = model(x)
    with Block(8) as unused:
        y.sum().backward()
    assert torch.equal(x.grad, y) and unused.snapshot().counter == 0


@pytest.mark.filterwarnings("ignore:None of the inputs")
@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("compiled", ["nothing", "the layer", "the model"])
def test_checkpointing_repeats_the_draws(compiled: str, reentrant: bool) -> None:
    compile_ = torch.compile(fullgraph=True, backend="aot_eager")
    inner = compile_(layer) if compiled == "the layer" else layer

    def pair(x: Any) -> Any:
        return inner(checkpoint(inner, x, use_reentrant=reentrant))

    def model(x: Any) -> Any:
        return checkpoint(pair, x, use_reentrant=reentrant)

    check_gradients(compile_(model) if compiled == "the model" else model, layers=2)


@pytest.mark.filterwarnings("ignore:None of the inputs")
@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("around", ["none", "same", "other"])
def test_checkpointing_repeats_a_block_inside_the_function(around: str, reentrant: bool) -> None:
    def run(call: Callable[..., Any]) -> Any:
        own, x = Block(7), torch.ones(4096, requires_grad=True)

        def inner(x: Any) -> Any:
            with own:
                x = dropout(x)
            with Block(9):
                return dropout(x)

        with {"none": contextlib.nullcontext(), "same": own, "other": Block(8)}[around]:
            torch.manual_seed(0)
            y = call(lambda x: inner(dropout(call(inner, inner(x)))), call(inner, x))
        y.sum().backward()
        return y, x.grad, own.state

    actual = run(lambda function, x: checkpoint(function, x, use_reentrant=reentrant))
    torch.testing.assert_close(actual, run(lambda function, x: function(x)), rtol=0, atol=0)


def test_a_backward_pass_refuses_to_rewind_a_block_by_a_copied_state() -> None:
    x = torch.ones(2, requires_grad=True)
    with Block(7):
        copied = torch.get_rng_state().clone()
    x.register_hook(lambda _: torch.set_rng_state(copied))
    with pytest.raises(ct.Error, match="the tensor itself"):
        x.sum().backward()


def test_checkpointing_repeats_the_draws_under_inductor() -> None:
    model = torch.compile(lambda x: checkpoint(layer, x, use_reentrant=False), fullgraph=True)
    check_gradients(model, layers=1)


def test_a_checkpoint_from_before_the_first_block_stays_pytorchs(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    x = torch.ones(256, requires_grad=True)
    with Block(7):
        pass
    with monkeypatch.context() as patch:
        patch.setattr(torch, "get_rng_state", torch.default_generator.get_state)
        y = checkpoint(layer, x, use_reentrant=False)
    with Block(7):
        y.sum().backward()
    assert torch.equal(x.grad, y)


def test_the_first_block_of_a_process_may_be_inside_a_checkpoint() -> None:
    script = """
import catenc, torch, torch.utils.checkpoint
generator, x = catenc.torch.Generator(7), torch.ones(256, requires_grad=True)
def layer(x):
    with generator:
        return torch.nn.functional.dropout(x)
y = torch.utils.checkpoint.checkpoint(layer, x, use_reentrant=False)
y.sum().backward()
assert torch.equal(x.grad, y)
"""
    subprocess.run([sys.executable, "-B", "-c", script], check=True)
