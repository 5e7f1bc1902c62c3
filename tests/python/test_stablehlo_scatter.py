"""scatter and select_and_scatter, against loops that follow the specification."""

from typing import Any

import numpy as np
import pytest
from stablehlo_modules import BACKENDS, check, type_of

WRAPPING = """
    %w = stablehlo.while(%v = %s) : T
    cond { %go = stablehlo.compare GT, %v, %three : (T, T) -> tensor<i1>
           stablehlo.return %go : tensor<i1> }
    do { %h = stablehlo.subtract %v, %three : T
         stablehlo.return %h : T }"""


def wrapped(x: Any) -> Any:
    while x > 3:
        x -= 3
    return x


# Lines that make %c of the old element %a and the update %b, and the same in Python.
REGIONS: dict[str, tuple[str, Any]] = {
    "set": ("%c = stablehlo.convert %b : T", lambda a, b: b),
    "constant": ("%c = stablehlo.convert %three : T", lambda a, b: 3),
    "keep": ("%c = stablehlo.convert %a : T", lambda a, b: a),
    "add": ("%c = stablehlo.add %b, %a : T", lambda a, b: a + b),
    "subtract": ("%c = stablehlo.subtract %a, %b : T", lambda a, b: a - b),
    "multiply": ("%c = stablehlo.multiply %a, %b : T", lambda a, b: a * b),
    "minimum": ("%c = stablehlo.minimum %a, %b : T", min),
    "scaled maximum": (
        "%s = stablehlo.multiply %b, %three : T\n%c = stablehlo.maximum %s, %a : T",
        lambda a, b: max(a, 3 * b),
    ),
    "reflect": ("%c = stablehlo.subtract %b, %a : T", lambda a, b: b - a),
    "loop": (
        f"%s = stablehlo.add %a, %b : T{WRAPPING}\n%c = stablehlo.negate %w : T",
        lambda a, b: -wrapped(a + b),
    ),
}


def region(
    lines: str, scalar: str, arguments: str = "%a: T, %b: T", returned: str = "%c : T"
) -> str:
    three = "3.0" if "f" in scalar else "3"
    constant = f"%three = stablehlo.constant dense<{three}> : T" if "%three" in lines else ""
    text = f"{{ ^bb0({arguments}):\n{constant}\n{lines}\nstablehlo.return {returned} }}"
    return text.replace("GT", "G_").replace("T", scalar).replace("G_", "GT")


def scatter(
    body: str,
    numbers: str = "inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]",
    vector: int = 1,
) -> str:
    numbers = f"#stablehlo.scatter<{numbers}, index_vector_dim = {vector}>"
    return f'"stablehlo.scatter"($) <{{scatter_dimension_numbers = {numbers}}}> ({body})'


@pytest.mark.parametrize("seed", range(30))
def test_any_region_and_any_dimension_numbers(seed: int) -> None:
    rng = np.random.default_rng(seed)
    lines, combine = list(REGIONS.values())[seed % len(REGIONS)]
    dtype = (np.float32, np.int32, np.float64)[seed % 3]
    x = rng.integers(-4, 5, rng.integers(1, 5, rng.integers(1, 4))).astype(dtype)
    roles = rng.choice(["window", "inserted", "batch"], x.ndim, p=[0.4, 0.4, 0.2])
    spanned, inserted, batching = (
        np.flatnonzero(roles == role).tolist() for role in ("window", "inserted", "batch")
    )
    started = [int(k) for k in rng.permutation(spanned + inserted) if rng.random() < 0.8]
    sizes = [rng.integers(1, x.shape[k] + 1) if k in spanned else 1 for k in range(x.ndim)]

    # The indices list the windows along one axis more than the batch has.
    listing = [x.shape[k] for k in batching] + [int(rng.integers(1, 9))]
    limits = [x.shape[k] - sizes[k] + 2 for k in started]
    starts = rng.integers(-1, np.array(limits, int), (*listing, len(started)))
    vector = int(rng.integers(len(listing) + 1))
    rank = len(listing) + len(spanned)
    window = sorted(rng.choice(rank, len(spanned), replace=False).tolist())
    extents = iter(listing), (sizes[k] for k in spanned)
    shape = [next(extents[k in window]) for k in range(rank)]
    updates = rng.integers(-2, 4, shape).astype(dtype)

    wanted = x.copy()
    for index in np.ndindex(updates.shape):
        which = [index[k] for k in range(rank) if k not in window]
        place = np.zeros(x.ndim, int)
        place[started] = starts[tuple(which)]
        if np.any(place < 0) or np.any(place + sizes > x.shape):
            continue
        place[batching] = which[:-1]
        place[spanned] += np.array([index[k] for k in window], int)
        wanted[tuple(place)] = combine(wanted[tuple(place)], updates[index])

    numbers = (
        f"update_window_dims = {window}, inserted_window_dims = {inserted}, "
        f"input_batching_dims = {batching}, scatter_dims_to_operand_dims = {started}, "
        f"scatter_indices_batching_dims = {[k + (k >= vector) for k in range(len(batching))]}"
    )
    check(
        scatter(region(lines, type_of(dtype(0))), numbers, vector),
        [x, np.moveaxis(starts, -1, vector).copy(), updates],
        [wanted],
    )


