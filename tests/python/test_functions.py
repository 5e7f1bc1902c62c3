"""The elementwise functions and logsumexp, against NumPy's and SciPy's: values, signs and types."""

import math
import operator
from typing import Any

import numpy as np
import pytest
import scipy.special
import scipy.stats

import catenc as ct
from catenc import _table

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MODULES = {"np": np, "scipy": scipy, "math": math}
FLOATS = [np.float32, np.float64]

# Each name, with the size of its largest interesting argument.
UNARY = {
    "square": 1e3,
    "exp2": 1100,
    "log2": 1e3,
    "log10": 1e3,
    "tan": 1e3,
    "arcsin": 1,
    "arccos": 1,
    "arctan": 30,
    "sinh": 720,
    "cosh": 720,
    "isinf": 1,
    "nan_to_num": 1,
    "logical_not": 1,
    "erfc": 5,
    "ndtr": 5,
    "log_ndtr": 5,
    "ndtri": 1,
    "expit": 80,
    "np.arcsinh": 1e3,
    "np.arccosh": 1e3,
    "np.arctanh": 1,
    "np.cbrt": 1e3,
    "np.trunc": 10,
    "np.rint": 10,
    "np.reciprocal": 10,
    "np.deg2rad": 720,
    "np.radians": 720,
    "np.rad2deg": 10,
    "np.degrees": 10,
    "scipy.special.logit": 1,
    "scipy.special.erfcinv": 2,
    "scipy.special.gamma": 30,
}
BINARY = ["power", "mod", "hypot", "arctan2", "isclose", "logical_and", "logical_or"]
BINARY += ["np.fmod", "np.heaviside", "np.logical_xor", "scipy.special.xlogy"]


def reference(name: str) -> Any:
    module, _, rest = name.partition(".")
    if rest:
        return operator.attrgetter(rest)(MODULES[module])
    return getattr(np if hasattr(np, name) else scipy.special, name)


def ours(name: str, *arguments: Any, backend: Any = "interp", **keywords: Any) -> Any:
    function = _table.function(name)
    return np.asarray(ct.jit(lambda *x: function(*x, **keywords), backend=backend)(*arguments))


def specials(dtype: Any) -> Any:
    limits = np.finfo(dtype)
    sizes = np.array([0, limits.tiny, 0.5, 1, 2, 2.5, 3, limits.max, np.inf], dtype)
    return np.concatenate([sizes, -sizes, [dtype(np.nan)]])


def spread(dtype: Any, size: float, count: int = 400) -> Any:
    rng = np.random.default_rng(1)
    return (rng.uniform(-size, size, count) / 2.0 ** rng.integers(0, 8, count)).astype(dtype)


def assert_matches(found: Any, wanted: Any, ulps: int = 8, *, atol: float = 0) -> None:
    wanted = np.asarray(wanted)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    if wanted.dtype.kind != "f":
        np.testing.assert_array_equal(found, wanted)
        return
    limits = np.finfo(wanted.dtype)
    atol = max(atol, ulps * limits.smallest_subnormal)
    np.testing.assert_allclose(found, wanted, rtol=ulps * limits.eps, atol=atol)


def assert_same_signs(found: Any, wanted: Any) -> None:
    is_number = ~np.isnan(wanted)
    np.testing.assert_array_equal(np.signbit(found[is_number]), np.signbit(wanted[is_number]))


def check(
    name: str, *arguments: Any, ulps: int = 8, atol: float = 0, **keywords: Any
) -> tuple[Any, Any]:
    found = ours(name, *arguments, **keywords)
    wanted = reference(name)(*arguments, **keywords)
    assert_matches(found, wanted, ulps, atol=atol)
    return found, wanted


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", UNARY)
def test_a_function_of_one_argument_matches(name: str, dtype: Any) -> None:
    x = np.concatenate([specials(dtype), spread(dtype, UNARY[name])])
    # SciPy's own error in these grows with the square of the argument.
    ulps = 32 if name in ("erfc", "ndtr", "log_ndtr") else 8
    assert_same_signs(*check(name, x, ulps=ulps))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", BINARY)
def test_a_function_of_two_arguments_matches_and_broadcasts(name: str, dtype: Any) -> None:
    x = np.concatenate([specials(dtype), spread(dtype, 20, 30)])
    assert_same_signs(*check(name, x[:, None], x))


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_functions_that_cancel_match_in_absolute_terms(dtype: Any) -> None:
    eps = np.finfo(dtype).eps
    x = np.concatenate([specials(dtype), spread(dtype, 20, 60)])
    check("logaddexp", x[:, None], x, atol=2 * eps)
    check("np.sinc", x, atol=2 * eps)
    # SciPy takes the logarithm of the gamma function at -inf to be -inf, and C to be inf.
    check("gammaln", x[x != -np.inf], atol=8 * eps)
    positive = np.abs(spread(dtype, 50, 40))
    check("scipy.special.betaln", positive[:, None], positive, atol=200 * eps)


