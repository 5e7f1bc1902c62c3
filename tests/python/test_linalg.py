"""The accuracy and the failures of the linear algebra that docs/linalg.md describes."""

import re
from fractions import Fraction
from typing import Any

import numpy as np
import pytest
import scipy.linalg
from support import SOURCE, assert_same

import catenc as ct

EPSILON = np.finfo(np.float64).eps
LSTSQ = ct.compile("lstsq(a, b)")
SOLVE = ct.compile("solve(a, b)")
INV = ct.compile("inv(a)")
CHOLESKY = ct.compile("cholesky(a)")


def exact_fit(a: Any, b: Any) -> Any:
    """The normal equations in rational numbers."""
    columns = [[int(float(x) * 2**200) for x in column] for column in (*a.T, b)]
    rows = [
        [Fraction(sum(p * q for p, q in zip(left, right, strict=True))) for right in columns]
        for left in columns[:-1]
    ]
    for k in range(len(rows)):
        pivot = [x / rows[k][k] for x in rows[k]]
        rows = [[x - row[k] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return np.array([float(row[-1]) for row in rows])


def error(found: Any, exact: Any) -> Any:
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize("degree", [3, 5, 7, 9])
def test_a_fit_loses_the_condition_number_and_not_its_square(degree: int) -> None:
    """With -s, this prints the table of docs/linalg.md."""
    random = np.random.default_rng(degree)
    a = np.vander(random.uniform(0.5, 1, 2000), degree + 1)
    b = a.sum(axis=1) + 0.1 * random.normal(size=2000)
    exact = exact_fit(a, b)
    x, _, rank, singular = LSTSQ(a=a, b=b)
    theirs, _, _, their_singular = np.linalg.lstsq(a, b)
    normal = np.linalg.solve(a.T @ a, a.T @ b)
    condition = np.linalg.cond(a)
    print(degree, f"{condition:.0e}", *(f"{error(y, exact):.0e}" for y in (x, theirs, normal)))
    assert error(x, exact) < 4 * condition * EPSILON
    assert rank == degree + 1
    np.testing.assert_allclose(singular, their_singular, rtol=4 * condition * EPSILON)


def test_a_fit_in_f32_is_rounded_only_at_the_end() -> None:
    random = np.random.default_rng(0)
    a = np.vander(random.uniform(0.5, 1, 9000), 4).astype(np.float32)
    b = random.normal(size=9000).astype(np.float32)
    assert_same(LSTSQ(a=a, b=b)[0], exact_fit(a, b).astype(np.float32))


@pytest.mark.parametrize("rows", [2, 5, 300])
def test_a_matrix_of_any_rank_gets_numpys_shortest_solution(rows: int) -> None:
    random = np.random.default_rng(rows)
    for _ in range(100):
        columns = int(random.integers(2, 9))
        inner = random.integers(0, min(rows, columns) + 1)
        a = random.integers(-3, 4, (rows, inner)) @ random.normal(size=(inner, columns))
        a *= 10.0 ** random.integers(-2, 3, columns)
        b = random.normal(size=(rows, 2))
        x, residuals, rank, singular = LSTSQ(a=a, b=b)
        theirs, _, their_rank, their_singular = np.linalg.lstsq(a, b)
        assert rank == their_rank
        np.testing.assert_allclose(x, theirs, atol=1e-8 * np.abs(theirs).max(), rtol=0)
        np.testing.assert_allclose(singular, their_singular, atol=1e-14 * singular[0], rtol=0)
        np.testing.assert_allclose(residuals, ((b - a @ theirs) ** 2).sum(axis=0), atol=1e-8)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 3), (3, 1)])
def test_a_fit_with_one_row_or_column_or_none(shape: tuple[int, int]) -> None:
    a, b = np.full(shape, 2.0), np.arange(1.0, 1 + shape[0])
    (x, _, rank, singular), theirs = LSTSQ(a=a, b=b), np.linalg.lstsq(a, b)
    np.testing.assert_allclose(x, theirs[0], strict=True)
    np.testing.assert_allclose(singular, theirs[3], strict=True)
    assert rank == theirs[2]


