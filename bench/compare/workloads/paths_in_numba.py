"""The examples that take one path at a time, as plain Numba loops in f64."""

from typing import Any

import numpy as np


def slab(g: Any, paths: int, depth: float = 20.0, albedo: float = 0.99) -> Any:
    fates = np.zeros(3)
    for _ in range(paths):
        z, mu = 0.0, 1.0
        while True:
            z += mu * g.standard_exponential()
            if z < 0 or z > depth:
                fates[int(z > 0)] += 1
                break
            if g.random() > albedo:
                fates[2] += 1
                break
            mu = 2 * g.random() - 1
    return fates[0] / paths, fates[1] / paths, fates[2] / paths


def epidemic(g: Any, paths: int, r0: float, people: int = 1000) -> Any:
    total, time, sizes = 0, 0.0, np.zeros(10)
    for _ in range(paths):
        susceptible, infected = people - 1, 1
        while infected > 0:
            infection = r0 * susceptible * infected / people
            rate = infection + infected
            time += g.standard_exponential() / rate
            if g.random() * rate < infection:
                susceptible -= 1
                infected += 1
            else:
                infected -= 1
        total += people - susceptible
        sizes[min((people - susceptible) * 10 // people, 9)] += 1
    return total / paths, time / paths, sizes


def passage(g: Any, paths: int, limit: int = 20) -> Any:
    total = squares = 0.0
    for _ in range(paths):
        x = steps = 0
        while abs(x) < limit:
            x += 1 if g.random() < 0.5 else -1
            steps += 1
        total += steps
        squares += steps * steps
    return total / paths, squares / paths - (total / paths) ** 2
