"""Each program of examples/workloads against a value that owes nothing to catenc."""

import ast
import itertools
import re
from math import comb, e, exp, log, sinh, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
import pytest
from support import SOURCE

import catenc as ct

FOLDER = SOURCE / "examples/workloads"
NORMAL = NormalDist()
CORRELATIONS = 0.7 ** abs(np.subtract.outer(range(5), range(5)))
FACTOR = np.linalg.cholesky(CORRELATIONS).astype(np.float32)


def run(name: str, **arguments: Any) -> Any:
    return ct.compile_file(FOLDER / f"{name}.ctn")(**arguments, generator=ct.Generator(1))


def assert_near(actual: Any, expected: Any, error: Any) -> None:
    """Within five standard errors."""
    assert np.shape(actual) == np.shape(expected)
    assert np.all(abs(actual - expected) <= 5 * error), f"{actual} is not {expected} ± {error}"


def assert_same_mean(actual: Any, terms: Any) -> None:
    """For an estimate from as many terms as NumPy drew."""
    assert_near(actual, terms.mean(), terms.std() * sqrt(2 / len(terms)))


def normal_quantile_error(p: float, paths: int) -> float:
    return sqrt(p * (1 - p) / paths) / NORMAL.pdf(NORMAL.inv_cdf(p))


def test_the_american_put_has_the_price_in_longstaff_and_schwartz() -> None:
    # Their table 1 has a standard error of 0.01 for this number of paths.
    assert_near(run("american", paths=100_000), 4.478, 0.01)


def test_the_basket_is_worth_what_one_exact_step_gives() -> None:
    paths = 200_000
    z = np.random.default_rng(0).multivariate_normal(np.zeros(5), CORRELATIONS, paths)
    payoffs = exp(-0.05) * np.maximum(100 * np.exp(0.03 + 0.2 * z).mean(1) - 100, 0)
    assert_same_mean(run("basket", L=FACTOR, paths=paths, steps=4), payoffs)


def test_the_worst_of_put_is_worth_what_whole_paths_in_numpy_give() -> None:
    paths, steps = 50_000, 12
    z = np.random.default_rng(0).multivariate_normal(np.zeros(5), CORRELATIONS, (steps, paths))
    worst = np.exp(np.cumsum(0.03 / steps + 0.2 / sqrt(steps) * z, axis=0).min(2))
    payoffs = 100 * exp(-0.05) * (worst.min(0) < 0.8) * np.maximum(1 - worst[-1], 0)
    assert_same_mean(run("worst_of", L=FACTOR, paths=paths, steps=steps), payoffs)


def test_every_strike_has_its_black_scholes_price() -> None:
    def price(strike: float) -> float:
        d = (log(100 / strike) + 0.03) / 0.2
        return 100 * NORMAL.cdf(d + 0.2) - strike * exp(-0.05) * NORMAL.cdf(d)

    paths = 400_000
    at_the_money, prices = run("strikes", paths=paths, steps=2)
    # No call varies more than the discounted spot does.
    error = 100 * sqrt((exp(0.2**2) - 1) / paths)
    assert_near(prices, np.array([price(75 + k) for k in range(50)]), error)
    assert_near(at_the_money, price(100), error)


def test_the_local_volatility_call_has_the_square_root_models_price() -> None:
    # Under dS = 2 sqrt(S) dW, S is twice a gamma variable whose shape is Poisson with a mean of 50.
    g, paths = np.random.default_rng(0), 200_000
    payoffs = np.maximum(2 * g.gamma(g.poisson(50, paths)) - 100, 0)
    assert_same_mean(run("local_vol", paths=paths, steps=20), payoffs)


def test_the_value_at_risk_is_a_normal_quantile() -> None:
    paths, deviation = 200_000, 0.1 * sqrt(CORRELATIONS.mean())
    assert_near(
        run("value_at_risk", L=FACTOR, paths=paths),
        NormalDist(-0.01, deviation).inv_cdf(0.95),
        deviation * normal_quantile_error(0.95, paths),
    )


def test_the_tail_has_the_quantiles_of_a_lognormal() -> None:
    paths = 500_000
    first, quantiles = run("tail", paths=paths)
    assert first == quantiles[0]
    for quantile, p in zip(quantiles, (0.99, 0.5, 0.01), strict=True):
        assert_near(log(quantile), NORMAL.inv_cdf(p), normal_quantile_error(p, paths))


def test_one_loan_book_in_a_hundred_loses_more_than_the_credit_quantile() -> None:
    g, paths = np.random.default_rng(0), 50_000
    loadings = g.uniform(0, 0.55, (100, 3)).astype(np.float32)
    correlations = (loadings @ loadings.T).astype(float)
    np.fill_diagonal(correlations, 1)
    x = g.multivariate_normal(np.zeros(100), correlations, paths)
    losses = (x < -3.36493 * np.sqrt(g.chisquare(5, (paths, 1)) / 5)).sum(1)
    margin = 5 * sqrt(2 * 0.99 * 0.01 / paths)
    low, high = np.quantile(losses, [0.99 - margin, 0.99 + margin])
    assert low <= run("credit", loadings=loadings, paths=paths) <= high


