"""What every peer must compute: each job's constants, its inputs, and the check of its result."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# The options, as in examples/. native/jobs.h repeats the numbers.
SPOT = STRIKE = 100.0
RATE, SIGMA, STEPS = 0.05, 0.2, 252
THETA, KAPPA, XI, RHO = 0.04, 2.0, 0.3, -0.7
DT = 1 / STEPS
DISCOUNT = math.exp(-RATE)
DRIFT = RATE - SIGMA**2 / 2
STEP_DRIFT, STEP_SIGMA = DRIFT * DT, SIGMA * math.sqrt(DT)
RHO_REST = math.sqrt(1 - RHO**2)

DROP = 0.1
BATCH, COLUMNS = 4, 512  # of the permuted fill
SAMPLE = 1000  # the bootstrap's data
BETA, SWEEPS, SIDE = 0.5, 20, 256
VOCABULARY, TOP, TEMPERATURE = 32_768, 50, 0.8


def empty(size: int, dtype: Any = np.float32) -> NDArray[Any]:
    """Memory for a result, aligned to a cache line, whose pages exist already."""
    raw = np.full(size * np.dtype(dtype).itemsize + 64, 0xFF, np.uint8)
    start = -raw.ctypes.data % 64
    return np.frombuffer(raw, dtype, size, start)


def activations(size: int) -> Floats:
    ones = empty(size)
    ones.fill(1)
    return ones


def sample() -> Floats:
    return np.arange(1, SAMPLE + 1, dtype=np.float32)


def logits(rows: int) -> Floats:
    """Every row has the same numbers, in an order of its own."""
    generator = np.random.default_rng(0)
    row = 2 * generator.standard_normal(VOCABULARY, np.float32)
    return np.stack([generator.permutation(row) for _ in range(rows)])


def checkerboard(side: int) -> NDArray[np.bool_]:
    return np.asarray(np.add.outer(np.arange(side), np.arange(side)) % 2 == 0)


def chosen_logit(top: int) -> tuple[float, float]:
    """The mean and deviation of the logit of a token that is drawn from the `top` likeliest."""
    scores = np.sort(logits(1)[0].astype(np.float64))[-top:]
    weights = np.exp(scores / TEMPERATURE)
    mean = float(np.average(scores, weights=weights))
    return mean, math.sqrt(np.average((scores - mean) ** 2, weights=weights))


@dataclass(frozen=True)
class Job:
    title: str
    size: int
    unit: str  # what the size counts
    mean: float  # of one value, or of one term of an estimate
    deviation: float
    result: str = (
        "float32"  # the type of `size` values; or "estimate", "lattice", "tokens" or "any"
    )

    def check(self, size: int, result: Any) -> float:
        """Raises ValueError unless the result could be right. Gives a digest of it."""
        values = np.asarray(result).ravel(order="K")
        expected = {"estimate": 1, "lattice": size * size}.get(self.result, size)
        if values.size != expected:
            raise ValueError(f"{values.size} values, not {expected}")
        if self.result.startswith("float") and values.dtype != self.result:
            raise ValueError(f"type {values.dtype}, not {self.result}")
        if self.result == "tokens":
            values = logits(size)[np.arange(size), values]
        mean = float(values.mean(dtype=np.float64))
        if not abs(mean - self.mean) <= 6 * self.deviation / math.sqrt(size):
            raise ValueError(f"mean {mean}, not {self.mean}")
        head = values[:1_000_000].astype(np.float64)
        spread_is_right = abs(head.std() / self.deviation - 1) <= 10 / math.sqrt(head.size)
        if self.result.startswith("float") and not spread_is_right:
            raise ValueError(f"deviation {head.std()}, not {self.deviation}")
        return float((head * np.arange(1, head.size + 1)).sum())


FILL = 786_432
JOBS = {
    "uniform": Job("uniform", FILL, "values", 0.5, math.sqrt(1 / 12)),
    "normal": Job("normal", FILL, "values", 0, 1),
    "normal_f64": Job("normal f64", FILL, "values", 0, 1, "float64"),
    "dropout": Job("dropout", FILL, "values", 1, math.sqrt(DROP / (1 - DROP))),
    "permuted_f16": Job("permuted f16 fill", FILL, "values", -0.5, math.sqrt(1.25), "float16"),
    "gamma": Job("gamma", FILL // 4, "values", 2, math.sqrt(2)),
    "european": Job("European", FILL, "paths", 10.4505836, 14.72, "estimate"),
    "asian": Job("Asian", 16_384, "paths", 5.7818, 8.0, "estimate"),
    "heston": Job("Heston", 16_384, "paths", 10.3942186, 12.5, "estimate"),
    "bootstrap": Job(
        "bootstrap", 2048, "resamples", (SAMPLE + 1) / 2, math.sqrt((SAMPLE**2 - 1) / 12 / SAMPLE)
    ),
    # Onsager's magnetisation. That of one lattice of side n varies by about 0.9 / n.
    "ising": Job("Ising", SIDE, "sites a side", 0.9113194, 0.9 / math.sqrt(SIDE), "lattice"),
    "tokens": Job("token sampling", 64, "rows", *chosen_logit(VOCABULARY), "tokens"),
    "top_k": Job("top-k sampling", 64, "rows", *chosen_logit(TOP), "tokens"),
}

# For peers/pytorch_block.py alone.
_HALVES = Job("", FILL, "values", 0.5, 0.5)
TORCH_JOBS = {
    f"torch_{name}": replace(job, title=title)
    for name, job, title in (
        ("uniform", JOBS["uniform"], "`uniform_`"),
        ("normal", JOBS["normal"], "`normal_`"),
        ("bernoulli", _HALVES, "`bernoulli_`"),
        ("random", JOBS["permuted_f16"], "`random_`, permuted f16"),
        ("randint", replace(JOBS["permuted_f16"], result="int64"), "`randint`, i64"),
        ("randn", JOBS["normal"], "`randn`"),
        ("dropout", JOBS["dropout"], "`dropout`"),
        ("dropout_backward", JOBS["dropout"], "`dropout` and its gradient"),
        ("compiled_random", JOBS["permuted_f16"], "compiled `random_`, permuted, to f16"),
        ("compiled_normal", JOBS["normal"], "compiled `normal_`"),
        ("compiled_dropout", JOBS["dropout"], "compiled `dropout` and its gradient"),
        ("small_normal", replace(JOBS["normal"], size=64), "`normal_`"),
        ("small_dropout", replace(JOBS["dropout"], size=64), "`dropout`"),
        ("small_sum", Job("", 64, "values", 0, 1, "any"), "`add_`"),
    )
}


@dataclass(frozen=True)
class JaxJob:
    """A function of peers/jax_jit.py. That compares catenc's results with XLA's, key for key."""

    title: str
    size: int
    unit: str
    is_seeded: bool = False  # it draws nothing

    def check(self, size: int, result: Any) -> float:
        digest = float(np.asarray(result).sum(dtype=np.float64))
        if not math.isfinite(digest):
            raise ValueError(f"the result's sum is {digest}")
        return digest


JAX_JOBS = {
    "jit_european": JaxJob("European", 10**6, "paths"),
    "jit_vega": JaxJob("its `grad`", 10**6, "paths"),
    "jit_asian": JaxJob("Asian, as a `vmap` of a `scan`", 10**4, "paths"),
    "jit_gamma": JaxJob("`gamma`", 20_000, "values"),
    "jit_choice": JaxJob("`choice` with weights", 10**5, "values"),
    "jit_multivariate": JaxJob("`multivariate_normal` of 10", 10**5, "rows"),
    "jit_scatter": JaxJob("`x.at[i].max(v)`", 10**6, "updates"),
    "jit_dense": JaxJob("`grad` of two dense layers of 256", 128, "rows", is_seeded=True),
    "jit_solve": JaxJob("`linalg.solve`", 300, "rows", is_seeded=True),
    "jit_scalar": JaxJob("one `normal`", 1, "value"),
}
