"""catenc through its Python package, on programs written as those of examples/ are."""

from functools import partial
from typing import Any

import numpy as np

import catenc as ct
from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call
from bench.compare.workloads import Workload

PRICE = f"return {j.DISCOUNT} * mean(maximum(final - {j.STRIKE}, 0))"

EUROPEAN = f"""
def main(n):
    final = {j.SPOT} * exp({j.DRIFT} + {j.SIGMA} * randn(n))
    {PRICE}
"""

ASIAN = f"""
def main(n, steps={j.STEPS}):
    log_return = zeros(n)
    total = zeros(n)
    for t in range(steps):
        log_return += {j.STEP_DRIFT} + {j.STEP_SIGMA} * randn(n)
        total += exp(log_return)
    final = total * ({j.SPOT} / steps)
    {PRICE}
"""

HESTON = f"""
def main(n, steps={j.STEPS}):
    log_return = zeros(n)
    variance = full(n, {j.THETA}, dtype=f32)
    for t in range(steps):
        z1 = randn(n)
        z2 = {j.RHO} * z1 + {j.RHO_REST} * randn(n)
        v = maximum(variance, 0)
        shock = sqrt(v * {j.DT})
        log_return += ({j.RATE} - v / 2) * {j.DT} + shock * z1
        variance += {j.KAPPA * j.DT} * ({j.THETA} - v) + {j.XI} * shock * z2
    final = {j.SPOT} * exp(log_return)
    {PRICE}
"""

BOOTSTRAP = "def main(data, n): return mean(data[randint(0, len(data), (n, len(data)))], axis=1)"

ISING = f"""
def update(spins, sites, limit):
    around = roll(spins, 1, 0) + roll(spins, -1, 0) + roll(spins, 1, 1) + roll(spins, -1, 1)
    return where(sites & (spins * around <= limit), -spins, spins)

def main(n, sweeps={j.SWEEPS}):
    black = (arange(n)[:, None] + arange(n)) % 2 == 0
    spins = ones((n, n), i8)
    for sweep in range(sweeps):
        limit = i8(exponential({0.5 / j.BETA}, (n, n)))
        spins = update(spins, black, limit)
        spins = update(spins, ~black, limit)
    return spins
"""

TOP_K = f"""
def main(logits, k={j.TOP}):
    best = argsort(-logits, axis=-1)[:, :k]
    choices = categorical(take_along_axis(logits, best, axis=-1) / {j.TEMPERATURE})
    return take_along_axis(best, choices[:, None], axis=-1)
"""


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        self.about = f"catenc {ct.__version__}"
        self.cipher: Any = generator.lower()
        self.threads = threads

    def call(self, text: str, *arguments: Any, **named: Any) -> Call:
        program = ct.compile(text, threads=self.threads)
        return partial(program, *arguments, generator=ct.Generator(0, self.cipher), **named)

    def has(self, workload: Workload) -> bool:
        return True

    def workload(self, workload: Workload) -> Call:
        if workload.function:
            generator = ct.Generator(0, self.cipher)
            script = ct.script(workload.function, threads=self.threads)
            return partial(script, **workload.with_generator(generator), generator=generator)
        return self.call(workload.text(), **workload.arguments())

    def uniform(self, n: int) -> Call:
        return self.call("rand(n)", n, out=j.empty(n))

    def normal(self, n: int) -> Call:
        return self.call("randn(n)", n, out=j.empty(n))

    def normal_f64(self, n: int) -> Call:
        return self.call("randn(n, dtype=f64)", n, out=j.empty(n, np.float64))

    def dropout(self, n: int) -> Call:
        return self.call(f"dropout(x, {j.DROP})", j.activations(n), out=j.empty(n))

    def permuted_f16(self, n: int) -> Call:
        view = j.empty(n, np.float16).reshape(j.BATCH, -1, j.COLUMNS).transpose(1, 2, 0)
        fill = self.call("def main(x):\n    x.random_(-2, 2)", view)
        return lambda: (fill(), view)[1]

    def gamma(self, n: int) -> Call:
        return self.call("gamma(2.0, 1.0, n)", n, out=j.empty(n))

    def european(self, n: int) -> Call:
        return self.call(EUROPEAN, n)

    def asian(self, n: int) -> Call:
        return self.call(ASIAN, n)

    def heston(self, n: int) -> Call:
        return self.call(HESTON, n)

    def bootstrap(self, n: int) -> Call:
        return self.call(BOOTSTRAP, j.sample(), n)

    def ising(self, n: int) -> Call:
        return self.call(ISING, n)

    def tokens(self, n: int) -> Call:
        return self.call(f"categorical(logits / {j.TEMPERATURE})", j.logits(n))

    def top_k(self, n: int) -> Call:
        return self.call(TOP_K, j.logits(n))