def test_rcond_cuts_the_small_singular_values() -> None:
    program = ct.compile("lstsq(a, b, rcond)[::2]")
    a, b = np.diag([1, 1e-3, 1e-6]), np.ones(3)
    for rcond in (1e-2, 1e-5, -1.0):
        x, rank = program(a=a, b=b, rcond=rcond)
        theirs = np.linalg.lstsq(a, b, rcond)
        np.testing.assert_allclose(x, theirs[0])
        assert rank == theirs[2]


def test_each_fit_of_a_batch_has_the_bits_that_it_has_alone() -> None:
    random = np.random.default_rng(1)
    a, b = random.normal(size=(3, 40, 4)), random.normal(size=(3, 40, 2))
    a[1, :, 3] = a[1, :, 0]
    a[2] = 0
    together = LSTSQ(a=a, b=b)
    for k in range(3):
        alone = LSTSQ(a=a[k], b=b[k])
        assert_same(tuple(part[k] for part in together), alone)


def test_constant_columns_give_the_bits_of_run_time_ones() -> None:
    x = np.random.default_rng(2).random(9000)
    expected = LSTSQ(a=np.column_stack([x * 0 + 1, x, x * x]), b=np.sqrt(x))
    program = ct.compile("lstsq(column_stack([ones_like(x), x, x * x]), sqrt(x))")
    assert_same(program(x=x), expected)


def test_covariances_take_one_pass_and_so_can_be_sharded() -> None:
    drawn = ct.compile("x = rand(n); cov(x, x * x)")
    shards = drawn.shards(2, n=9000, generator=ct.Generator(1))
    whole = drawn(n=9000, generator=ct.Generator(1))
    assert_same(shards.combine([shard() for shard in shards]), whole)


@pytest.mark.parametrize("size", [2, 10, 40])
def test_solutions_and_factors_leave_only_rounding_error(size: int) -> None:
    """With -s, this prints the backward errors of docs/linalg.md."""
    random = np.random.default_rng(size)
    a, b = random.normal(size=(50, size, size)), random.normal(size=(50, size, 1))
    positive = a @ a.mT

    def norm(x: Any) -> Any:
        return np.linalg.norm(x, axis=(1, 2))

    def worst(x: Any, inverse: Any, lower: Any) -> Any:
        gaps = (
            norm(a @ x - b) / (norm(a) * norm(x)),
            norm(a @ inverse - np.eye(size)) / (norm(a) * norm(inverse)),
            norm(lower @ lower.mT - positive) / norm(positive),
        )
        return np.max(gaps, axis=1) / EPSILON

    ours = worst(SOLVE(a=a, b=b), INV(a=a), CHOLESKY(a=positive))
    theirs = worst(np.linalg.solve(a, b), np.linalg.inv(a), np.linalg.cholesky(positive))
    print(size, ours.round(2), theirs.round(2))
    assert ours.max() < 3


def test_a_matrix_that_is_only_badly_scaled_or_conditioned_is_solved() -> None:
    scales = np.array([1e-100, 1, 1e100])
    a = np.array([[1.0, 2, 3], [4, 5, 6], [7, 8, 10]])
    np.testing.assert_allclose(INV(a=a * scales), np.linalg.inv(a) / scales[:, None])
    hilbert = scipy.linalg.hilbert(10)
    np.testing.assert_allclose(INV(a=hilbert), scipy.linalg.invhilbert(10), rtol=1e-3)
    np.testing.assert_allclose(CHOLESKY(a=hilbert), np.linalg.cholesky(hilbert), rtol=1e-3)


def exact_covariance(x: Any, y: Any) -> Any:
    return ((x - x.mean()) * (y - y.mean())).sum() / (len(x) - 1)


def exact_line(x: Any, y: Any) -> Any:
    low, high = np.sort(x[:2])
    return y[0] + (np.clip(x, low, high) - low) * (y[1] - y[0]) / (high - low)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="needs a long double")
