"""PyTorch's eager mode, in place wherever it can be."""

from typing import Any

import numpy as np
import torch

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call


def empty(n: int, dtype: Any = np.float32) -> Any:
    return torch.from_numpy(j.empty(n, dtype))


def permuted(n: int) -> Any:
    return empty(n, np.float16).view(j.BATCH, -1, j.COLUMNS).permute(1, 2, 0)


def price(final: Any) -> Any:
    return j.DISCOUNT * final.sub_(j.STRIKE).relu_().mean()


def sweep(spins: Any, black: Any) -> Any:
    chance = torch.rand_like(spins)
    for sites in (black, ~black):
        around = spins.roll(1, 0) + spins.roll(-1, 0) + spins.roll(1, 1) + spins.roll(-1, 1)
        flips = sites & (chance < around.mul_(spins).mul_(-2 * j.BETA).exp_())
        spins = torch.where(flips, -spins, spins)
    return spins


# By the running total, which is several times as fast as torch.multinomial.
def choose(logits: Any) -> Any:
    totals = (logits / j.TEMPERATURE).softmax(-1).cumsum(-1)
    return torch.searchsorted(totals, torch.rand(len(logits), 1) * totals[:, -1:])


def choose_top(logits: Any) -> Any:
    scores, best = logits.topk(j.TOP, sorted=False)
    return best.gather(-1, choose(scores))


def start(threads: int) -> str:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    return f"PyTorch {torch.__version__}, {torch.backends.cpu.get_cpu_capability()}"


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        self.about = start(threads)

    def uniform(self, n: int) -> Call:
        out = empty(n)
        return lambda: out.uniform_()

    def normal(self, n: int) -> Call:
        out = empty(n)
        return lambda: out.normal_()

    def normal_f64(self, n: int) -> Call:
        out = empty(n, np.float64)
        return lambda: out.normal_()

    def dropout(self, n: int) -> Call:
        x, out = torch.from_numpy(j.activations(n)), empty(n)
        return lambda: out.bernoulli_(1 - j.DROP).mul_(x).mul_(1 / (1 - j.DROP))

    def permuted_f16(self, n: int) -> Call:
        view = permuted(n)
        return lambda: view.random_(-2, 2)

    def gamma(self, n: int) -> Call:
        shape = torch.full((n,), 2.0)
        return lambda: torch._standard_gamma(shape)

    def european(self, n: int) -> Call:
        z = empty(n)
        return lambda: price(z.normal_(j.DRIFT, j.SIGMA).exp_().mul_(j.SPOT))

    def asian(self, n: int) -> Call:
        def run() -> Any:
            z, log_return, total = torch.zeros(3, n)
            for _ in range(j.STEPS):
                log_return += z.normal_(j.STEP_DRIFT, j.STEP_SIGMA)
                total += torch.exp(log_return, out=z)
            return price(total.mul_(j.SPOT / j.STEPS))

        return run

    def heston(self, n: int) -> Call:
        def run() -> Any:
            z1, z2, v, log_return = torch.zeros(4, n)
            variance = torch.full((n,), j.THETA)
            for _ in range(j.STEPS):
                z2.normal_(0, j.RHO_REST).add_(z1.normal_(), alpha=j.RHO)
                torch.clamp(variance, min=0, out=v)
                log_return.add_(v, alpha=-j.DT / 2)
                variance.add_(v, alpha=-j.KAPPA * j.DT).add_(j.KAPPA * j.DT * j.THETA)
                log_return.addcmul_(v.sqrt_(), z1, value=j.DT**0.5)
                variance.addcmul_(v, z2, value=j.XI * j.DT**0.5)
            return price(log_return.add_(j.RATE).exp_().mul_(j.SPOT))

        return run

    def bootstrap(self, n: int) -> Call:
        data, picks = torch.from_numpy(j.sample()), empty(n * j.SAMPLE, np.int32)
        return lambda: data.index_select(0, picks.random_(0, j.SAMPLE)).view(n, -1).mean(1)

    def ising(self, n: int) -> Call:
        black = torch.from_numpy(j.checkerboard(n))

        def run() -> Any:
            spins = torch.ones(n, n)
            for _ in range(j.SWEEPS):
                spins = sweep(spins, black)
            return spins

        return run

    def tokens(self, n: int) -> Call:
        logits = torch.from_numpy(j.logits(n))
        return lambda: choose(logits)

    def top_k(self, n: int) -> Call:
        logits = torch.from_numpy(j.logits(n))
        return lambda: choose_top(logits)
