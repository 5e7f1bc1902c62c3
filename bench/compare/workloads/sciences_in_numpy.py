"""The programs of sciences/ in plain vectorised NumPy."""

from math import cos, exp, log, pi, sqrt
from typing import Any

import numpy as np

F32 = np.float32


def lorenz(g: Any, paths: int, steps: int = 300, dt: float = 0.01, noise: float = 1.0) -> Any:
    def velocity(state: Any) -> Any:
        x, y, z = state.T
        return np.stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z], axis=1)

    state = np.array([1, 1, 20], F32) + g.standard_normal((paths, 3), F32)
    for _ in range(steps):
        kick = noise * sqrt(dt) * g.standard_normal((paths, 3), F32)
        slope = velocity(state)
        guess = state + dt * slope + kick
        state = state + dt / 2 * (slope + velocity(guess)) + kick
    return state[:, 2].mean(), state.std(0)


def lennard_jones(
    g: Any,
    steps: int,
    side: int = 5,
    density: float = 0.7,
    temperature: float = 1.2,
    friction: float = 5.0,
    dt: float = 0.005,
) -> Any:
    n = side**3
    box, i, keep = (n / density) ** (1 / 3), np.arange(n), exp(-friction * dt)
    x = np.stack([i % side, i // side % side, i // side**2], axis=1).astype(F32) * (box / side)
    v, energy = sqrt(temperature) * g.standard_normal((n, 3), F32), np.zeros(steps, F32)
    for t in range(steps):
        d = x[:, None, :] - x[None, :, :]
        d -= box * np.round(d / box)
        r2 = (d * d).sum(2)
        np.fill_diagonal(r2, np.inf)
        s6 = 1 / (r2 * r2 * r2)
        force = ((24 * s6 * (2 * s6 - 1) / r2)[:, :, None] * d).sum(1)
        energy[t] = 2 * (s6 * (s6 - 1)).sum() / n
        v = keep * (v + dt * force) + sqrt(temperature * (1 - keep**2)) * g.standard_normal(
            (n, 3), F32
        )
        x += dt * v
    return energy[steps // 2 :].mean(), energy


def forest_fire(
    g: Any, steps: int, side: int = 200, growth: float = 0.05, lightning: float = 0.001
) -> Any:
    forest, cover = np.zeros((side, side), np.int8), np.zeros(steps, F32)
    for t in range(steps):
        fire, tree = forest == 2, forest == 1
        near = (
            np.roll(fire, 1, 0) | np.roll(fire, -1, 0) | np.roll(fire, 1, 1) | np.roll(fire, -1, 1)
        )
        u = g.random((side, side), F32)
        catches = tree & (near | (u < lightning))
        grows = (forest == 0) & (u < growth)
        forest = (tree | grows).astype(np.int8)
        forest[catches] = 2
        cover[t] = (forest == 1).mean()
    return cover[steps // 2 :].mean(), cover


def particle_filter(g: Any, y: Any, particles: int) -> Any:
    x, likelihood, estimate = (
        sqrt(2) * g.standard_normal(particles, F32),
        0.0,
        np.zeros(len(y), F32),
    )
    for t in range(len(y)):
        x = (
            x / 2
            + 25 * x / (1 + x * x)
            + 8 * cos(1.2 * t)
            + sqrt(10) * g.standard_normal(particles, F32)
        )
        score = -0.5 * (y[t] - x * x / 20) ** 2
        best = score.max()
        w = np.exp(score - best)
        likelihood += float(best) + log(w.mean()) - 0.5 * log(2 * pi)
        w /= w.sum()
        estimate[t] = w @ x
        picks = np.searchsorted(
            np.cumsum(w), (g.random() + np.arange(particles, dtype=F32)) / particles
        )
        x = x[np.minimum(picks, particles - 1)]
    return likelihood, estimate


def gillespie(
    g: Any,
    cells: int,
    end: float = 10.0,
    transcribe: float = 2.0,
    translate: float = 5.0,
    decay: float = 1.0,
    dilute: float = 0.2,
) -> Any:
    change = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    counts, t = np.zeros((cells, 2), np.int64), np.zeros(cells, F32)
    while (t < end).any():
        rna, protein = counts.T.astype(F32)
        rates = np.stack(
            [np.full(cells, transcribe, F32), decay * rna, translate * rna, dilute * protein], 1
        )
        ladder = np.cumsum(rates, 1)
        t += g.standard_exponential(cells, F32) / ladder[:, -1]
        reaction = (ladder > (g.random(cells, F32) * ladder[:, -1])[:, None]).argmax(1)
        counts += change[reaction] * (t < end)[:, None]
    return counts[:, 1].mean(), np.bincount(np.minimum(counts[:, 1], 199), minlength=200)


def call_centre(g: Any, days: int, callers: int = 1_000, agents: int = 8, rate: float = 6.0) -> Any:
    free, now, rows = np.zeros((days, agents), F32), np.zeros(days, F32), np.arange(days)
    waits = np.zeros((days, callers), F32)
    for k in range(callers):
        now += g.standard_exponential(days, F32) / rate
        agent = free.argmin(1)
        start = np.maximum(now, free[rows, agent])
        free[rows, agent] = start + g.standard_exponential(days, F32)
        waits[:, k] = start - now
    settled = waits[:, callers // 4 :]
    return settled.mean(), (settled > 0.5).mean()


def gibbs_mixture(g: Any, data: Any, sweeps: int, k: int = 3) -> Any:
    centres, weights = np.linspace(-1, 1, k, dtype=F32), np.full(k, 1 / k, F32)
    trace = np.zeros((sweeps, k), F32)
    for t in range(sweeps):
        ladder = np.cumsum(weights * np.exp(-0.5 * (data[:, None] - centres) ** 2), 1)
        labels = (ladder > (g.random(len(data), F32) * ladder[:, -1])[:, None]).argmax(1)
        counts = np.bincount(labels, minlength=k).astype(F32)
        totals = np.bincount(labels, data, minlength=k).astype(F32)
        precision = counts + 0.01
        centres = totals / precision + g.standard_normal(k, F32) / np.sqrt(precision)
        shares = g.standard_gamma(counts + 1, dtype=F32)
        weights = shares / shares.sum()
        trace[t] = np.sort(centres)
    return trace[sweeps // 2 :, -1].mean(), trace


def spearman(g: Any, trials: int, n: int = 50, rho: float = 0.3) -> Any:
    x = g.standard_normal((trials, n), F32)
    y = rho * x + sqrt(1 - rho**2) * g.standard_normal((trials, n), F32)
    gaps = x.argsort(1).argsort(1) - y.argsort(1).argsort(1)
    r = 1 - 6 * (gaps**2).sum(1) / (n * (n**2 - 1))
    return r.mean(), (abs(r) * sqrt(n - 1) > 1.96).mean()


def wright_fisher(
    g: Any,
    loci: int,
    generations: int = 200,
    copies: int = 200,
    selection: float = 0.01,
    mutation: float = 0.001,
) -> Any:
    p, history = np.full(loci, 0.2, F32), np.zeros((generations, loci), F32)
    for t in range(generations):
        p = p * (1 + selection) / (1 + selection * p)
        p = p * (1 - mutation) + (1 - p) * mutation
        p = g.binomial(copies, p).astype(F32) / copies
        history[t] = p
    diversity = (2 * history * (1 - history)).mean(1)
    return diversity[-1], diversity, np.histogram(p, 20, (0, 1))[0]


def photons(
    g: Any,
    photons: int,
    bounces: int = 60,
    thickness: float = 4.0,
    albedo: float = 0.9,
    bins: int = 40,
) -> Any:
    depth, direction, weight = np.zeros(photons, F32), np.ones(photons, F32), np.ones(photons, F32)
    reflected, absorbed = 0.0, np.zeros(bins, F32)
    for _ in range(bounces):
        depth += direction * g.standard_exponential(photons, F32)
        reflected += float((weight * (depth < 0)).sum())
        weight *= (depth >= 0) & (depth < thickness)
        layer = np.clip((depth / thickness * bins).astype(np.int32), 0, bins - 1)
        absorbed += np.bincount(layer, weight * (1 - albedo), minlength=bins)
        weight *= albedo
        direction = 2 * g.random(photons, F32) - 1
    return reflected / photons, absorbed / photons
