"""The programs of examples/workloads as a JAX user writes them, with a scan for each loop in time.

Each gives all that its program gives, since XLA would drop the work for anything left out.
"""

from math import exp, sqrt
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax, random

# These run in JAX's 64-bit mode, and the others in its default one.
NEED_F64 = {"american"}


def basket(key: Any, L: Any, paths: int, steps: int = 100) -> Any:
    dt = 1 / steps

    def step(x: Any, key: Any) -> Any:
        return x + 0.03 * dt + 0.2 * sqrt(dt) * (random.normal(key, x.shape) @ L.T), None

    x, _ = lax.scan(step, jnp.zeros((paths, len(L))), random.split(key, steps))
    return exp(-0.05) * jnp.maximum(100 * jnp.exp(x).mean(1) - 100, 0).mean()


def worst_of(key: Any, L: Any, paths: int, steps: int = 252) -> Any:
    dt = 1 / steps

    def step(state: Any, key: Any) -> Any:
        S, knocked = state
        S *= jnp.exp(0.03 * dt + 0.2 * sqrt(dt) * (random.normal(key, S.shape) @ L.T))
        return (S, knocked | (S.min(1) < 0.8)), None

    start = jnp.ones((paths, len(L))), jnp.zeros(paths, bool)
    (S, knocked), _ = lax.scan(step, start, random.split(key, steps))
    return 100 * exp(-0.05) * (knocked * jnp.maximum(1 - S.min(1), 0)).mean()


def american(key: Any, paths: int, steps: int = 50) -> Any:
    dt = 1 / steps

    def step_back(value: Any, spot: Any) -> Any:
        value *= exp(-0.06 * dt)
        exercise, x = jnp.maximum(40 - spot, 0), spot.astype(jnp.float64) / 40
        B = jnp.stack([jnp.ones_like(x), x, x**2, x**3], 1) * (exercise > 0)[:, None]
        fit = B @ jnp.linalg.solve(B.T @ B, B.T @ value)
        return jnp.where((exercise > 0) & (exercise > fit), exercise, value), None

    z = random.normal(key, (steps, paths), jnp.float32)
    S = 36 * jnp.exp(jnp.cumsum(0.04 * dt + 0.2 * sqrt(dt) * z, 0))
    value, _ = lax.scan(step_back, jnp.maximum(40 - S[-1], 0), S[:-1], reverse=True)
    return exp(-0.06 * dt) * value.mean()


def strikes(key: Any, paths: int, steps: int = 100) -> Any:
    dt = 1 / steps

    def step(S: Any, key: Any) -> Any:
        return S * jnp.exp(0.03 * dt + 0.2 * sqrt(dt) * random.normal(key, S.shape)), None

    S, _ = lax.scan(step, jnp.full(paths, 100.0), random.split(key, steps))
    prices = lax.map(lambda k: exp(-0.05) * jnp.maximum(S - k, 0).mean(), jnp.arange(75.0, 125))
    return prices[25], prices


def exposure(
    key: Any, paths: int, dates: int = 100, a: float = 0.05, sigma: float = 0.01, f: float = 0.03
) -> Any:
    dt, pay = 10 / dates, jnp.arange(1.0, 11)

    def step(x: Any, date: Any) -> Any:
        t, key = date
        z = random.normal(key, x.shape)
        x = x * exp(-a * dt) + sigma * sqrt((1 - exp(-2 * a * dt)) / (2 * a)) * z
        tau = jnp.maximum(pay - t, 0)
        B = (1 - jnp.exp(-a * tau)) / a
        A = -f * tau - B * (sigma**2 / (2 * a**2) * (1 - jnp.exp(-a * t)) ** 2)
        A -= B**2 * (sigma**2 / (4 * a) * (1 - jnp.exp(-2 * a * t)))
        P = jnp.exp(A - B * x[:, None])
        e = jnp.maximum(100 * (1 - P[:, -1] - f * (P @ jnp.minimum(tau, 1))), 0)
        return x, (e.mean(), jnp.quantile(e, 0.975))

    times = dt * jnp.arange(1, dates + 1)
    _, (expected, peak) = lax.scan(step, jnp.zeros(paths), (times, random.split(key, dates)))
    return peak[29], expected, peak


def credit(key: Any, loadings: Any, paths: int) -> Any:
    keys = random.split(key, 3)
    shared = random.normal(keys[0], (paths, loadings.shape[1])) @ loadings.T
    own = jnp.sqrt(1 - (loadings**2).sum(1)) * random.normal(keys[1], shared.shape)
    w = jnp.sqrt(5 / random.chisquare(keys[2], 5, (paths, 1)))
    return jnp.quantile((w * (shared + own) < -3.36493).sum(1), 0.99)


