"""The programs of examples/workloads for which plain NumPy is faster than a plain Numba loop."""

from math import exp, sqrt
from typing import Any

import numpy as np

F32 = np.float32


def american(g: Any, paths: int, steps: int = 50) -> Any:
    dt = 1 / steps
    S = 36 * np.exp(
        np.cumsum(0.04 * dt + 0.2 * sqrt(dt) * g.standard_normal((steps, paths), F32), 0)
    )
    value = np.maximum(40 - S[-1], 0)
    for t in range(steps - 2, -1, -1):
        value *= exp(-0.06 * dt)
        live = np.flatnonzero(S[t] < 40)
        s = S[t, live]
        x = s.astype(float) / 40
        B = np.stack([np.ones_like(x), x, x * x, x * x * x], 1)
        stop = 40 - s > B @ np.linalg.solve(B.T @ B, B.T @ value[live])
        value[live[stop]] = 40 - s[stop]
    return value.mean() * exp(-0.06 * dt)


def exposure(
    g: Any, paths: int, dates: int = 100, a: float = 0.05, sigma: float = 0.01, f: float = 0.03
) -> Any:
    dt, pay, x, rows = 10 / dates, np.arange(1, 11, dtype=F32), np.zeros(paths, F32), []
    for k in range(dates):
        t = (k + 1) * dt
        x = x * exp(-a * dt) + sigma * sqrt((1 - exp(-2 * a * dt)) / (2 * a)) * g.standard_normal(
            paths, F32
        )
        tau = np.maximum(pay - t, 0)
        B = (1 - np.exp(-a * tau)) / a
        A = -f * tau - B * (sigma**2 / (2 * a**2) * (1 - exp(-a * t)) ** 2)
        A -= B**2 * (sigma**2 / (4 * a) * (1 - exp(-2 * a * t)))
        P = np.exp(A - B * x[:, None])
        e = np.maximum(100 * (1 - P[:, -1] - f * (P @ np.minimum(tau, 1))), 0)
        rows.append((e.mean(), np.quantile(e, 0.975)))
    return rows[29][1]


def credit(g: Any, loadings: Any, paths: int) -> Any:
    own, losses = np.sqrt(1 - (loadings**2).sum(1)), []
    for _ in range(paths // 200):
        w = np.sqrt(5 / g.chisquare(5, (200, 1))).astype(F32)
        shared = g.standard_normal((200, loadings.shape[1]), F32) @ loadings.T
        losses.append((w * (shared + own * g.standard_normal(shared.shape, F32)) < -3.36493).sum(1))
    return np.quantile(np.concatenate(losses), 0.99)


def value_at_risk(g: Any, L: Any, paths: int) -> Any:
    return np.quantile(-(0.01 + 0.1 * g.standard_normal((paths, len(L)), F32) @ L.T).mean(1), 0.95)


def hmc(
    g: Any, X: Any, y: Any, paths: int, steps: int = 100, eps: float = 0.05, leaps: int = 10
) -> Any:
    def density(b: Any) -> Any:
        z = b @ X.T
        return (y * z - np.log1p(np.exp(z))).sum(1) - 0.5 * (b * b).sum(1)

    def slope(b: Any) -> Any:
        return (y - 1 / (1 + np.exp(-(b @ X.T)))) @ X - b

    b, trace = np.zeros((paths, X.shape[1]), F32), []
    for _ in range(steps):
        start = g.standard_normal(b.shape, F32)
        q, m = b, start + eps / 2 * slope(b)
        for k in range(leaps):
            q = q + eps * m
            m = m + (eps if k < leaps - 1 else eps / 2) * slope(q)
        gain = density(q) - density(b) + 0.5 * (start * start - m * m).sum(1)
        b = np.where((g.standard_exponential(paths) > -gain)[:, None], q, b)
        trace.append(b)
    return np.array(trace)[steps // 2 :, :, -1].mean()


def burn_in(g: Any, paths: int, steps: int = 1000, burn: int = 100) -> Any:
    x, trace = np.zeros(paths, F32), np.zeros((steps - burn, paths), F32)
    for t in range(steps):
        y = x + 2 * g.standard_normal(paths, F32)
        x = np.where(2 * g.standard_exponential(paths, F32) > y * y - x * x, y, x)
        if t >= burn:
            trace[t - burn] = x
    return trace.var()


def permutation_test(g: Any, data: Any, paths: int) -> Any:
    half = len(data) // 2
    shuffled = g.permuted(np.tile(data, (paths, 1)), axis=1)
    gaps = shuffled[:, :half].mean(1) - shuffled[:, half:].mean(1)
    return (abs(gaps) >= abs(data[:half].mean() - data[half:].mean())).mean()


def bootstrap_median(g: Any, data: Any, paths: int) -> Any:
    return np.median(data[g.integers(0, len(data), (paths, len(data)))], axis=1).std()


def tail(g: Any, paths: int) -> Any:
    return np.quantile(np.exp(g.standard_normal(paths, F32)), [0.99, 0.5, 0.01])[0]


def entropy(g: Any, paths: int, classes: int = 4_000) -> Any:
    z = g.standard_normal((paths, classes), F32)
    p = np.exp(z - z.max(1, keepdims=True))
    p /= p.sum(1, keepdims=True)
    return -(p * np.log(p)).sum() / paths
