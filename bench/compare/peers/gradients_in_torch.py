"""PyTorch's autograd, in eager mode."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call
from bench.compare.pricing.jobs import BUCKETS, GRID, GRID_STEPS, WIDTH, YEARS


def buckets(vols: Any, n: int) -> Any:
    dt = YEARS / BUCKETS
    spot, total = torch.full((n,), j.SPOT), torch.zeros(n)
    for vol in vols:
        spot = spot * torch.exp((j.RATE - vol**2 / 2) * dt + vol * math.sqrt(dt) * torch.randn(n))
        total = total + spot
    return math.exp(-j.RATE * YEARS) * (total / BUCKETS - j.STRIKE).relu().mean()


def grid(vols: Any, n: int) -> Any:
    (rows, columns), dt = GRID, 1 / GRID_STEPS
    x = torch.zeros(n)
    for t in range(GRID_STEPS):
        i, a = divmod(t * (rows - 1), GRID_STEPS)
        row = torch.lerp(vols[i], vols[i + 1], a / GRID_STEPS)
        v = ((x + WIDTH) / (2 * WIDTH)).clip(0, 1) * (columns - 1)
        k = v.long().clip(max=columns - 2)
        vol = torch.lerp(row.gather(0, k), row.gather(0, k + 1), v - k)
        x = x + (j.RATE - vol**2 / 2) * dt + vol * math.sqrt(dt) * torch.randn(n)
    return j.DISCOUNT * (j.SPOT * x.exp() - j.STRIKE).relu().mean()


def with_gradient(function: Callable[[Any, int], Any], shape: tuple[int, ...], n: int) -> Any:
    vols = torch.full(shape, j.SIGMA, requires_grad=True)
    price = function(vols, n)
    return price.detach(), torch.autograd.grad(price, vols)[0]


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        torch.set_num_threads(threads)
        torch.manual_seed(0)
        self.about = f"PyTorch {torch.__version__}"

    def buckets_price(self, n: int) -> Call:
        return partial(buckets, torch.full((BUCKETS,), j.SIGMA), n)

    def buckets(self, n: int) -> Call:
        return partial(with_gradient, buckets, (BUCKETS,), n)

    def grid_price(self, n: int) -> Call:
        return partial(grid, torch.full(GRID, j.SIGMA), n)

    def grid(self, n: int) -> Call:
        return partial(with_gradient, grid, GRID, n)
