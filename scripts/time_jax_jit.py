#!/usr/bin/env python3
"""Times catenc.jax.jit beside jax.jit, on one core. Needs JAX, and build/python on PYTHONPATH."""

import os
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax, random

import catenc

Function = Callable[[Any, Any], Any]  # of a key and a number


def european(key: Any, sigma: Any) -> Any:
    return jnp.maximum(100 * jnp.exp(sigma * random.normal(key, (10**6,))) - 100, 0).mean()


def asian(key: Any, sigma: Any) -> Any:
    def step(state: Any, key: Any) -> Any:
        spot = state[0] * jnp.exp(sigma * 252**-0.5 * random.normal(key))
        return (spot, state[1] + spot), None

    def payoff(key: Any) -> Any:
        (_, total), _ = lax.scan(step, (100.0, 0.0), random.split(key, 252))
        return jnp.maximum(total / 252 - 100, 0)

    return jax.vmap(payoff)(random.split(key, 10**4)).mean()


def maxima(key: Any, start: Any) -> Any:
    bins, values = random.split(key)
    where = random.randint(bins, (10**6,), 0, 1000)
    return jnp.full(1000, start).at[where].max(random.uniform(values, (10**6,)))


def functions() -> dict[str, Function]:
    key = random.key(0)
    weights = random.uniform(key, (1000,))
    covariance = jnp.cov(random.normal(key, (10, 100)))
    batch, hidden, last = (random.normal(key, (rows, 256)) / 16 for rows in (128, 256, 10))

    def loss(layers: Any) -> Any:
        return -jax.nn.log_softmax(jax.nn.relu(batch @ layers[0]) @ layers[1].T)[:, 0].mean()

    return {
        "European option, 1e6 paths": european,
        "its `grad`": jax.grad(european, 1),
        "Asian option, `vmap` of `scan`, 1e4 paths of 252 steps": asian,
        "`gamma`, 2e4": lambda key, a: random.gamma(key, 2 + a, (20_000,)),
        "`choice` with weights, 1e5": lambda key, a: random.choice(
            key, 1000, (10**5,), p=a * weights
        ),
        "`multivariate_normal`, 1e5 by 10": lambda key, a: random.multivariate_normal(
            key, jnp.zeros(10), a * covariance, (10**5,)
        ),
        "`x.at[i].max(v)`, 1e6": maxima,
        "`grad` of two dense layers, 128 by 256": lambda _, a: jax.grad(loss)(
            [a * hidden, a * last]
        ),
        "one `normal`": lambda key, a: a * random.normal(key),
    }


def best_milliseconds(function: Function) -> float:
    key, times = random.key(1), list[float]()
    jax.block_until_ready(function(key, 0.2))
    deadline = time.perf_counter() + 0.3
    while len(times) < 10 or time.perf_counter() < deadline:
        start = time.perf_counter()
        jax.block_until_ready(function(key, 0.2))
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before XLA makes its threads
    jax.config.update("jax_platforms", "cpu")
    print("| function | `jax.jit`, ms | `catenc.jax.jit`, ms | ratio |\n|---|---|---|---|")
    for name, function in functions().items():
        theirs = best_milliseconds(jax.jit(function))
        ours = best_milliseconds(catenc.jax.jit(function, threads=1))
        print(f"| {name} | {theirs:.3g} | {ours:.3g} | {theirs / ours:.2g} |")


if __name__ == "__main__":
    main()
