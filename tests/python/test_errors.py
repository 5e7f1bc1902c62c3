"""A mistake gets an error that says what to do, and changes nothing."""

import math
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import catenc as ct

MATRIX = np.ones((2, 3))
Case = tuple[Callable[..., Any], type[Exception], str]

IN_A_TRACE: list[Case] = [
    (lambda x, n: x if n > 0 else -x, TypeError, "branch"),
    (lambda x, n: [x for _ in range(n)], TypeError, "catenc.loop"),
    (lambda x, n: len(x), TypeError, r"x.shape\[0\]"),
    (lambda x, n: math.sqrt(n), TypeError, "catenc.sqrt"),
    (lambda x, n: np.asarray(x), TypeError, "NumPy cannot"),
    (lambda x, n: np.fft.fft(x), TypeError, "does not have"),
    (lambda x, n: x + None, ct.Error, "but it is None"),
    (lambda x, n: x.max(0), TypeError, "maximum"),
    (lambda x, n: x.sum(dim=0), TypeError, "no parameter 'dim'"),
    (lambda x, n: x.sum(n), ct.Error, "constant"),
    (lambda x, n: x.astype("complex64"), TypeError, "complex64"),
    (lambda x, n: x + 2**64, ct.Error, r"2\*\*64"),
    (lambda x, n: (x, (x, x)), TypeError, "flat tuple"),
    (lambda x, n: {1: x}, TypeError, "strings"),
    (lambda x, n: "f32", ct.Error, "must be a number or a tensor"),
    (lambda x, n: ct.loop(n, lambda t, a: (a, a), x), ct.Error, "2"),
    (lambda x, n: ct.loop(n, lambda t, a: 1 // 0, x), ZeroDivisionError, "zero"),
    (lambda x, n: ct.Generator(1).rand(3), ct.Error, r"write catenc.rand\("),
    (lambda x, n: ct.compile("rand(3)")(), ct.Error, "inside a jit"),
    (lambda x, n: ct.check(n > 5, "n is too small"), ct.Error, "n is too small"),
]

same: ct.Program = ct.jit(lambda x: x)
text = ct.compile("def main(n, scale=1): return scale * rand(n)")
unchecked: Any = ct

IN_A_CALL: list[Case] = [
    (lambda: ct.randn(3), ct.Error, r"default_generator\(\).randn"),
    (lambda: same(), TypeError, "missing"),
    (lambda: same(1, y=2), TypeError, "'y'"),
    (lambda: same(object()), TypeError, "static"),
    (lambda: same(1j), TypeError, "complex"),
    (lambda: same(np.ones(2, complex)), TypeError, "complex128"),
    (lambda: same(np.array(["a"])), TypeError, "<U1"),
    (lambda: same(np.ma.array([1.0], mask=[True])), TypeError, "mask"),
    (lambda: same([[1], [2, 3]]), ct.Error, "one length"),
    (lambda: same([2**63, -1]), ct.Error, "no integer type"),
    (lambda: same(-(2**63) - 1), ct.Error, "between"),
    (lambda: same(1, generator=np.random.default_rng()), TypeError, "catenc.Generator"),
    (lambda: same(1, out=0), TypeError, "an array"),
    (lambda: text(1, 2, 3), TypeError, "at most 2"),
    (lambda: text(1, n=2), TypeError, "two values for 'n'"),
    (lambda: text(1, sigma=2), TypeError, "no parameter 'sigma'"),
    (lambda: text("3"), TypeError, "str"),
    (lambda: text(10**15), ct.Error, "memory"),
    (lambda: ct.jit(lambda x: x, static="y"), TypeError, "'y'"),
    (lambda: ct.jit(lambda x: x, static="x")([1]), TypeError, "hashable"),
    (lambda: ct.compile("1", threads=-1), ct.Error, "threads"),
    (lambda: unchecked.compile("1", thread=1), TypeError, "unknown option"),
    (lambda: unchecked.compile("1", threads="2"), TypeError, "takes int"),
    (lambda: unchecked.compile("1", backend="gpu"), ct.Error, "llvm"),
    (lambda: unchecked.compile(same), TypeError, "jit"),
    (lambda: ct.compile(b"\xff"), ct.Error, "UTF-8"),
    (lambda: ct.compile_file("/no/such.ctn"), ct.Error, "such.ctn"),
    (lambda: ct.Generator(-1), ct.Error, "seed"),
    (lambda: unchecked.Generator(0.5), TypeError, "float"),
    (lambda: unchecked.Generator(0, "aes"), ct.Error, "philox"),
    (lambda: ct.Generator(0).normal_([0.0, 0.0]), ct.Error, "read-only"),
]


@pytest.mark.parametrize(("function", "kind", "words"), IN_A_TRACE)
def test_a_mistake_in_a_function_is_named_and_draws_nothing(
    function: Callable[..., Any], kind: type[Exception], words: str
) -> None:
    generator = ct.Generator(0)
    program = ct.jit(lambda x, n: function(x + ct.rand(x.shape), n))
    with pytest.raises(kind, match=words):
        program(MATRIX, 2, generator=generator)
    assert generator.counter == 0
    assert same(1) == 1


@pytest.mark.parametrize(("call", "kind", "words"), IN_A_CALL)
def test_a_mistake_in_a_call_is_named(
    call: Callable[..., Any], kind: type[Exception], words: str
) -> None:
    with pytest.raises(kind, match=words):
        call()


def test_a_failure_at_run_time_points_at_the_functions_line() -> None:
    def pick(x: ct.Tensor, i: ct.Tensor) -> ct.Tensor:
        return 2 * x[i]

    with pytest.raises(ct.Error) as caught:
        ct.jit(pick)(MATRIX, 5)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column) == (pick.__code__.co_firstlineno + 1, 20)
    assert str(error).startswith(f"{__file__}:{error.line}:20: error: index 5")
    assert str(error).endswith("\n        return 2 * x[i]\n                   ^")


def test_a_samplers_failure_does_not_point_at_the_line_that_compiled_it() -> None:
    ct.Generator(0).exponential(1.5, 3)
    with pytest.raises(ct.Error, match=r"^exponential.*-1\.5") as caught:
        ct.Generator(0).exponential(-1.5, 3)
    assert caught.value.line == 0


def test_a_tensor_that_outlives_its_trace_is_refused() -> None:
    kept: list[ct.Tensor] = []
    ct.jit(kept.append)(MATRIX)
    assert "ended" in repr(kept[0])
    uses: list[Callable[[], Any]] = [
        lambda: kept[0] + 1,
        lambda: same(kept[0]),
        ct.jit(lambda: kept[0] + 1),
    ]
    for use in uses:
        with pytest.raises(ct.Error, match="trace"):
            use()
