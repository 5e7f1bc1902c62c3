"""NumPy with its fastest generator, in place and in pieces that stay in the cache."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from bench.compare import jobs as j
from bench.compare.peers import Call
from bench.compare.peers.sharing import SharingPeer
from bench.compare.workloads import Workload, examples_in_numpy, sciences_in_numpy

F32 = np.float32
PIECE = 32_768
VERSIONS = vars(examples_in_numpy) | vars(sciences_in_numpy)


def payoffs(final: Any) -> float:
    final -= j.STRIKE
    return j.DISCOUNT * float(np.maximum(final, 0, out=final).sum())


def dropout(generator: Generator, out: Any, x: Any) -> Any:
    for start in range(0, len(out), PIECE):
        piece = generator.random(dtype=F32, out=out[start : start + PIECE])
        np.multiply(x[start : start + PIECE], piece >= j.DROP, out=piece)
        piece *= 1 / (1 - j.DROP)
    return out


def small_integers(generator: Generator, out: Any) -> Any:
    values = np.array([-2, -1, 0, 1], np.float16)
    return values.take(generator.integers(0, 4, out.shape, np.uint8), out=out, mode="clip")


def european(generator: Generator, n: int) -> float:
    total = 0.0
    for start in range(0, n, PIECE):
        z = generator.standard_normal(min(PIECE, n - start), F32)
        z *= j.SIGMA
        np.exp(z, out=z)
        z *= j.SPOT * np.exp(F32(j.DRIFT))
        total += payoffs(z)
    return total


def asian(generator: Generator, n: int) -> float:
    z, log_return, total = np.zeros((3, n), F32)
    for _ in range(j.STEPS):
        generator.standard_normal(dtype=F32, out=z)
        z *= j.STEP_SIGMA
        z += j.STEP_DRIFT
        log_return += z
        total += np.exp(log_return, out=z)
    return payoffs(total * (j.SPOT / j.STEPS))


def heston(generator: Generator, n: int) -> float:
    log_return, variance = np.zeros(n, F32), np.full(n, j.THETA, F32)
    for _ in range(j.STEPS):
        z1, other = generator.standard_normal((2, n), F32)
        v = np.maximum(variance, 0)
        shock = np.sqrt(v * j.DT)
        log_return += shock * z1 - j.DT / 2 * v
        variance += j.KAPPA * j.DT * (j.THETA - v)
        variance += shock * (j.XI * j.RHO * z1 + j.XI * j.RHO_REST * other)
    return payoffs(j.SPOT * np.exp(log_return + j.RATE))


def bootstrap(generator: Generator, out: Any, data: Any) -> Any:
    rows = PIECE // len(data)
    for start in range(0, len(out), rows):
        piece = out[start : start + rows]
        data.take(generator.integers(0, len(data), (len(piece), len(data)))).mean(1, out=piece)
    return out


def ising(generator: Generator, black: Any) -> Any:
    spins = np.ones(black.shape, np.int8)
    for _ in range(j.SWEEPS):
        limit = np.log1p(-generator.random(black.shape, F32)) * (-0.5 / j.BETA)
        for sites in (black, ~black):
            around = sum(np.roll(spins, by, axis) for by in (1, -1) for axis in (0, 1))
            spins *= 1 - 2 * (sites & (spins * around <= limit)).view(np.int8)
    return spins


def choose(generator: Generator, logits: Any) -> int:
    totals = np.exp((logits - logits.max()) * (1 / j.TEMPERATURE)).cumsum()
    return int(totals.searchsorted(totals[-1] * generator.random(dtype=F32)))


def tokens(generator: Generator, out: Any, logits: Any) -> Any:
    out[:] = [choose(generator, row) for row in logits]
    return out


def top_k(generator: Generator, out: Any, logits: Any) -> Any:
    for k, row in enumerate(logits):
        best = row.argpartition(-j.TOP)[-j.TOP :]
        out[k] = best[choose(generator, row[best])]
    return out


class Peer(SharingPeer):
    about = f"NumPy {np.__version__}"

    def has(self, workload: Workload) -> bool:
        return workload.function is not None or workload.program in VERSIONS

    def workload(self, workload: Workload) -> Call:
        if workload.function:
            return partial(workload.function, **workload.with_generator(self.generators[0]))
        return partial(VERSIONS[workload.program], self.generators[0], **workload.arguments())

    def uniform(self, n: int) -> Call:
        return self.fill(lambda g, out: g.random(dtype=F32, out=out), j.empty(n))

    def normal(self, n: int) -> Call:
        return self.fill(lambda g, out: g.standard_normal(dtype=F32, out=out), j.empty(n))

    def normal_f64(self, n: int) -> Call:
        return self.fill(lambda g, out: g.standard_normal(out=out), j.empty(n, np.float64))

    def dropout(self, n: int) -> Call:
        return self.fill(dropout, j.empty(n), j.activations(n))

    def permuted_f16(self, n: int) -> Call:
        return self.fill(small_integers, j.empty(n, np.float16))

    def gamma(self, n: int) -> Call:
        return self.fill(lambda g, out: g.standard_gamma(2, dtype=F32, out=out), j.empty(n))

    def european(self, n: int) -> Call:
        return self.estimate(european, n)

    def asian(self, n: int) -> Call:
        return self.estimate(asian, n)

    def heston(self, n: int) -> Call:
        return self.estimate(heston, n)

    def bootstrap(self, n: int) -> Call:
        data = j.sample()
        return self.fill(lambda g, out: bootstrap(g, out, data), j.empty(n))

    def ising(self, n: int) -> Call:
        black = j.checkerboard(n)
        return lambda: ising(self.generators[0], black)

    def tokens(self, n: int) -> Call:
        return self.fill(tokens, j.empty(n, np.int32), j.logits(n))

    def top_k(self, n: int) -> Call:
        return self.fill(top_k, j.empty(n, np.int32), j.logits(n))
