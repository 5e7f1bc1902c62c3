"""A loop of Python's is written out in the trace, which is worth a remark if it is long."""

import warnings
from collections.abc import Callable
from typing import Any

import pytest

import catenc as ct


def remarks_of(function: Callable[..., Any]) -> list[str]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        program = ct.jit(function, backend="interp")
        program(3)
        program(4)
    return [str(warning.message) for warning in caught]


def unrolled(steps: int, s: Any) -> Any:
    for _ in range(steps):
        s = s * ct.exp(0.01 * s)
        s = s - 1
    return s


def test_hundreds_of_like_steps_get_one_remark_that_names_the_line_and_the_loop_to_use() -> None:
    (remark,) = remarks_of(lambda n: unrolled(252, ct.randn(n)))
    assert f"test_unrolling.py:{unrolled.__code__.co_firstlineno + 2}:" in remark
    assert "252 times" in remark and "catenc.script" in remark and "catenc.loop(" in remark


def test_a_few_dozen_steps_get_none() -> None:
    assert remarks_of(lambda n: unrolled(50, ct.randn(n))) == []


def test_the_traces_of_a_compiled_loops_body_do_not_add_up() -> None:
    def nested(steps: int) -> Callable[[Any], Any]:
        return lambda n: ct.loop(n, lambda t, s: unrolled(steps, s + ct.randn(n)), 0.0)

    assert remarks_of(nested(150)) == []
    assert len(remarks_of(nested(250))) == 1


def test_a_python_loop_of_branches_counts_as_unrolled() -> None:
    def branches(n: Any) -> Any:
        s = ct.rand(n)
        for _ in range(300):
            s = ct.branch(n > 3, s.copy, s.abs)
        return s

    assert len(remarks_of(branches)) == 1


def test_a_script_whose_loop_over_a_list_is_long_is_told_to_loop_over_an_array() -> None:
    def search(rng: Any, n: int) -> Any:
        total = 0
        for low in [1, 2, 3, 4, 5, 6, 7, 8]:
            for high in [10, 20, 30, 40, 50, 60, 70, 80]:
                total += rng.poisson(low + high, n).sum()
        return total

    with pytest.warns(RuntimeWarning, match=r"8 steps is compiled by itself.*np\.array"):
        ct.script(search, backend="interp")(ct.Generator(0), 1)