def value_at_risk(key: Any, L: Any, paths: int) -> Any:
    return jnp.quantile(-(0.01 + 0.1 * random.normal(key, (paths, len(L))) @ L.T).mean(1), 0.95)


def hmc(
    key: Any, X: Any, y: Any, paths: int, steps: int = 100, eps: float = 0.05, leaps: int = 10
) -> Any:
    def density(b: Any) -> Any:
        z = b @ X.T
        return (y * z - jnp.log1p(jnp.exp(z))).sum(1) - 0.5 * (b * b).sum(1)

    def slope(b: Any) -> Any:
        return (y - jax.nn.sigmoid(b @ X.T)) @ X - b

    def leap(k: Any, state: Any) -> Any:
        q, m = state
        q += eps * m
        return q, m + jnp.where(k < leaps - 1, eps, eps / 2) * slope(q)

    def step(b: Any, keys: Any) -> Any:
        start = random.normal(keys[0], b.shape)
        q, m = lax.fori_loop(0, leaps, leap, (b, start + eps / 2 * slope(b)))
        gain = density(q) - density(b) + 0.5 * (start * start - m * m).sum(1)
        b = jnp.where((random.exponential(keys[1], (paths,)) > -gain)[:, None], q, b)
        return b, b

    _, trace = lax.scan(step, jnp.zeros((paths, X.shape[1])), random.split(key, (steps, 2)))
    return trace[steps // 2 :, :, -1].mean(), trace


def burn_in(key: Any, paths: int, steps: int = 1000, burn: int = 100) -> Any:
    def step(x: Any, keys: Any) -> Any:
        y = x + 2 * random.normal(keys[0], x.shape)
        x = jnp.where(2 * random.exponential(keys[1], x.shape) > y * y - x * x, y, x)
        return x, x

    trace = lax.scan(step, jnp.zeros(paths), random.split(key, (steps, 2)))[1][burn:]
    return trace.var(), trace


# The draws are made ahead of the loop, where they vectorise.
def single_spin(key: Any, flips: int, side: int = 128, beta: float = 0.5) -> Any:
    def flip(s: Any, draws: Any) -> Any:
        (i, j), u = draws
        around = s[i - 1, j] + s[(i + 1) % side, j] + s[i, j - 1] + s[i, (j + 1) % side]
        flipped = u < jnp.exp(-2 * beta * s[i, j] * around)
        return s.at[i, j].set(jnp.where(flipped, -s[i, j], s[i, j])), None

    keys = random.split(key)
    draws = random.randint(keys[0], (flips, 2), 0, side), random.uniform(keys[1], (flips,))
    return lax.scan(flip, jnp.ones((side, side), jnp.int32), draws)[0].mean()


def permutation_test(key: Any, data: Any, paths: int) -> Any:
    def gap(x: Any) -> Any:
        return abs(x[: len(x) // 2].mean() - x[len(x) // 2 :].mean())

    gaps = jax.vmap(lambda key: gap(random.permutation(key, data)))(random.split(key, paths))
    return (gaps >= gap(data)).mean()


def bootstrap_median(key: Any, data: Any, paths: int) -> Any:
    return jnp.median(random.choice(key, data, (paths, len(data))), axis=1).std()


def tail(key: Any, paths: int) -> Any:
    q = jnp.quantile(jnp.exp(random.normal(key, (paths,))), jnp.array([0.99, 0.5, 0.01]))
    return q[0], q


def entropy(key: Any, paths: int, classes: int = 4_000) -> Any:
    p = jax.nn.softmax(random.normal(key, (paths, classes)))
    return -(p * jnp.log(p)).sum() / paths


def local_vol(key: Any, paths: int, steps: int = 100) -> Any:
    spots = 100 * jnp.exp(jnp.linspace(-1.5, 1, 51))
    grid, dt = 0.2 * (spots / 100) ** -0.5, 1 / steps

    def step(S: Any, key: Any) -> Any:
        vol = jnp.interp(S, spots, grid)
        return S * jnp.exp(-(vol**2) / 2 * dt + vol * sqrt(dt) * random.normal(key, S.shape)), None

    S, _ = lax.scan(step, jnp.full(paths, 100.0), random.split(key, steps))
    return jnp.maximum(S - 100, 0).mean()
