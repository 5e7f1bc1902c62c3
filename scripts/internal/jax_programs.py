"""The JAX programs that compare_jax.py runs. Each takes a key and nothing else."""

from collections.abc import Callable
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
from jax import lax, random

Array: TypeAlias = Any  # JAX need not be installed for this to be type-checked
Program: TypeAlias = Callable[[Array], Any]


def heston(key: Array) -> Array:
    """Euler steps with full truncation, as a scan over split keys."""
    paths, steps = 512, 40
    dt = 1 / steps

    def step(state: tuple[Array, Array], key: Array) -> tuple[tuple[Array, Array], None]:
        log_spot, variance = state
        z, w = random.normal(key, (2, paths))
        v = jnp.maximum(variance, 0)
        log_spot += (0.05 - v / 2) * dt + jnp.sqrt(v * dt) * z
        variance += 2 * (0.04 - v) * dt + 0.3 * jnp.sqrt(v * dt) * (-0.7 * z + 0.51**0.5 * w)
        return (log_spot, variance), None

    start = (jnp.zeros(paths), jnp.full(paths, 0.04))
    (log_spot, _), _ = lax.scan(step, start, random.split(key, steps))
    return jnp.mean(jnp.maximum(100 * jnp.exp(log_spot) - 100, 0))


def asian_delta(key: Array) -> Array:
    """A price and its gradient, with the key split at every step."""

    def price(spot: Array) -> Array:
        def step(_: Array, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
            key, level, total = state
            key, draw = random.split(key)
            level *= jnp.exp(0.03 / 30 + 0.2 / 30**0.5 * random.normal(draw, (256,)))
            return key, level, total + level

        _, _, total = lax.fori_loop(0, 30, step, (key, jnp.full(256, spot), jnp.zeros(256)))
        return jnp.mean(jnp.maximum(total / 30 - 100, 0))

    return jax.value_and_grad(price)(100.0)


def ising(key: Array) -> Array:
    """Checkerboard Metropolis."""
    parity = (jnp.arange(16)[:, None] + jnp.arange(16)) % 2

    def sweep(t: Array, spins: Array) -> Array:
        field = sum(jnp.roll(spins, by, axis) for by in (1, -1) for axis in (0, 1))
        u = random.uniform(random.fold_in(key, t), spins.shape)
        return jnp.where((parity == t % 2) & (u < jnp.exp(-1.0 * spins * field)), -spins, spins)

    spins = lax.fori_loop(0, 24, sweep, jnp.ones((16, 16), jnp.int32))
    return spins, jnp.abs(spins.mean())


def losses(key: Array) -> Array:
    """Poisson claims of gamma size, which are both rejection loops."""
    first, second = random.split(key)
    claims = random.poisson(first, jnp.array([3.0, 40.0]), (100, 2))
    return claims, 1.5 * random.gamma(second, 2.0 * jnp.maximum(claims, 1)) * (claims > 0)


def bootstrap(key: Array) -> Array:
    """The standard error and 95% interval of a mean."""
    means = random.choice(key, jnp.arange(1.0, 101.0), (300, 100)).mean(axis=1)
    return means.std(), jnp.quantile(means, jnp.array([0.025, 0.975]))


def sample_tokens(key: Array) -> Array:
    """Top-k and nucleus sampling from batched logits."""
    keys = random.split(key, 3)
    logits = 3 * random.normal(keys[0], (8, 200))
    top, tokens = lax.top_k(logits, 10)
    chosen = random.categorical(keys[1], top / 0.8)
    ranked = jnp.sort(logits, descending=True)
    kept = jnp.cumsum(jax.nn.softmax(ranked), axis=1) < 0.9
    nucleus = random.categorical(keys[2], jnp.where(kept.at[:, 0].set(True), ranked, -jnp.inf))
    return jnp.take_along_axis(tokens, chosen[:, None], axis=1), nucleus


def init_layer(key: Array) -> Array:
    """Truncated-normal weights, dropout, and stochastic rounding to bf16."""
    keys = random.split(key, 4)
    weights = 0.02 * random.truncated_normal(keys[0], -2, 2, (24, 16))
    x = random.uniform(keys[1], (5, 24))
    hidden = jax.nn.gelu(x @ weights) * random.bernoulli(keys[2], 0.9, (5, 16)) / 0.9
    noisy = lax.bitcast_convert_type(x, jnp.uint32) + random.bits(keys[3], x.shape, jnp.uint16)
    return hidden, lax.bitcast_convert_type((noisy >> 16).astype(jnp.uint16), jnp.bfloat16)


def gemm_inputs(key: Array) -> Array:
    """Small whole numbers in f16, whose product is exact, from the `rbg` generator."""
    key = random.wrap_key_data(jnp.tile(random.key_data(key), 2), impl="rbg")
    a, b = (random.randint(k, (3, 9, 7), -2, 2).astype(jnp.float16) for k in random.split(key))
    product = jnp.einsum("lmk,lnk->mnl", a, b, preferred_element_type=jnp.float32)
    return a.transpose(1, 2, 0), product, random.uniform(key, (5, 3), jnp.bfloat16)


def metropolis(key: Array) -> Array:
    """A chain with a branch, whose states are all kept and counted into bins."""

    def step(x: Array, key: Array) -> tuple[Array, Array]:
        move, test = random.split(key)
        y = x + random.laplace(move)
        x = lax.cond(jnp.log(random.uniform(test)) < (x * x - y * y) / 2, lambda: y, lambda: x)
        return x, x

    _, chain = lax.scan(step, jnp.float32(0), random.split(key, 200))
    return chain, jnp.histogram(chain, 8, (-4.05, 4.05))[0]


def particle_filter(key: Array) -> Array:
    """Weighted resampling, and the time at which a walk first leaves a band."""
    keys = random.split(key, 3)
    particles = random.t(keys[0], 5.0, (64,))
    weights = jax.nn.softmax(-((particles - 1) ** 2))
    survivors = random.choice(keys[1], 64, (64,), p=weights)

    def walk(state: tuple[Array, Array]) -> tuple[Array, Array]:
        t, x = state
        return t + 1, x + random.rademacher(random.fold_in(keys[2], t), ())

    time, _ = lax.while_loop(lambda state: jnp.abs(state[1]) < 6, walk, (0, 0))
    return particles[survivors], jnp.bincount(survivors, length=64), time


def distributions(key: Array) -> Array:
    shape = (40,)
    return [
        random.beta(key, 0.5, 2.0, shape),
        random.binomial(key, 50, 0.3, shape),
        random.cauchy(key, shape),
        random.dirichlet(key, jnp.ones(3), shape),
        random.geometric(key, 0.2, shape),
        random.logistic(key, shape),
        random.pareto(key, 3.0, shape),
        random.permutation(key, 2000),
        random.weibull_min(key, 1.0, 2.0, shape),
    ]


def float_operations(key: Array) -> Array:
    special = jnp.array([0.0, -0.0, 0.5, -2.5, 1, 2, -3, 89, 1e30, jnp.inf, -jnp.inf, jnp.nan])
    x = jnp.concatenate([special, random.randint(key, (50,), -6000, 6000) / 1024])
    unary = [lax.sign, lax.round, jnp.round, lax.cbrt, lax.rsqrt, lax.logistic, lax.tan, lax.sinh]
    unary += [lax.cosh, lax.atanh, lax.lgamma, lax.erfc, lax.is_finite, lax.expm1, lax.cos]
    unary += [lax.asin, lax.acos, lax.atan, lax.asinh, lax.acosh]
    return [
        [function(x) for function in unary],
        lax.atan2(*jnp.meshgrid(x, x)),
        [lax.rem(x, x[::-1]), lax.pow(x, x[::-1]), lax.nextafter(x, x[::-1])],
        [x.astype(jnp.int8), x.astype(jnp.uint32), x.astype(bool), lax.clamp(-1.0, x, 2.0)],
        lax.reduce_precision(x, 4, 3),
    ]


def integer_operations(key: Array) -> Array:
    special = jnp.array([0, 1, -1, 7, -7, 31, 32, 33, -(2**31), 2**31 - 1])
    x = jnp.concatenate([special, random.randint(key, (6,), -99, 99)])
    binary = [lax.div, lax.rem, lax.shift_left, lax.shift_right_logical, lax.shift_right_arithmetic]
    return [
        [function(*jnp.meshgrid(y, y)) for function in binary for y in (x, x.astype(jnp.uint8))],
        [lax.population_count(x), lax.clz(x), lax.clz(x.astype(jnp.int16)), jnp.abs(x), ~x],
        [lax.bitcast_convert_type(x, jnp.uint8), x.reshape(8, 2).astype(jnp.int16).view(jnp.int32)],
    ]


def shape_operations(key: Array) -> Array:
    x = random.randint(key, (4, 6, 5), -9, 9)
    i = x[0, 0]
    window = (1, 3, 2), (1, 2, 1), ((0, 1), (2, 1), (-1, 0)), (1, 2, 1), (1, 1, 2)
    return [
        [x.reshape(8, 1, 15), x.T.reshape(2, 60), x[::-1, 1::2, :0], x[3:, ::-2, 1:4]],
        lax.pad(x, 7, [(1, -1, 0), (-2, 3, 1), (0, 0, 2)]),
        [lax.dynamic_slice(x, i[:3], (2, 3, 5)), lax.dynamic_update_slice(x, -x[:2, :1], i[:3])],
        [x[i, :, i], jnp.take(x, i, axis=1), jax.vmap(lambda row, k: row[k])(x, i[:4])],
        [
            x.at[i].add(x[0]),
            x.at[:, 2, 1:3].set(0),
            jax.vmap(lambda r, k: r.at[k].add(1))(x, i[:4]),
        ],
        [x.sum((0, 2)), x.max(1), x.argmin(0), (x > 0).any(2), x[:, :0].prod(1)],
        [lax.cummax(x, 1, reverse=True), lax.cumlogsumexp(x / 3, 2), x.cumsum(0)],
        lax.reduce_window(x, 0, lax.add, *window),
        [jnp.argsort(x, 1, descending=True), jnp.lexsort((x[0], x[1] / 4, x[2] > 0))],
        lax.switch(i[0], [lambda: x, lambda: -x, lambda: 2 * x]),
    ]


def bit_generators(key: Array) -> Array:
    state = jnp.tile(random.key_data(key), 2)
    return [
        lax.rng_bit_generator(state, shape, dtype, algorithm)
        for algorithm in (lax.RandomAlgorithm.RNG_THREE_FRY, lax.RandomAlgorithm.RNG_PHILOX)
        for dtype in (jnp.uint8, jnp.uint16, jnp.uint32)
        for shape in ((), (7,), (3, 4), (4, 3), (1, 5, 1))
    ]


JOBS: list[Program] = [
    heston,
    asian_delta,
    ising,
    losses,
    bootstrap,
    sample_tokens,
    init_layer,
    gemm_inputs,
    metropolis,
    particle_filter,
]
OPERATIONS: list[Program] = [
    distributions,
    float_operations,
    integer_operations,
    shape_operations,
    bit_generators,
]


def uniform(key: Array) -> Array:
    return random.uniform(key, (1_000_000,))


def normal(key: Array) -> Array:
    return random.normal(key, (1_000_000,))


def european_option(key: Array) -> Array:
    payoff = jnp.exp(-0.05) * jnp.maximum(100 * jnp.exp(0.03 + 0.2 * normal(key)) - 100, 0)
    return payoff.mean(), payoff.std() / 1000


def european_price(key: Array) -> Array:
    return european_option(key)[0]


TIMED: list[Program] = [uniform, normal, european_option, european_price]