@pytest.mark.parametrize("dtype", FLOATS)
def test_signs_and_extremes_match_but_for_the_signs_that_numpy_leaves_open(dtype: Any) -> None:
    x = specials(dtype)
    check("np.fmax", x[:, None], x)
    check("np.fmin", x[:, None], x)
    check("np.signbit", x)
    assert_same_signs(*check("np.copysign", x[:, None], x))


# From mpmath at 400 digits. SciPy is further from some of them than catenc is.
TAILS = [
    ("ndtr", [-37], 5.725571222524577e-300),
    ("ndtr", [-38.3], 3.063e-321),
    ("log_ndtr", [-100000.0], -5000000012.431864),
    ("log_ndtr", [-45], -1017.2260942419524),
    ("log_ndtr", [10], -7.619853024160525e-24),
    ("ndtri", [1e-300], -37.0470962993612),
    ("ndtri", [5e-324], -38.467405617144344),
    ("ndtri", [0.499999999999], -2.5065728237018603e-12),
    ("erfc", [26], 5.663192408856143e-296),
    ("gammaln", [1.000000001], -5.772157118381039e-10),
    ("gammaln", [1.999999999], -4.227843697573328e-10),
    ("gammaln", [-1e-300], 690.7755278982137),
    ("gammaln", [-100.5], -364.90096830942736),
    ("gammaln", [1e300], 6.897755278982137e302),
    ("expit", [-700], 9.85967654375977e-305),
    ("logaddexp", [0, -700], 9.85967654375977e-305),
    ("hypot", [1e308, 1e308], 1.4142135623730951e308),
    ("hypot", [3e-200, 1e-200], 3.1622776601683794e-200),
    ("scipy.special.betaln", [1000000000000.0, 2.5], -68.79286991935032),
    ("scipy.special.betaln", [300, 400], -479.688451037132),
    ("scipy.special.gamma", [171.5], 9.4833675668248e307),
    ("scipy.special.gamma", [-170.5], -3.3127395215386074e-308),
    ("scipy.special.logit", [0.500000001], 3.999999886872274e-09),
]


@pytest.mark.parametrize(("name", "arguments", "exact"), TAILS)
def test_a_tail_keeps_its_relative_accuracy(name: str, arguments: Any, exact: float) -> None:
    assert_matches(ours(name, *map(np.float64, arguments)), exact, 4)


def test_results_that_floats_can_hold_are_exact() -> None:
    program = ct.compile("log2(8), log10(1000), exp2(10), hypot(3, 4), 4 * arctan(1)")
    assert program() == (3, 3, 1024, 5, math.pi)
    n = np.arange(23)
    assert ours("scipy.special.factorial", n.astype(float)).tolist() == list(map(math.factorial, n))
    wanted = [math.comb(40, k) for k in range(43)]
    assert ours("scipy.special.comb", 40, np.arange(43.0)).tolist() == wanted


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64])
def test_integers_stay_integers_where_they_do_in_numpy(dtype: Any) -> None:
    x = np.array([-7, -3, -1, 0, 1, 2, 5, 11]).astype(dtype)
    for name in "square", "nan_to_num", "isinf", "logical_not", "np.trunc", "np.signbit":
        check(name, x)
    for name in "mod", "isclose", "logical_and", "logical_or", "np.fmod", "np.fmax", "np.fmin":
        check(name, x[:, None], x)
    check("power", x[:, None], x[3:6])
    check("np.reciprocal", x[x != 0])


def test_the_real_functions_of_integers_are_computed_in_f64() -> None:
    def in_f64(name: str) -> Any:
        return ct.jit(lambda x: ct.astype(_table.function(name)(x), ct.f64), backend="interp")

    k = np.arange(1, 40)
    for name in "log2", "arctan", "gammaln", "np.cbrt", "np.rint", "scipy.special.factorial":
        assert_matches(in_f64(name)(k), reference(name)(k))


def test_half_floats_keep_their_type() -> None:
    x = spread(np.float16, 1, 50)
    for name in "exp2", "arccos", "np.arcsinh", "np.rad2deg", "nan_to_num":
        check(name, x, ulps=1)
    check("hypot", x[:, None], x, ulps=1)


def test_isclose_takes_numpys_tolerances() -> None:
    a = np.array([1, 1.001, 1e-9, 1e-7, 100, np.nan, np.inf])
    for keywords in {}, {"rtol": 1e-2}, {"atol": 1e-6, "rtol": 0}, {"equal_nan": True}:
        check("isclose", a[:, None], a * (1 + 1e-6), **keywords)
        check("np.allclose", a, a, **keywords)
    # The tolerance is a share of b alone.
    check("isclose", np.array([1.0, 2.0]), np.array([2.0, 1.0]), rtol=0.5)


