"""`jax.grad` under jit, through a scan whose step is plain or checkpointed."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax, random

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call
from bench.compare.pricing.jobs import BUCKETS, GRID, GRID_STEPS, WIDTH, YEARS

Function = Callable[..., Any]


def buckets(vols: Any, key: Any, n: int, wrap: Function) -> Any:
    dt = YEARS / BUCKETS

    def step(state: Any, given: Any) -> Any:
        vol, z = given[0], random.normal(given[1], (n,))
        spot = state[0] * jnp.exp((j.RATE - vol**2 / 2) * dt + vol * math.sqrt(dt) * z)
        return (spot, state[1] + spot), None

    start = jnp.full(n, j.SPOT, jnp.float32), jnp.zeros(n)
    (_, total), _ = lax.scan(wrap(step), start, (vols, random.split(key, BUCKETS)))
    return math.exp(-j.RATE * YEARS) * jnp.maximum(total / BUCKETS - j.STRIKE, 0).mean()


def grid(vols: Any, key: Any, n: int, wrap: Function, blends_rows: bool) -> Any:
    (rows, columns), dt = GRID, 1 / GRID_STEPS
    i, rest = jnp.divmod(jnp.arange(GRID_STEPS) * (rows - 1), GRID_STEPS)

    def step(x: Any, given: Any) -> Any:
        early, late, a, key = given
        v = jnp.clip((x + WIDTH) / (2 * WIDTH), 0, 1) * (columns - 1)
        k = jnp.minimum(v.astype(jnp.int32), columns - 2)

        def at_spot(row: Any) -> Any:
            return (1 - (v - k)) * row[k] + (v - k) * row[k + 1]

        if blends_rows:
            vol = at_spot((1 - a) * early + a * late)
        else:
            vol = (1 - a) * at_spot(early) + a * at_spot(late)
        return x + (j.RATE - vol**2 / 2) * dt + vol * math.sqrt(dt) * random.normal(key, (n,)), None

    given = vols[i], vols[i + 1], rest / GRID_STEPS, random.split(key, GRID_STEPS)
    x, _ = lax.scan(wrap(step), jnp.zeros(n), given)
    return j.DISCOUNT * jnp.maximum(j.SPOT * jnp.exp(x) - j.STRIKE, 0).mean()


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        self.about = f"JAX {jax.__version__}"
        self.keys = itertools.cycle(list(random.split(random.PRNGKey(0), 64)))
        self.is_checkpointed = "checkpointed" in generator
        self.on_grid = partial(grid, blends_rows="blended" in generator)

    def wrap(self, step: Function) -> Any:
        return jax.checkpoint(step, prevent_cse=False) if self.is_checkpointed else step

    def call(self, function: Function, shape: Any, n: int) -> Call:
        jitted = jax.jit(lambda vols, key: function(vols, key, n, self.wrap))
        vols = jnp.full(shape, j.SIGMA, jnp.float32)
        return lambda: jax.block_until_ready(jitted(vols, next(self.keys)))

    def buckets_price(self, n: int) -> Call:
        return self.call(buckets, BUCKETS, n)

    def buckets(self, n: int) -> Call:
        return self.call(jax.value_and_grad(buckets), BUCKETS, n)

    def grid_price(self, n: int) -> Call:
        return self.call(self.on_grid, GRID, n)

    def grid(self, n: int) -> Call:
        return self.call(jax.value_and_grad(self.on_grid), GRID, n)
