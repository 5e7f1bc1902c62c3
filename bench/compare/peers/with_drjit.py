"""Dr.Jit's LLVM back end, with symbolic loops. Functions are frozen, so no call traces again."""

import itertools
from collections.abc import Callable
from typing import Any

import drjit as dr
from drjit.llvm import PCG32, Bool, Float, Float16, UInt32, UInt64

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call


def price(final: Any) -> Any:
    return dr.sum(dr.maximum(final - j.STRIKE, 0)) * (j.DISCOUNT / dr.width(final))


def repeat(count: int, step: Callable[..., Any], source: Any, *state: Any) -> Any:
    """The state after `count` steps, each of which takes the generator and the state."""
    return dr.while_loop(
        (UInt32(0), source, *state),
        lambda t, *_: t < count,
        lambda t, source, *state: (t + 1, source, *step(source, *state)),
    )[2:]


# Both of Box and Muller's values, for the jobs that can use two in a lane.
def normal_pair(source: Any) -> tuple[Any, Any]:
    radius = dr.sqrt(-2 * dr.log(1 - source.next_float32()))
    sine, cosine = dr.sincos(dr.two_pi * source.next_float32())
    return radius * sine, radius * cosine


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        if not dr.has_backend(dr.JitBackend.LLVM):
            raise ImportError("Dr.Jit found no LLVM library")
        dr.set_thread_count(threads)
        self.about = f"Dr.Jit {dr.__version__}"
        self.seeds = itertools.cycle([dr.opaque(UInt64, k << 40) for k in range(64)])

    def release(self) -> None:
        dr.flush_malloc_cache()

    def call(self, function: Callable[..., Any], n: int, *inputs: Any) -> Call:
        frozen = dr.freeze(lambda seed, *rest: function(PCG32(n, seed), *rest))

        def call() -> Any:
            result = frozen(next(self.seeds), *inputs)
            dr.sync_thread()
            return result

        return call

    def uniform(self, n: int) -> Call:
        return self.call(lambda source: source.next_float32(), n)

    def normal(self, n: int) -> Call:
        return self.call(lambda source: source.next_float32_normal(), n)

    def normal_f64(self, n: int) -> Call:
        return self.call(lambda source: source.next_float64_normal(), n)

    def dropout(self, n: int) -> Call:
        def run(source: Any, x: Any) -> Any:
            return dr.select(source.next_float32() < j.DROP, 0, x * (1 / (1 - j.DROP)))

        return self.call(run, n, Float(j.activations(n)))

    def permuted_f16(self, n: int) -> Call:
        return self.call(lambda source: Float16(Float(source.next_uint32() >> 30) - 2), n)

    # Dr.Jit has no gamma sampler. This is Marsaglia and Tsang's.
    def gamma(self, n: int) -> Call:
        d = 2 - 1 / 3

        def attempt(again: Any, source: Any, value: Any) -> Any:
            z = source.next_float32_normal()
            v = (1 + z * (9 * d) ** -0.5) ** 3
            good = (v > 0) & (dr.log(source.next_float32()) < z * z / 2 + d * (1 - v + dr.log(v)))
            return ~good, source, d * v

        def run(source: Any) -> Any:
            return dr.while_loop((Bool(True), source, Float(0)), lambda go, *_: go, attempt)[2]

        return self.call(run, n)

    def european(self, n: int) -> Call:
        def run(source: Any) -> Any:
            return price(j.SPOT * dr.exp(j.DRIFT + j.SIGMA * source.next_float32_normal()))

        return self.call(run, n)

    def asian(self, n: int) -> Call:
        def two_steps(source: Any, log_return: Any, total: Any) -> Any:
            for z in normal_pair(source):
                log_return = log_return + dr.fma(z, j.STEP_SIGMA, j.STEP_DRIFT)
                total = total + dr.exp(log_return)
            return log_return, total

        def run(source: Any) -> Any:
            _, total = repeat(j.STEPS // 2, two_steps, source, Float(0), Float(0))
            return price(total * (j.SPOT / j.STEPS))

        return self.call(run, n)

    def heston(self, n: int) -> Call:
        def step(source: Any, log_return: Any, variance: Any) -> Any:
            z1, other = normal_pair(source)
            z2 = j.RHO * z1 + j.RHO_REST * other
            v = dr.maximum(variance, 0)
            shock = dr.sqrt(v * j.DT)
            return (
                log_return + (j.RATE - v / 2) * j.DT + shock * z1,
                variance + j.KAPPA * j.DT * (j.THETA - v) + j.XI * shock * z2,
            )

        def run(source: Any) -> Any:
            log_return, _ = repeat(j.STEPS, step, source, Float(0), Float(j.THETA))
            return price(j.SPOT * dr.exp(log_return))

        return self.call(run, n)

    def bootstrap(self, n: int) -> Call:
        def run(source: Any, data: Any) -> Any:
            def add(source: Any, total: Any) -> Any:
                pick = UInt32(UInt64(source.next_uint32()) * j.SAMPLE >> 32)
                return (total + dr.gather(Float, data, pick),)

            return repeat(j.SAMPLE, add, source, Float(0))[0] / j.SAMPLE

        return self.call(run, n, Float(j.sample()))

    def ising(self, n: int) -> Call:
        def run(source: Any) -> Any:
            site = dr.arange(UInt32, n * n)
            y, x = site // n, site % n
            spins = dr.ones(Float, n * n)
            for half in range(2 * j.SWEEPS):
                if half % 2 == 0:
                    limit = dr.log(1 - source.next_float32()) * (-0.5 / j.BETA)
                around = sum(
                    dr.gather(Float, spins, (y + down) % n * n + (x + right) % n)
                    for down, right in ((1, 0), (n - 1, 0), (0, 1), (0, n - 1))
                )
                lucky = spins * around <= limit
                spins = dr.select(lucky & ((x + y) % 2 == half % 2), -spins, spins)
                dr.eval(spins, limit, source.state)
            return spins

        return self.call(run, n * n)

    def tokens(self, n: int) -> Call:
        def run(source: Any, logits: Any) -> Any:
            most = dr.repeat(dr.block_reduce(dr.ReduceOp.Max, logits, j.VOCABULARY), j.VOCABULARY)
            weights = dr.exp((logits - most) * (1 / j.TEMPERATURE))
            totals = dr.block_prefix_reduce(dr.ReduceOp.Add, weights, j.VOCABULARY, exclusive=False)
            row, last = dr.arange(UInt32, n) * j.VOCABULARY, j.VOCABULARY - 1
            target = source.next_float32() * dr.gather(Float, totals, row + last)
            return dr.binary_search(0, last, lambda k: dr.gather(Float, totals, row + k) < target)

        return self.call(run, n, Float(j.logits(n).ravel()))
