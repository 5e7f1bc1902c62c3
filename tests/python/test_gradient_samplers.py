"""The derivatives of the samplers that reject or choose, against SciPy and against closed forms."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from scipy import integrate, special, stats
from support import assert_same

import catenc as ct

pytestmark = pytest.mark.filterwarnings("error")
EVERY_FLOAT = pytest.mark.parametrize("real", [np.float32, np.float64])


def draws(sampler: str, real: Any, **parameters: Any) -> list[Any]:
    """A draw for each element of the parameters, and its derivative by each, in f64."""
    arrays = [each.astype(real) for each in np.broadcast_arrays(*parameters.values())]
    text = f"import numpy as np\nx = {sampler}\nnp.sum(x), x"
    program = ct.compile(text, backend="interp", grad=list(parameters))
    results = program(generator=ct.Generator(5), **dict(zip(parameters, arrays, strict=True)))
    return [each.astype(np.float64) for each in (*results[1:], *arrays)]


def integral(function: Callable[[float], float], low: float, high: float) -> float:
    return float(integrate.quad(function, low, high, epsabs=0, epsrel=1e-11, limit=200)[0])


def gamma_slope(x: float, a: float) -> float:
    """-(dF/da) / (dF/dx), as an integral in log(x) over the tail in which nothing cancels."""
    excess = np.log(x) - special.digamma(a)
    side = 1 if excess > 0 else -1
    unit = side / (abs(a - x) + np.sqrt(x) if side < 0 else max(x - a, 0) + np.sqrt(x) + 0.1)

    def term(s: float) -> float:
        with np.errstate(over="ignore"):
            u = min(s * unit, 700)
            return float((excess + u) * np.exp(a * u - x * np.expm1(u)))

    return float(x * unit * (integral(term, 0, 40) + integral(term, 40, np.inf)))


@EVERY_FLOAT
def test_gamma_has_its_implicit_derivative_for_every_shape_and_in_both_tails(real: Any) -> None:
    shapes = np.array([1e-3, 0.1, 0.999, 1, 3.3, 17, 200, 1e5])[:, None]
    x, slopes, a = draws("gamma(a)", real, a=np.repeat(shapes, 3000, 1))
    for row, order in enumerate(np.argsort(x)):
        order = order[x[row, order] > 1e-30]
        for k in order[[0, 30, len(order) // 2, -200, -30, -5, -1]]:
            expected = gamma_slope(x[row, k], a[row, k])
            assert slopes[row, k] == pytest.approx(
                expected, rel=1e-9 if real is np.float64 else 3e-5, abs=0
            )


@EVERY_FLOAT
def test_extreme_shapes_give_finite_derivatives(real: Any) -> None:
    tiny, huge = np.full(50, 1e-30), np.full(50, 1e30)
    assert np.all(draws("gamma(a)", real, a=np.r_[tiny, 0.0])[1] == 0)
    assert draws("gamma(a)", real, a=huge)[1] == pytest.approx(1, rel=1e-5)
    for sampler in ("beta(a, b)", "dirichlet(stack((a, b), 1))[:, 0]"):
        results = draws(sampler, real, a=np.r_[tiny, huge, tiny], b=np.r_[tiny, huge, huge])
        assert np.isfinite(results).all()


@EVERY_FLOAT
def test_the_truncated_normal_has_its_implicit_derivatives(real: Any) -> None:
    inf = np.inf
    bounds = [(-1, 2), (-inf, inf), (-inf, 0.3), (-0.2, 0.1), (3, inf), (-50, -40), (1e3, 1e3 + 1)]
    bounds += [(-1e9, 1), (2, 2.01)] + [(2, 2 + 1e-6)] * (real is np.float64)
    low, high = np.repeat(np.array(bounds, float), 3, 0).T * 2 + 0.5
    sampler = "truncated_normal(low, high, mean=mean, std=std)"
    results = draws(sampler, real, low=low, high=high, mean=0.5, std=2.0)
    for x, *slopes, lo, hi, _, _ in zip(*results, strict=True):
        z, a, b = np.clip((np.array([x, lo, hi]) - 0.5) / 2, x / 2 - 30, x / 2 + 30)

        def density(t: float, z: float = z) -> float:
            return float(np.exp((z - t) * (z + t) / 2))

        below = integral(density, a, z)
        above = integral(density, z, min(b, z + 60 / max(z, 1)))
        by_low, by_high = np.array([density(a) * above, density(b) * below]) / (below + above)
        expected = [by_low, by_high, 1 - by_low - by_high, z - a * by_low - b * by_high]
        assert slopes == pytest.approx(expected, abs=1e-8 if real is np.float64 else 2e-4)


def test_wald_and_von_mises_keep_their_places_in_their_distributions() -> None:
    def implicit(law: Callable[[Any], Any], x: Any, p: Any) -> Any:
        return (law(p * 0.9999).cdf(x) - law(p * 1.0001).cdf(x)) / (0.0002 * p) / law(p).pdf(x)

    sizes = np.repeat([0.01, 1, 30], 10)
    x, by_mean, by_scale, mean, scale = draws("wald(a, b)", np.float64, a=0.7, b=sizes)
    expected = implicit(lambda p: stats.invgauss(p / scale, scale=scale), x, mean)
    assert by_mean == pytest.approx(expected, rel=1e-5)
    expected = implicit(lambda p: stats.invgauss(mean / p, scale=p), x, scale)
    assert by_scale == pytest.approx(expected, rel=1e-5)

    x, by_kappa, kappa = draws("vonmises(0, k)", np.float64, k=np.r_[sizes, 1e12, 0])
    assert by_kappa[:-2] == pytest.approx(implicit(stats.vonmises, x[:-2], kappa[:-2]), rel=1e-5)
    assert by_kappa[-2:] == pytest.approx([-x[-2] / 2e12, -np.sin(x[-1])], rel=1e-6, abs=0)


def laplace_transform(df: float, nonc: float) -> Any:
    """The mean of exp(-x) for a noncentral chi-squared."""
    return np.exp(-nonc / 3) * 3 ** (-df / 2)


MEANS: list[tuple[str, Callable[..., Any], tuple[float, float]]] = [
    ("gamma(a, b) ** 2", lambda a, b: a * (a + 1) * b**2, (0.4, 2)),
    ("beta(a, b) ** 2", lambda a, b: stats.beta(a, b).moment(2), (0.3, 2.5)),
    ("dirichlet(stack((a, b, a), 1))[:, 1]", lambda a, b: b / (2 * a + b), (0.3, 2.5)),
    ("b * exp(-chisquare(a))", lambda a, b: b * laplace_transform(a, 0), (3, 1)),
    ("np.random.f(a, b) ** 2", lambda a, b: stats.f(a, b).moment(2), (1.5, 20)),
    ("exp(-noncentral_chisquare(a, b))", laplace_transform, (2.5, 1.5)),
    ("exp(-noncentral_chisquare(a, b))", laplace_transform, (0.6, 1.5)),
    ("exp(-noncentral_chisquare(a, b))", laplace_transform, (2.5, 0)),
    ("noncentral_f(a, 10 * a, b)", lambda a, b: 10 * (a + b) / (10 * a - 2), (2.5, 1.5)),
    ("noncentral_f(a, 20 * a, b)", lambda a, b: 20 * (a + b) / (20 * a - 2), (0.7, 1.5)),
    ("wald(a, b) ** 2", lambda a, b: a**2 + a**3 / b, (0.8, 2)),
    ("b * standard_t(a) ** 2", lambda a, b: b * a / (a - 2), (12, 1)),
    ("vmap(lambda u, v: gamma(u) * v)(a, b)", lambda a, b: a * b, (0.8, 2)),
]


@EVERY_FLOAT
@pytest.mark.parametrize(("sampler", "mean", "point"), MEANS)
def test_the_derivative_of_a_mean_is_unbiased(
    sampler: str, mean: Callable[..., Any], point: tuple[float, float], real: Any
) -> None:
    a, b = point
    _, *slopes, _, _ = draws(sampler, real, a=np.full(4000, float(a)), b=float(b))
    expected = mean(a + 1e-5, b) - mean(a - 1e-5, b), mean(a, b + 1e-5) - mean(a, b - 1e-5)
    for each, difference in zip(slopes, expected, strict=True):
        assert abs(each.mean() - difference / 2e-5) < 4 * stats.sem(each)


def test_correlated_normals_have_the_same_derivatives_when_compiled() -> None:
    text = "mean(prod(multivariate_normal(zeros(2), cov, 10_000), 1))"
    compiled, interpreted = (
        program(cov=np.array([[2.0, 1], [1, 3]]), generator=ct.Generator(1))
        for program in (
            ct.compile(text, grad="cov"),
            ct.compile(text, grad="cov", backend="interp"),
        )
    )
    assert_same(compiled, interpreted)
    assert compiled[1] == pytest.approx(np.array([[0, 0], [1, 0]]), abs=0.05)


def test_an_angle_that_may_pass_pi_gets_a_remark() -> None:
    with pytest.warns(RuntimeWarning, match="'mu' reaches the turn of vonmises from pi to -pi"):
        assert draws("vonmises(mu, 2.0)", np.float64, mu=np.full(3, 3.0))[1] == pytest.approx(1)


@pytest.mark.parametrize("dtype", ["f16", "bf16", "f32"])
def test_rounding_a_draw_loses_no_derivative(dtype: str) -> None:
    text = f"mean(f64(uniform(a, b, 999, {dtype})) + f64(stochastic_round(full(999, a), {dtype})))"
    _, by_a, by_b = ct.compile(text, backend="interp", grad="a,b")(a=0.1, b=0.7)
    assert (by_a, by_b) == pytest.approx((1.5, 0.5), abs=0.05)


def test_sobol_points_make_a_derivative_more_exact() -> None:
    text = "mean(lognormal(0, sigma, n) + triangular(0, sigma, 1, n))"
    program = ct.compile(text, backend="interp", grad="sigma", sobol="n")
    _, slope = program(sigma=0.2, n=4096, generator=ct.Generator(1))
    assert slope == pytest.approx(0.2 * np.exp(0.02) + 1 / 3, abs=1e-3)