def test_the_exposures_follow_from_hull_and_whites_bond_prices() -> None:
    a, sigma, f, paths, dates = 0.05, 0.01, 0.03, 20_000, 40

    def exposure(t: float, z: Any) -> Any:
        """Where the short rate, which is normal, is z deviations above its mean."""
        variance = sigma**2 / (2 * a) * (1 - exp(-2 * a * t))
        rate = f + (sigma / a * (1 - exp(-a * t))) ** 2 / 2 + sqrt(variance) * np.asarray(z)

        def bond(end: int) -> Any:
            b = (1 - exp(-a * (end - t))) / a
            return np.exp(-f * (end - t) + b * (f - rate) - variance * b**2 / 2)

        fixed = sum(f * min(end - t, 1) * bond(end) for end in range(1, 11) if end > t)
        return np.maximum(100 * (1 - bond(10) - fixed), 0)

    first, means, peaks = run("exposure", paths=paths, dates=dates)
    assert first == peaks[29]
    assert means[-1] == peaks[-1] == 0
    z = np.linspace(-8, 8, 4001)
    weights = np.exp(-z * z / 2) / np.exp(-z * z / 2).sum()
    top = NORMAL.inv_cdf(0.975)
    for k in range(dates - 1):
        t = 10 * (k + 1) / dates
        mean, square = (weights @ exposure(t, z) ** power for power in (1, 2))
        assert_near(means[k], mean, sqrt((square - mean**2) / paths))
        # The exposure rises with the rate, so its quantile lies at the rate's.
        peak, above = exposure(t, [top, top + normal_quantile_error(0.975, paths)])
        assert_near(peaks[k], peak, above - peak)


def test_hamiltonian_chains_end_with_the_posteriors_mean_and_variance() -> None:
    g, paths = np.random.default_rng(0), 1000
    x = g.standard_normal((20, 2), np.float32)
    y = (x @ [-1, 1] + g.logistic(size=20) > 0).astype(np.float32)
    grid = np.array(list(itertools.product(np.linspace(-6, 6, 121), repeat=2)))
    prior = np.exp(-(grid**2).sum(1) / 2)
    posterior = prior / (1 + np.exp((1 - 2 * y) * (grid @ x.T))).prod(1)
    mean = np.average(grid, 0, posterior)
    variance = np.average((grid - mean) ** 2, 0, posterior)

    # Steps this long are inexact, so the variance is right only if the right proposals are refused.
    slope, trace = run("hmc", X=x, y=y, paths=paths, steps=40, eps=0.6, leaps=3)
    assert_near(slope, mean[-1], sqrt(variance[-1] / paths))
    assert_near(trace[-1].mean(0), mean, np.sqrt(variance / paths))
    assert_near(trace[-1].var(0), variance, variance * sqrt(2 / paths))


def test_metropolis_chains_have_unit_variance_and_accept_half_their_proposals() -> None:
    paths = 10_000
    variance, trace = run("burn_in", paths=paths, steps=60, burn=40)
    assert_near(variance, 1, sqrt(2 / paths))
    assert_near(trace.var(1), np.ones(20), sqrt(2 / paths))
    # Gelman, Roberts and Gilks (1996): the rate is 2 atan(2 / s) / pi for steps of deviation s.
    assert_near((trace[1:] != trace[:-1]).mean(1), np.full(19, 0.5), 0.5 / sqrt(paths))


def test_single_flips_reach_onsagers_magnetisation() -> None:
    # That of one lattice of side n varies by about 0.9 / n.
    side, beta = 96, 0.5
    magnetisation = run("single_spin", side=side, flips=20 * side**2, beta=beta)
    assert_near(magnetisation, (1 - sinh(2 * beta) ** -4) ** (1 / 8), 0.9 / side)


def test_the_permutation_test_gives_the_share_of_all_splits() -> None:
    # Means of eight integers are exact, so rounding breaks no ties.
    data, paths = [9, 4, 12, 7, 15, 6, 11, 8, 3, 10, 5, 1, 8, 2, 13, 4], 50_000
    gaps = [abs(2 * sum(half) - sum(data)) for half in itertools.combinations(data, 8)]
    p = np.mean(np.array(gaps) >= abs(sum(data[:8]) - sum(data[8:])))
    share = run("permutation_test", data=np.array(data, np.float32), paths=paths)
    assert_near(share, p, sqrt(p * (1 - p) / paths))


def test_the_bootstrap_gives_the_exact_deviation_of_a_resamples_median() -> None:
    n, paths = 21, 50_000
    data = np.random.default_rng(0).standard_normal(n, np.float32)
    # The median is among the k least values if more than half of the picks are.
    below = [
        sum(comb(n, m) * (k / n) ** m * (1 - k / n) ** (n - m) for m in range(n // 2 + 1, n + 1))
        for k in range(n + 1)
    ]
    chances = np.diff(below)
    gaps = np.sort(data) - chances @ np.sort(data)
    variance, fourth = chances @ gaps**2, chances @ gaps**4
    deviation = run("bootstrap_median", data=data, paths=paths)
    assert_near(deviation**2, variance, sqrt((fourth - variance**2) / paths))


def test_the_entropy_of_normal_logits_is_half_a_nat_below_the_greatest() -> None:
    # The limit for many classes, and the delta method's error.
    paths, classes = 8, 4000
    entropy = run("entropy", paths=paths, classes=classes)
    assert_near(entropy, log(classes) - 0.5, sqrt((e - 1) / (paths * classes)))


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.ctn")))
def test_the_readme_gives_the_arguments_that_a_program_needs(name: str) -> None:
    (row,) = re.findall(rf"^\| \[{name}\].*", (FOLDER / "README.md").read_text(), re.MULTILINE)
    given = {key: ast.literal_eval(value) for key, value in re.findall(r"`(\w+)=(.*?)`", row)}
    signature = re.findall(r"def main\((.*)\)", (FOLDER / f"{name}.ctn").read_text())[0]
    assert list(given) == [each for each in signature.split(", ") if "=" not in each]
    if given:
        result = run(name, **given, paths=64)
        assert np.isfinite(result[0] if isinstance(result, tuple) else result)