@pytest.mark.parametrize(
    ("text", "exact", "bound"),
    [
        ("dot(x, y)", lambda x, y: (x * y).sum(), 3),
        ("norm(x)", lambda x, y: np.sqrt((x * x).sum()), 2),
        ("average(x, weights=y)", lambda x, y: (x * y).sum() / y.sum(), 4),
        ("percentile(x, 95)", lambda x, y: np.percentile(x, 95), 1),
        ("interp(x, sort(x[:2]), y[:2])", exact_line, 2),
        ("cov(x, y)[0, 1]", exact_covariance, 30),
        (
            "corrcoef(x, y)[0, 1]",
            lambda x, y: exact_covariance(x, y) / x.std(ddof=1) / y.std(ddof=1),
            30,
        ),
    ],
)
def test_sums_are_accurate_far_from_zero(text: str, exact: Any, bound: float) -> None:
    """With -s, this prints the last table of docs/linalg.md."""
    program = ct.compile(f"def main(x, y):\n    return {text}")
    worst = {np.float32: 0.0, np.float64: 0.0}
    for seed in range(10):
        z = np.random.default_rng(seed).normal(size=(2, 20_000))
        for kind, before in worst.items():
            x, y = (1000 + z[0]).astype(kind), (1000 + z[0] + z[1]).astype(kind)
            found = program(x=x, y=y)
            gap = np.abs(found - exact(x.astype(np.longdouble), y.astype(np.longdouble)))
            worst[kind] = max(before, float(np.max(gap / np.spacing(found))))
    print(text, *(f"{ulps:.1f}" for ulps in worst.values()))
    assert worst[np.float32] < 1.5
    assert worst[np.float64] < bound


SINGULAR = "the matrix is singular"
INDEFINITE = "cholesky: the matrix is not positive definite"
NOT_FINITE = "the matrix holds a NaN or an infinity"


@pytest.mark.parametrize(
    ("text", "a", "message"),
    [
        ("inv(a)", [[1, 2], [2, 4]], f"inv: {SINGULAR}"),
        ("inv(a)", [[0, 0], [0, 0]], f"inv: {SINGULAR}"),
        ("inv(a)", [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]], f"inv: {SINGULAR}"),
        ("inv(a)", [[1, 0], [np.inf, 1]], f"inv: {NOT_FINITE}"),
        ("solve(a, a[0])", [[1, 2, 3], [4, 5, 6], [7, 8, 9]], f"solve: {SINGULAR}"),
        ("solve(a, a[0])", [[1, 0], [0, np.nan]], f"solve: {NOT_FINITE}"),
        ("cholesky(a)", [[1, 2], [2, 1]], INDEFINITE),
        ("cholesky(a)", [[2, 2], [2, 2]], INDEFINITE),
        ("cholesky(a)", [[-1, 0], [0, 1]], INDEFINITE),
        ("cholesky(a)", [[1, 0], [0, 0]], INDEFINITE),
        ("cholesky(a)", [[1, np.nan], [0, 1]], f"cholesky: {NOT_FINITE}"),
        ("cholesky(a)", [np.eye(2), -np.eye(2)], "cholesky: matrix [1] of the batch is not"),
        ("lstsq(a, a[0])", [[1, 0], [0, np.nan]], f"lstsq: {NOT_FINITE}"),
        ("lstsq(a, a[0])", [[1e200, 0], [0, 1]], "has a norm outside"),
        ("lstsq(a, a[0])", [[1e-200, 0], [0, 1e-200]], "has a norm outside"),
        ("for t in range(3):\n    a = inv(a) - eye(2)\na", np.eye(2), f"inv: {SINGULAR}"),
    ],
)
def test_a_bad_matrix_fails_the_call(text: str, a: Any, message: str) -> None:
    with pytest.raises(ct.Error, match=re.escape(message)):
        ct.compile(text)(a=np.array(a, np.float64))


def test_a_bad_matrix_on_the_side_not_taken_does_not() -> None:
    program = ct.compile("inv(a) if a[0, 0] > 0 else a + 1")
    assert_same(program(a=np.zeros((2, 2))), np.ones((2, 2)))


AMERICAN = ct.compile((SOURCE / "examples/american_put.ctn").read_text())


@pytest.mark.parametrize(("spot", "price"), [(36.0, 4.478), (40.0, 2.314), (44.0, 1.110)])
def test_the_american_put_has_the_prices_of_longstaff_and_schwartz(
    spot: float, price: float
) -> None:
    assert abs(AMERICAN(spot=spot, generator=ct.Generator(0))["price"] - price) < 0.03


def test_a_put_that_is_never_in_the_money_is_worth_nothing() -> None:
    assert AMERICAN(spot=400.0, paths=1000)["price"] == 0
