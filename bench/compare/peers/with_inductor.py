"""torch.compile. It would unroll a loop, so one step is compiled and Python repeats it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import torch._inductor.config

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call
from bench.compare.peers.with_torch import choose, choose_top, empty, permuted, price, start, sweep


def compiled(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    return partial(torch.compile(function, fullgraph=True), *arguments)


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        self.about = start(threads) + ", Inductor"
        torch._inductor.config.compile_threads = 1
        # On a CPU, eager mode's samplers are several times as fast as those that Inductor fuses.
        torch._inductor.config.fallback_random = True
        # The first compilation probes the C++ compiler and builds a header. No job pays for that.
        compiled(lambda x: x + 1, torch.ones(64))()

    def uniform(self, n: int) -> Call:
        return compiled(lambda out: out.uniform_(), empty(n))

    def normal(self, n: int) -> Call:
        return compiled(lambda out: out.normal_(), empty(n))

    def normal_f64(self, n: int) -> Call:
        return compiled(lambda out: out.normal_(), empty(n, np.float64))

    def dropout(self, n: int) -> Call:
        def run(x: Any, out: Any) -> Any:
            return out.copy_(torch.where(torch.rand_like(x) < j.DROP, 0, x / (1 - j.DROP)))

        return compiled(run, torch.from_numpy(j.activations(n)), empty(n))

    def permuted_f16(self, n: int) -> Call:
        return compiled(lambda out: out.copy_(torch.randint_like(out, -2, 2)), permuted(n))

    def gamma(self, n: int) -> Call:
        return compiled(lambda shape: torch._standard_gamma(shape), torch.full((n,), 2.0))

    def european(self, n: int) -> Call:
        return compiled(lambda n: price(j.SPOT * (j.DRIFT + j.SIGMA * torch.randn(n)).exp()), n)

    def asian(self, n: int) -> Call:
        def advance(log_return: Any, total: Any) -> None:
            log_return += j.STEP_DRIFT + j.STEP_SIGMA * torch.randn_like(total)
            total += log_return.exp()

        step = compiled(advance)

        def run() -> Any:
            log_return, total = torch.zeros(n), torch.zeros(n)
            for _ in range(j.STEPS):
                step(log_return, total)
            return price(total.mul_(j.SPOT / j.STEPS))

        return run

    def heston(self, n: int) -> Call:
        def advance(log_return: Any, variance: Any) -> None:
            z1 = torch.randn_like(variance)
            z2 = j.RHO * z1 + j.RHO_REST * torch.randn_like(variance)
            v = variance.relu()
            shock = (v * j.DT).sqrt()
            log_return += (j.RATE - v / 2) * j.DT + shock * z1
            variance += j.KAPPA * j.DT * (j.THETA - v) + j.XI * shock * z2

        step = compiled(advance)

        def run() -> Any:
            log_return, variance = torch.zeros(n), torch.full((n,), j.THETA)
            for _ in range(j.STEPS):
                step(log_return, variance)
            return price(log_return.exp_().mul_(j.SPOT))

        return run

    def bootstrap(self, n: int) -> Call:
        data = torch.from_numpy(j.sample())
        return compiled(lambda data: data[torch.randint(j.SAMPLE, (n, j.SAMPLE))].mean(1), data)

    def ising(self, n: int) -> Call:
        step, black = compiled(sweep), torch.from_numpy(j.checkerboard(n))

        def run() -> Any:
            spins = torch.ones(n, n)
            for _ in range(j.SWEEPS):
                spins = step(spins, black)
            return spins

        return run

    def tokens(self, n: int) -> Call:
        return compiled(choose, torch.from_numpy(j.logits(n)))

    def top_k(self, n: int) -> Call:
        return compiled(choose_top, torch.from_numpy(j.logits(n)))
