"""JAX under jit. Keys are split ahead of the timing, and a fill reuses a donated buffer."""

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
from bench.compare.workloads import Workload, examples_in_jax

F32 = jnp.float32


def price(final: Any) -> Any:
    return j.DISCOUNT * jnp.maximum(final - j.STRIKE, 0).mean()


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        self.about = f"JAX {jax.__version__}"
        self.keys = itertools.cycle(list(random.split(random.PRNGKey(0), 64)))

    def call(self, function: Callable[..., Any], *inputs: Any) -> Call:
        jitted, keys, placed = jax.jit(function), self.keys, jax.device_put(inputs)
        return lambda: jitted(next(keys), *placed).block_until_ready()

    def fill(self, function: Callable[..., Any], *inputs: Any) -> Call:
        keys, placed = self.keys, jax.device_put(inputs)
        like = jax.eval_shape(function, next(keys), *placed)
        out = jnp.zeros(like.shape, like.dtype).block_until_ready()
        jitted = jax.jit(lambda _, *rest: function(*rest), donate_argnums=0, keep_unused=True)

        def call() -> Any:
            nonlocal out
            out = jitted(out, next(keys), *placed).block_until_ready()
            return out

        return call

    def has(self, workload: Workload) -> bool:
        return hasattr(examples_in_jax, workload.program)

    def workload(self, workload: Workload) -> Call:
        version = getattr(examples_in_jax, workload.program)
        jitted = jax.jit(partial(version, **{workload.unit: workload.size}))
        placed = jax.device_put(workload.arrays)

        def call() -> Any:
            with jax.enable_x64(workload.program in examples_in_jax.NEED_F64):
                return jax.block_until_ready(jitted(next(self.keys), **placed))

        return call

    def uniform(self, n: int) -> Call:
        return self.fill(lambda key: random.uniform(key, (n,), F32))

    def normal(self, n: int) -> Call:
        return self.fill(lambda key: random.normal(key, (n,), F32))

    def normal_f64(self, n: int) -> Call:
        return self.fill(lambda key: random.normal(key, (n,), jnp.float64))

    def dropout(self, n: int) -> Call:
        keep = np.float32(1 - j.DROP)
        return self.fill(
            lambda key, x: jnp.where(random.bernoulli(key, keep, (n,)), x / keep, 0),
            j.activations(n),
        )

    # JAX has no strides, so it fills the array that the others see through a view.
    def permuted_f16(self, n: int) -> Call:
        return self.fill(
            lambda key: (random.bits(key, (n,), jnp.uint32) >> 30).astype(jnp.float16) - 2
        )

    def gamma(self, n: int) -> Call:
        return self.fill(lambda key: random.gamma(key, np.float32(2), (n,), F32))

    def european(self, n: int) -> Call:
        return self.call(
            lambda key: price(j.SPOT * jnp.exp(j.DRIFT + j.SIGMA * random.normal(key, (n,), F32)))
        )

    def asian(self, n: int) -> Call:
        def step(state: Any, key: Any) -> Any:
            log_return = state[0] + j.STEP_DRIFT + j.STEP_SIGMA * random.normal(key, (n,), F32)
            return (log_return, state[1] + jnp.exp(log_return)), None

        def run(key: Any) -> Any:
            (_, total), _ = lax.scan(step, (jnp.zeros(n, F32),) * 2, random.split(key, j.STEPS))
            return price(total * (j.SPOT / j.STEPS))

        return self.call(run)

    def heston(self, n: int) -> Call:
        def step(state: Any, key: Any) -> Any:
            log_return, variance = state
            z1, other = random.normal(key, (2, n), F32)
            z2 = j.RHO * z1 + j.RHO_REST * other
            v = jnp.maximum(variance, 0)
            shock = jnp.sqrt(v * j.DT)
            log_return += (j.RATE - v / 2) * j.DT + shock * z1
            variance += j.KAPPA * j.DT * (j.THETA - v) + j.XI * shock * z2
            return (log_return, variance), None

        def run(key: Any) -> Any:
            start = jnp.zeros(n, F32), jnp.full(n, j.THETA, F32)
            (log_return, _), _ = lax.scan(step, start, random.split(key, j.STEPS))
            return price(j.SPOT * jnp.exp(log_return))

        return self.call(run)

    def bootstrap(self, n: int) -> Call:
        def run(key: Any, data: Any) -> Any:
            picks = random.randint(key, (n, j.SAMPLE), 0, j.SAMPLE, jnp.int32)
            return data.at[picks].get(mode="promise_in_bounds").mean(axis=1)

        return self.call(run, j.sample())

    def ising(self, n: int) -> Call:
        def run(key: Any, black: Any) -> Any:
            def sweep(spins: Any, key: Any) -> Any:
                limit = (random.exponential(key, (n, n), F32) * (0.5 / j.BETA)).astype(jnp.int8)
                for sites in (black, ~black):
                    around = sum(jnp.roll(spins, by, axis) for by in (1, -1) for axis in (0, 1))
                    spins = jnp.where(sites & (spins * around <= limit), -spins, spins)
                return spins, None

            return lax.scan(sweep, jnp.ones((n, n), jnp.int8), random.split(key, j.SWEEPS))[0]

        return self.call(run, j.checkerboard(n))

    def tokens(self, n: int) -> Call:
        return self.call(lambda key, x: random.categorical(key, x / j.TEMPERATURE), j.logits(n))

    def top_k(self, n: int) -> Call:
        def run(key: Any, logits: Any) -> Any:
            scores, best = lax.top_k(logits, j.TOP)
            choices = random.categorical(key, scores / j.TEMPERATURE)
            return jnp.take_along_axis(best, choices[:, None], axis=-1)

        return self.call(run, j.logits(n))