def test_several_inputs_keep_the_best_value_with_its_index() -> None:
    rng = np.random.default_rng(0)
    places, scores = rng.integers(0, 40, 5000), rng.random(5000).astype(np.float32)
    best = np.array([np.argmax(np.where(places == k, scores, -1)) for k in range(40)], np.int32)
    body = region(
        """%more = stablehlo.compare GT, %b, %a : (T, T) -> tensor<i1>
           %c = stablehlo.maximum %a, %b : T
           %k = stablehlo.select %more, %j, %i : tensor<i1>, tensor<i32>""",
        "tensor<f32>",
        "%a: T, %i: tensor<i32>, %b: T, %j: tensor<i32>",
        "%c, %k : T, tensor<i32>",
    )
    starts = [np.zeros(40, np.float32), np.full(40, -1, np.int32)]
    arguments = [*starts, places, scores, np.arange(5000, dtype=np.int32)]
    check(scatter(body), arguments, [scores[best], best], backends=(*BACKENDS, "c"))


@pytest.mark.parametrize(
    ("name", "ufunc"), [("or", np.logical_or), ("and", np.logical_and), ("xor", np.logical_xor)]
)
def test_regions_on_bools(name: str, ufunc: Any) -> None:
    rng = np.random.default_rng(1)
    x, places, updates = rng.random(20) < 0.5, rng.integers(0, 20, 30), rng.random(30) < 0.5
    wanted = x.copy()
    ufunc.at(wanted, places, updates)
    body = region(f"%c = stablehlo.{name} %a, %b : T", "tensor<i1>")
    check(scatter(body), [x, places, updates], [wanted])


def test_a_region_may_be_wider_than_its_input() -> None:
    body = region("%c = stablehlo.add %a, %b : T", "tensor<i32>")
    arguments = [np.array([100, 1], np.int8), np.array([0, 0]), np.array([100, 100], np.int8)]
    check(scatter(body), arguments, [np.array([300, 1], np.int32)])


def test_select_and_scatter_takes_the_first_greatest_and_never_the_padding() -> None:
    rng = np.random.default_rng(2)
    x, source = rng.integers(-5, 0, (5, 6), np.int32), rng.integers(1, 9, (3, 6), np.int32)
    padded = np.pad(x, ((1, 1), (1, 0)), constant_values=-9)
    wanted = np.full(padded.shape, 7, np.int32)
    for i, j in np.ndindex(source.shape):
        row, column = divmod(np.argmax(padded[2 * i : 2 * i + 3, j : j + 2]), 2)
        wanted[2 * i + row, j + column] += source[i, j]
    choose = "%c = stablehlo.compare GE, %a, %b : (T, T) -> tensor<i1>"
    operation = f""""stablehlo.select_and_scatter"($) <{{
        padding = dense<[[1, 1], [1, 0]]> : tensor<2x2xi64>,
        window_dimensions = array<i64: 3, 2>, window_strides = array<i64: 2, 1>}}>
        ({region(choose, "tensor<i32>", returned="%c : tensor<i1>")},
         {region(REGIONS["add"][0], "tensor<i32>")})"""
    check(operation, [x, source, np.int32(7)], [wanted[1:-1, 1:]])
