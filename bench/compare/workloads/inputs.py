"""The arrays that the workloads are given, the same in every process."""

from math import cos, sqrt

import numpy as np

from bench.compare.jobs import Floats

LOADINGS = np.full((1000, 10), sqrt(0.02), np.float32)


def factor(assets: int) -> Floats:
    """The Cholesky factor of correlations that fall with the distance between two assets."""
    distances = abs(np.subtract.outer(np.arange(assets), np.arange(assets)))
    return np.linalg.cholesky(0.7**distances).astype(np.float32)


def _samples() -> tuple[Floats, Floats, Floats]:
    g = np.random.default_rng(0)
    features = g.standard_normal((500, 10), np.float32)
    outcomes = g.random(500) < 1 / (1 + np.exp(-features @ np.linspace(-1, 1, 10)))
    groups = g.standard_normal(1000, np.float32)
    groups[:500] += 0.1
    return features, outcomes.astype(np.float32), groups


# A logistic regression's data, and two groups of measurements, one after the other.
FEATURES, OUTCOMES, GROUPS = _samples()


def observations() -> Floats:
    """One run of the model in particle_filter.ctn."""
    g, x, y = np.random.default_rng(0), 0.1, []
    for t in range(100):
        x = x / 2 + 25 * x / (1 + x * x) + 8 * cos(1.2 * t) + sqrt(10) * g.standard_normal()
        y.append(x * x / 20 + g.standard_normal())
    return np.array(y, np.float32)


def mixture() -> Floats:
    g = np.random.default_rng(0)
    centres = g.choice([-3, 0, 4], 5000, p=[0.3, 0.5, 0.2])
    return np.asarray(centres + g.standard_normal(5000), np.float32)
