"""JAX functions as their users write them, under `jax.jit` or under `catenc.jax.jit`."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, random

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call

Function = Callable[[Any, Any], Any]  # of a key, and a number that keeps XLA from folding it all


def european(n: int, key: Any, sigma: Any) -> Any:
    return jnp.maximum(j.SPOT * jnp.exp(sigma * random.normal(key, (n,))) - j.STRIKE, 0).mean()


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        self.about = f"JAX {jax.__version__}"
        self.keys = itertools.cycle(list(random.split(random.key(1), 64)))
        self.jit: Callable[[Function], Function] = jax.jit
        if "catenc" in generator:
            import catenc.jax

            self.jit = partial(catenc.jax.jit, threads=threads)

    def call(self, function: Function) -> Call:
        jitted, keys = self.jit(function), self.keys
        if self.jit is not jax.jit:
            key = next(keys)
            own, xla = (np.asarray(each(key, j.SIGMA)) for each in (jitted, jax.jit(function)))
            # Floats differ in their last bits, so a few choices and rejections go the other way.
            if own.shape != xla.shape or np.isclose(own, xla, 1e-3, 1e-6).mean() < 0.99:
                raise ValueError("its result is not XLA's")
        return lambda: jitted(next(keys), j.SIGMA).block_until_ready()

    def jit_european(self, n: int) -> Call:
        return self.call(partial(european, n))

    def jit_vega(self, n: int) -> Call:
        return self.call(jax.grad(partial(european, n), 1))

    def jit_asian(self, n: int) -> Call:
        def price(key: Any, sigma: Any) -> Any:
            def step(state: Any, key: Any) -> Any:
                spot = state[0] * jnp.exp(sigma * j.DT**0.5 * random.normal(key))
                return (spot, state[1] + spot), None

            def payoff(key: Any) -> Any:
                (_, total), _ = lax.scan(step, (j.SPOT, 0.0), random.split(key, j.STEPS))
                return jnp.maximum(total / j.STEPS - j.STRIKE, 0)

            return jax.vmap(payoff)(random.split(key, n)).mean()

        return self.call(price)

    def jit_gamma(self, n: int) -> Call:
        return self.call(lambda key, a: random.gamma(key, 2 + a, (n,)))

    def jit_choice(self, n: int) -> Call:
        weights = random.uniform(random.key(0), (1000,))
        return self.call(lambda key, a: random.choice(key, 1000, (n,), p=a * weights))

    def jit_multivariate(self, n: int) -> Call:
        mean, covariance = jnp.zeros(10), jnp.cov(random.normal(random.key(0), (10, 100)))
        return self.call(lambda key, a: random.multivariate_normal(key, mean, a * covariance, (n,)))

    def jit_scatter(self, n: int) -> Call:
        def maxima(key: Any, start: Any) -> Any:
            bins, values = random.split(key)
            where = random.randint(bins, (n,), 0, 1000)
            return jnp.full(1000, start).at[where].max(random.uniform(values, (n,)))

        return self.call(maxima)

    def jit_dense(self, n: int) -> Call:
        batch, hidden, last = (random.normal(random.key(k), (k, 256)) / 16 for k in (n, 256, 10))

        def loss(first: Any, second: Any) -> Any:
            return -jax.nn.log_softmax(jax.nn.relu(batch @ first) @ second.T)[:, 0].mean()

        gradient = jax.grad(loss, (0, 1))
        return self.call(lambda _, a: jnp.concatenate(gradient(a * hidden, a * last)))

    def jit_solve(self, n: int) -> Call:
        matrix = jnp.eye(n) + random.normal(random.key(0), (n, n)) / n
        return self.call(lambda _, a: jnp.linalg.solve(a * matrix, jnp.ones(n)))

    def jit_scalar(self, n: int) -> Call:
        return self.call(lambda key, a: a * random.normal(key))
