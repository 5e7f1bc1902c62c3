"""enzyme.batch and the rest of Reactant's unoptimised text, against NumPy."""

from typing import Any

import numpy as np
import pytest
from stablehlo_modules import BACKENDS, check

import catenc as ct


def spelled(text: str) -> str:
    """With F and I for the scalar types, and V for a vector of five integers."""
    for short, full in (("F", "f64"), ("I", "i64"), ("V", "5xi64"), ("B", "i1")):
        text = text.replace(f"<{short}>", f"tensor<{full}>")
    return text


def batch(function: str, *shape: int) -> str:
    extents = f": {', '.join(map(str, shape))}" if shape else ""
    return f"enzyme.batch @{function}($) {{batch_shape = array<i64{extents}>}}"


# A broadcast's function returns its arguments too, and is named after a Julia operator.
SCALE = spelled("""
func.func private @"*_broadcast_scalar"(%k: <I> {enzymexla.memory_effects = []}, %x: <F>)
    -> (<F>, <I>) attributes {enzymexla.memory_effects = []} {
  %same = stablehlo.transpose %x, dims = [] : (<F>) -> <F>
  %wide = stablehlo.convert %k : (<I>) -> <F>
  %kept = enzyme.ignore_derivatives %wide : <F> -> <F>
  %y = stablehlo.multiply %kept, %same : <F>
  return %y, %k : <F>, <I>
}""")

# The sum of 0 to n - 1, or -1 if n is negative, where the loop would never end.
TRIANGLE = spelled("""
func.func private @triangle(%n: <I>) -> <I> {
  %zero = stablehlo.constant dense<0> : <I>
  %one = stablehlo.constant dense<1> : <I>
  %is_valid = stablehlo.compare GE, %n, %zero : (<I>, <I>) -> <B>
  %r = "stablehlo.if"(%is_valid) ({
    %w:2 = stablehlo.while(%i = %zero, %sum = %zero) : <I>, <I>
    cond { %go = stablehlo.compare DIRECTION, %i, %n : (<I>, <I>) -> <B>
           stablehlo.return %go : <B> }
    do { %j = stablehlo.add %i, %one : <I>
         %more = stablehlo.add %sum, %i : <I>
         stablehlo.return %j, %more : <I>, <I> }
    stablehlo.return %w#1 : <I>
  }, {
    %none = stablehlo.negate %one : <I>
    stablehlo.return %none : <I>
  }) : (<B>) -> <I>
  return %r : <I>
}""")

# A row sorted as Reactant's sort(x; rev=true) does, its triangle numbers, and their sum.
ROWS = TRIANGLE.replace("DIRECTION", "LT") + spelled("""
func.func private @row(%x: <V>) -> (<V>, <I>) {
  %zero = stablehlo.constant dense<0> : <I>
  %falling = "stablehlo.sort"(%x) <{dimension = 0 : i64}> ({ ^bb0(%a: <I>, %b: <I>):
    %less = stablehlo.compare LT, %a, %b : (<I>, <I>) -> <B>
    %before = stablehlo.not %less : <B>
    stablehlo.return %before : <B> }) : (<V>) -> <V>
  %y = enzyme.batch @triangle(%falling) <{batch_shape = array<i64: 5>}> : (<V>) -> <V>
  %sum = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [0]
      : (<V>, <I>) -> <I>
  return %y, %sum : <V>, <I>
}""")


def triangle(n: Any) -> Any:
    return np.where(n < 0, -1, n * (n - 1) // 2)


@pytest.mark.parametrize("shape", [(3,), (2, 1, 40), (), (1,), (0, 2)])
def test_a_broadcast_of_any_shape(shape: tuple[int, ...]) -> None:
    rng = np.random.default_rng(0)
    k, x = rng.integers(-9, 9, shape), rng.random(shape)
    check(batch('"*_broadcast_scalar"', *shape), [k, x], [np.asarray(k * x), k], SCALE)


@pytest.mark.parametrize("direction", ["LT", "NE"])
def test_each_element_takes_its_own_branch_and_number_of_steps(direction: str) -> None:
    n = np.random.default_rng(1).integers(-9, 60, (3, 50))
    function = TRIANGLE.replace("DIRECTION", direction)
    check(batch("triangle", 3, 50), [n], [triangle(n)], function, backends=(*BACKENDS, "c"))


def test_a_function_of_rows_may_sort_reduce_and_hold_another_batch() -> None:
    x = np.random.default_rng(2).integers(-3, 20, (2, 3, 5))
    wanted = triangle(-np.sort(-x))
    generic = '"enzyme.batch"($) <{batch_shape = array<i64: 2, 3>, fn = @row}>'
    check(generic, [x], [wanted, wanted.sum(-1)], ROWS)


def test_an_operand_must_begin_with_the_batch() -> None:
    x = np.zeros((2, 5), int)
    with pytest.raises(ct.Error, match="tensor<2x5xi64> does not begin with batch_shape"):
        check(batch("row", 5), [x], [x, x[0]], ROWS)


def test_map_runs_its_region_for_each_element() -> None:
    n = np.arange(-2, 10).reshape(3, 4)
    operation = spelled(""""stablehlo.map"($) ({ ^bb0(%n: <I>):
        %t = func.call @triangle(%n) : (<I>) -> <I>
        stablehlo.return %t : <I> }) {dimensions = array<i64: 0, 1>}""")
    check(operation, [n], [triangle(n)], ROWS)
