"""Numba: a scalar loop for each job, with fast maths, on NumPy's fastest generator."""

import math
from functools import partial
from typing import Any

import numba
import numpy as np

from bench.compare import jobs as j
from bench.compare.peers import Call
from bench.compare.peers.sharing import SharingPeer
from bench.compare.workloads import Workload, examples_in_numba, paths_in_numba

F32 = np.float32
VERSIONS = vars(examples_in_numba) | vars(paths_in_numba)
jit = numba.njit(nogil=True, fastmath=True, error_model="numpy")


def uniform(generator: Any, out: Any) -> Any:
    for k in range(out.size):
        out[k] = generator.random(dtype=F32)
    return out


# The f64 sampler is the faster one here, so it serves f32 results too.
def normal(generator: Any, out: Any) -> Any:
    for k in range(out.size):
        out[k] = generator.standard_normal()
    return out


def dropout(generator: Any, out: Any, x: Any) -> Any:
    for k in range(out.size):
        out[k] = x[k] * F32(1 / (1 - j.DROP)) * (generator.random(dtype=F32) >= j.DROP)
    return out


def gamma(generator: Any, out: Any) -> Any:
    for k in range(out.size):
        out[k] = generator.standard_gamma(2.0)
    return out


def european(generator: Any, n: int) -> float:
    total = 0.0
    for _ in range(n):
        final = j.SPOT * math.exp(F32(j.DRIFT + j.SIGMA * generator.standard_normal()))
        total += max(final - j.STRIKE, 0)
    return j.DISCOUNT * total


def asian(generator: Any, n: int) -> float:
    payoffs = 0.0
    for _ in range(n):
        log_return = total = 0.0
        for _ in range(j.STEPS):
            log_return += j.STEP_DRIFT + j.STEP_SIGMA * generator.standard_normal()
            total += math.exp(F32(log_return))
        payoffs += max(total * (j.SPOT / j.STEPS) - j.STRIKE, 0)
    return j.DISCOUNT * payoffs


def heston(generator: Any, n: int) -> float:
    payoffs = 0.0
    for _ in range(n):
        log_return, variance = 0.0, j.THETA
        for _ in range(j.STEPS):
            z1 = generator.standard_normal()
            z2 = j.RHO * z1 + j.RHO_REST * generator.standard_normal()
            v = max(variance, 0.0)
            shock = math.sqrt(v * j.DT)
            log_return += (j.RATE - v / 2) * j.DT + shock * z1
            variance += j.KAPPA * j.DT * (j.THETA - v) + j.XI * shock * z2
        payoffs += max(j.SPOT * math.exp(log_return) - j.STRIKE, 0)
    return j.DISCOUNT * payoffs


def bootstrap(generator: Any, out: Any, data: Any) -> Any:
    for k in range(out.size):
        total = F32(0)
        for pick in generator.integers(0, data.size, data.size, np.uint32):
            total += data[pick]
        out[k] = total / data.size
    return out


def ising(generator: Any, n: int) -> Any:
    spins = np.ones((n, n), np.int8)
    chances = np.exp(-2 * j.BETA * np.arange(-4, 5))
    for half in range(2 * j.SWEEPS):
        for y in range(n):
            above, row, below = spins[y - 1], spins[y], spins[y + 1 - n]
            for x in range((y + half) % 2, n, 2):
                around = above[x] + below[x] + row[x - 1] + row[x + 1 - n]
                if generator.random() < chances[row[x] * around + 4]:
                    row[x] = -row[x]
    return spins


def choose_token(generator: Any, logits: Any) -> Any:
    totals = np.exp((logits - logits.max()) * F32(1 / j.TEMPERATURE)).cumsum()
    return np.searchsorted(totals, totals[-1] * generator.random())


choose = jit(choose_token)


def tokens(generator: Any, out: Any, logits: Any) -> Any:
    for k in range(out.size):
        out[k] = choose(generator, logits[k])
    return out


def top_k(generator: Any, out: Any, logits: Any) -> Any:
    for k in range(out.size):
        scores, best = np.full(j.TOP, F32(-1e30)), np.zeros(j.TOP, np.int32)
        for token, score in enumerate(logits[k]):
            if score > scores[0]:
                place = 0
                while place + 1 < j.TOP and scores[place + 1] < score:
                    scores[place], best[place] = scores[place + 1], best[place + 1]
                    place += 1
                scores[place], best[place] = score, token
        out[k] = best[choose(generator, scores)]
    return out


class Peer(SharingPeer):
    about = f"Numba {numba.__version__}"

    def has(self, workload: Workload) -> bool:
        return workload.program in VERSIONS

    def workload(self, workload: Workload) -> Call:
        kernel = jit(VERSIONS[workload.program])
        return partial(kernel, self.generators[0], **workload.arguments())

    def uniform(self, n: int) -> Call:
        return self.fill(jit(uniform), j.empty(n))

    def normal(self, n: int) -> Call:
        return self.fill(jit(normal), j.empty(n))

    def normal_f64(self, n: int) -> Call:
        return self.fill(jit(normal), j.empty(n, np.float64))

    def dropout(self, n: int) -> Call:
        return self.fill(jit(dropout), j.empty(n), j.activations(n))

    def gamma(self, n: int) -> Call:
        return self.fill(jit(gamma), j.empty(n))

    def european(self, n: int) -> Call:
        return self.estimate(jit(european), n)

    def asian(self, n: int) -> Call:
        return self.estimate(jit(asian), n)

    def heston(self, n: int) -> Call:
        return self.estimate(jit(heston), n)

    def bootstrap(self, n: int) -> Call:
        data, kernel = j.sample(), jit(bootstrap)
        return self.fill(lambda generator, out: kernel(generator, out, data), j.empty(n))

    def ising(self, n: int) -> Call:
        kernel = jit(ising)
        return lambda: kernel(self.generators[0], n)

    def tokens(self, n: int) -> Call:
        return self.fill(jit(tokens), j.empty(n, np.int32), j.logits(n))

    def top_k(self, n: int) -> Call:
        return self.fill(jit(top_k), j.empty(n, np.int32), j.logits(n))