def test_nan_to_num_takes_stand_ins_and_can_write_in_place() -> None:
    x = np.array([np.nan, np.inf, -np.inf, 2], np.float32)
    check("nan_to_num", x, nan=-1, posinf=7.5)
    check("nan_to_num", x, nan=np.inf, neginf=0)
    ours("nan_to_num", x, copy=False, posinf=1, neginf=-1)
    assert x.tolist() == [0, 1, -1, 2]


def test_exact_counts_are_integers() -> None:
    n = np.arange(67)
    wanted = [[math.comb(a, b) for b in n] for a in n]
    assert ours("math.comb", n[:, None], n).tolist() == wanted
    assert ours("scipy.special.comb", 10**9, 2, exact=True) == math.comb(10**9, 2)
    assert ours("scipy.special.comb", 3, -1, exact=True) == 0
    found = ours("math.factorial", n[:21])
    assert found.dtype == np.int64
    assert found.tolist() == list(map(math.factorial, range(21)))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("math.factorial", [21], "21 does not fit in 64 bits"),
        ("math.factorial", [-1], "not negative"),
        ("math.factorial", [2.5], "needs integers"),
        ("math.comb", [68, 34], "too many for 64 bits"),
        ("math.comb", [4, -2], "not negative"),
    ],
)
def test_an_exact_count_that_does_not_exist_is_refused(
    name: str, arguments: Any, message: str
) -> None:
    with pytest.raises(ct.Error, match=message):
        ours(name, *arguments)


def test_counts_of_real_numbers_match() -> None:
    x = np.array([-1, 0, 0.5, 3, 7.25, 50, 200, 1000])
    check("scipy.special.factorial", x)
    check("scipy.special.comb", x[:, None], x, ulps=4000)


@pytest.mark.parametrize("method", ["pdf", "logpdf", "cdf", "logcdf", "sf", "ppf"])
def test_the_normal_law_matches(method: str) -> None:
    name = f"scipy.stats.norm.{method}"
    x = np.concatenate([[0, 1, np.inf, -np.inf, np.nan], spread(np.float64, 4, 100)])
    check(name, x, ulps=32)
    check(name, x[:, None], 0.5, np.array([-1, 0, 2, 3]), ulps=32, atol=1e-15)


@pytest.mark.parametrize(("default", "dtype"), [("f64", np.float64), ("f32", np.float32)])
def test_the_normal_law_widens_f32_as_scipy_does_unless_floats_are_f32(
    default: Any, dtype: Any
) -> None:
    x = spread(np.float32, 2, 20)
    cdf = _table.function("scipy.stats.norm.cdf")
    found = ct.jit(lambda x: cdf(x), backend="interp", float=default)(x)
    assert_matches(found, scipy.stats.norm.cdf(x).astype(dtype))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2)])
def test_logsumexp_matches_along_any_axes(axis: Any, keepdims: bool, dtype: Any) -> None:
    a = 1000 + spread(dtype, 30, 60).reshape(3, 4, 5)
    check("logsumexp", a, axis=axis, keepdims=keepdims)
    b = np.abs(spread(dtype, 3, 20)).reshape(4, 5)
    found = ct.jit(lambda a, b: ct.logsumexp(a, axis, b, keepdims), backend="interp")(a, b)
    assert_matches(np.asarray(found), scipy.special.logsumexp(a, axis, b, keepdims))


def test_logsumexp_matches_at_its_edges() -> None:
    inf, nan = np.inf, np.nan
    a = np.array([[-inf, -inf], [inf, 1], [inf, inf], [inf, -inf], [nan, 1], [0, -40], [3, 3]])
    check("logsumexp", a, axis=1)
    check("logsumexp", np.zeros((2, 0)), axis=1)
    check("logsumexp", np.float64(2.5))

    a = np.array([[inf, 1], [nan, 1], [2, 1], [2, 1], [2, 1], [2, 1]])
    b = np.array([[0, 2], [0, 1], [0, 0], [1, -1], [-1, 1], [1e-30, 1e-30]])
    found = ct.jit(lambda a, b: ct.logsumexp(a, axis=1, b=b), backend="interp")(a, b)
    wanted = [1 + math.log(2), 1, -inf, math.log(math.e**2 - math.e), nan]
    assert_matches(found, [*wanted, math.log(1e-30 * (math.e**2 + math.e))])


@pytest.mark.parametrize("backend", ["llvm", "c"])
def test_compiled_code_has_the_interpreters_bits(backend: Any) -> None:
    def mixture(x: Any, n: Any) -> Any:
        call = _table.function
        return (
            ct.logsumexp(ct.log_ndtr(x[:, None] - x), axis=1),
            ct.nan_to_num(ct.ndtri(x)),
            call("scipy.special.comb")(n, n // 3, exact=True),
            call("np.fmod")(-n, 7),
        )

    x, n = spread(np.float64, 3, 50), np.arange(60)
    found = ct.jit(mixture, backend=backend)(x, n)
    for one, other in zip(found, ct.jit(mixture, backend="interp")(x, n), strict=True):
        assert one.tobytes() == other.tobytes()
