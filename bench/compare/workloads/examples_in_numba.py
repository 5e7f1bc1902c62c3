"""The programs of examples/workloads for which a plain Numba loop, in f64, is faster than NumPy."""

from math import exp, sqrt
from typing import Any

import numpy as np


def basket(g: Any, L: Any, paths: int, steps: int = 100) -> Any:
    n, dt, total = len(L), 1 / steps, 0.0
    z = np.empty(n)
    for _ in range(paths):
        x = np.zeros(n)
        for _ in range(steps):
            for i in range(n):
                z[i] = g.standard_normal()
                s = 0.0
                for j in range(i + 1):
                    s += L[i, j] * z[j]
                x[i] += 0.03 * dt + 0.2 * sqrt(dt) * s
        total += max(100 * np.exp(x).mean() - 100, 0)
    return exp(-0.05) * total / paths


def worst_of(g: Any, L: Any, paths: int, steps: int = 252) -> Any:
    n, dt, total = len(L), 1 / steps, 0.0
    z = np.empty(n)
    for _ in range(paths):
        S, knocked = np.ones(n), False
        for _ in range(steps):
            for i in range(n):
                z[i] = g.standard_normal()
                s = 0.0
                for j in range(i + 1):
                    s += L[i, j] * z[j]
                S[i] *= exp(0.03 * dt + 0.2 * sqrt(dt) * s)
                knocked |= S[i] < 0.8
        total += knocked * max(1 - S.min(), 0)
    return 100 * exp(-0.05) * total / paths


def strikes(g: Any, paths: int, steps: int = 100) -> Any:
    dt, total = 1 / steps, np.zeros(50)
    for _ in range(paths):
        S = 100.0
        for _ in range(steps):
            S *= exp(0.03 * dt + 0.2 * sqrt(dt) * g.standard_normal())
        for k in range(50):
            total[k] += max(S - 75 - k, 0)
    return exp(-0.05) * total[25] / paths


def single_spin(g: Any, flips: int, side: int = 128, beta: float = 0.5) -> Any:
    s = np.ones((side, side), np.int32)
    for _ in range(flips):
        i, j = int(g.random() * side), int(g.random() * side)
        around = s[i - 1, j] + s[(i + 1) % side, j] + s[i, j - 1] + s[i, (j + 1) % side]
        if g.random() < exp(-2 * beta * s[i, j] * around):
            s[i, j] = -s[i, j]
    return s.mean()


def local_vol(g: Any, paths: int, steps: int = 100) -> Any:
    spots = 100 * np.exp(np.linspace(-1.5, 1, 51))
    grid, dt, S = 0.2 * (spots / 100) ** -0.5, 1 / steps, np.full(paths, 100.0)
    for _ in range(steps):
        for p in range(paths):
            j = min(max(np.searchsorted(spots, S[p]) - 1, 0), 49)
            b = min(max((S[p] - spots[j]) / (spots[j + 1] - spots[j]), 0), 1)
            vol = (1 - b) * grid[j] + b * grid[j + 1]
            S[p] *= exp(-(vol**2) / 2 * dt + vol * sqrt(dt) * g.standard_normal())
    return np.maximum(S - 100, 0).mean()
