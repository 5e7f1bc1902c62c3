"""Tracing: what a Python function means, and when it is traced again."""

import copy
import gc
import pickle
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pytest
from support import assert_same, language

import catenc as ct


def traced(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return ct.jit(function)(*args, generator=ct.Generator(7), **kwargs)


@ct.jit
def noisy(x: ct.Tensor, p: ct.Tensor) -> ct.Tensor:
    """Dropout and noise."""
    return ct.dropout(x, p) + 0.1 * ct.randn(x.shape)


@pytest.mark.parametrize(
    "text",
    [
        "(x + y, x - y, x * y, x // y, x % y, x**2, x & y, x | y, x ^ y, x << 2, x >> 1)",
        "(5 + x, 5 - x, 5 * x, 5 // y, 5 % y, 2**y, 5 & x, 5 | x, 5 ^ x, 1 << y, 64 >> y)",
        "(x < y, x <= y, x > y, x >= y, x == y, x != y, 2 < x, -x, +x, ~x, abs(x), x @ y.T)",
        "(x[1], x[:, ::-2], x[..., None], x[1, 2], x[(1, 2)], x[[1, 0]], x[:, [0, 2]], x[None])",
        "(x.T, x.reshape(-1, 2), x.sum(axis=0), x.max(axis=1, keepdims=True), x.cumsum(1))",
    ],
)
def test_operators_and_methods_give_what_numpy_gives(text: str) -> None:
    x = np.array([[-7, 2, 9], [4, -1, 3]])
    y = np.array([[2, 2, 5], [1, 3, 4]])
    function = eval(f"lambda x, y: {text}")
    assert_same(traced(function, x, y), tuple(map(np.asarray, function(x, y))))


def test_a_function_draws_in_pythons_order_as_the_language_does() -> None:
    x = np.linspace(0, 1, 12, dtype=np.float32).reshape(3, 4)
    expected = language("dropout(x, p) + 0.1 * randn(x.shape)", x=x, p=0.25)
    assert_same(noisy(x, 0.25, generator=ct.Generator(7)), expected)
    assert_same(traced(lambda n: ct.randn(n) - ct.randn(n), 5), language("randn(5) - randn(5)"))


def test_new_sizes_numbers_and_spellings_of_a_call_do_not_trace_again() -> None:
    traces = []

    @ct.jit
    def scaled(x: ct.Tensor, n: ct.Tensor, scale: ct.Tensor | float = 2.0) -> ct.Tensor:
        traces.append(x.ndim)
        return ct.sum(x) * scale + ct.arange(n)

    assert scaled(np.ones(3), 2).tolist() == [6, 7]
    assert scaled(np.ones(5), np.int32(3), 0.5).tolist() == [2.5, 3.5, 4.5]
    assert scaled(scale=np.float32(3), n=1, x=np.ones(2)).tolist() == [6]
    assert traces == [1]
    assert scaled(np.ones((2, 2)), 1) == 8
    assert traces == [1, 2]


def test_flags_names_types_and_static_parameters_are_compiled_in() -> None:
    @ct.jit(static="axis")
    def total(x: ct.Tensor, axis: int, negate: bool = False, dtype: Any = None) -> ct.Tensor:
        result = x.sum(axis) if dtype is None else x.sum(axis).astype(dtype)
        return -result if negate else result

    x = np.arange(6).reshape(2, 3)
    assert_same(total(x, 0), x.sum(0))
    assert_same(total(x, 1, negate=True), -x.sum(1))
    for dtype in (ct.f16, np.float16, np.dtype("f2"), "float16", "f16"):
        assert_same(total(x, 1, dtype=dtype), x.sum(1).astype(np.float16))


def test_static_values_that_python_finds_equal_are_told_apart() -> None:
    inverse = ct.jit(lambda c: (ct.array(c), 1 / ct.f64(c)), static="c")
    assert [inverse(c)[0].dtype for c in (1, 1.0, True)] == [np.int64, np.float32, np.bool_]
    assert [inverse(c)[1] for c in (0.0, -0.0)] == [np.inf, -np.inf]


class Layer(NamedTuple):
    weight: Any
    bias: Any


def test_containers_hold_run_time_values_and_a_list_of_numbers_is_an_array() -> None:
    @ct.jit
    def apply(layers: list[Layer], *sizes: Any, **extra: Any) -> Any:
        x = ct.ones(sizes)
        for layer in layers:
            x = x * layer.weight + layer.bias
        return x + extra["shift"]["by"]

    layers = [Layer([1.0, 2.0], 1), Layer(np.array([3, 4], np.float32), 0.5)]
    assert_same(apply(layers, 1, 2, shift={"by": 10}), np.array([[16.5, 22.5]], np.float32))


def test_a_list_of_large_integers_keeps_them_exact() -> None:
    assert_same(traced(lambda x: x, [2**64 - 1, 1]), np.array([2**64 - 1, 1], np.uint64))


def test_results_keep_their_form() -> None:
    one, two = np.array([1], np.float32), np.array(2)
    assert_same(traced(lambda: (ct.ones(1),)), (one,))
    assert_same(traced(lambda: [ct.ones(1), 2]), (one, two))
    assert_same(traced(lambda: {"b": ct.ones(1), "0": 2}), {"b": one, "0": two})
    assert traced(lambda: None) is None
    assert isinstance(traced(lambda: ct.arange(2))[0], np.int64)


def test_a_write_through_a_view_reaches_the_callers_array() -> None:
    def edit(x: Any) -> None:
        kept = copy.copy(x)
        row = x[0]
        row += 10
        x[1, ::2] = kept[0, 1]
        x.T[1] *= -1

    mine, expected = np.arange(6.0).reshape(2, 3), np.arange(6.0).reshape(2, 3)
    traced(edit, mine)
    edit(expected)
    assert_same(mine, expected)


def test_a_captured_array_is_a_constant_of_its_own_type() -> None:
    table = np.array([[1, 2], [3, 4]], np.float16)
    assert_same(traced(lambda i: table * ct.take(table, i), 3), table * table[1, 1])


def test_loops_and_branches_match_the_languages() -> None:
    def walk(n: ct.Tensor, steps: ct.Tensor) -> Any:
        x, y = ct.loop(steps, lambda t, x, y: (x + t * ct.randn(n), y + 1), ct.zeros(n), 0)
        y = ct.while_loop(lambda y: y < 20, lambda y: y + ct.poisson(3), y)
        ct.check(y >= 20, "the loop ended early")
        return ct.branch(steps > 3, lambda: x + ct.rand(n), lambda: -x), y, ct.rand(2)

    text = """
        x = zeros(n); y = 0
        for t in range(steps): x, y = x + t * randn(n), y + 1
        while y < 20: y = y + poisson(3)
        x + rand(n) if steps > 3 else -x, y, rand(2)
    """
    for steps in (2, 5):
        assert_same(traced(walk, 6, steps), language(text, n=6, steps=steps))


def test_a_jitted_function_inside_another_is_inlined() -> None:
    x = np.ones(4, np.float32)
    expected = language("2 * (dropout(x, 0.5) + 0.1 * randn(4))", x=x)
    assert_same(traced(lambda x: 2 * noisy(x, 0.5), x), expected)


def test_a_method_can_be_jitted() -> None:
    class Model:
        scale = 3

        @ct.jit(static="self")
        def apply(self, x: ct.Tensor) -> ct.Tensor:
            return self.scale * x

    assert Model().apply(2) == 6


def test_out_receives_the_results_unless_it_is_the_functions_own_parameter() -> None:
    out = np.zeros((4, 3), np.float32).T
    assert traced(lambda: ct.rand(3, 4), out=out) is out
    assert_same(out, language("rand(3, 4)"))
    assert traced(lambda out: out + 1, out=2) == 3
    with pytest.raises(ct.Error, match=r"f32 with shape \(4, 3\), but"):
        traced(lambda: ct.rand(4, 3), out=out)


def test_a_jitted_function_keeps_its_help_and_pickles() -> None:
    assert (noisy.__doc__, noisy.parameters) == ("Dropout and noise.", ("x", "p"))
    assert pickle.loads(pickle.dumps(noisy)) is noisy
    assert pickle.loads(pickle.dumps(ct.jit(ct.sum, static="axis")))([[1, 2]], 1).tolist() == [3]


def test_a_function_that_refers_to_its_program_is_collected() -> None:
    def make() -> weakref.ref[ct.Program]:
        program: ct.Program = ct.jit(lambda: len(program.parameters))
        assert program() == 0
        return weakref.ref(program)

    reference = make()
    gc.collect()
    assert reference() is None
