"""The jobs that are timed, in catenc's language and in PyTorch."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

STEPS = 252
ASSETS = 8
DISCOUNT = 0.951229425
DRIFT, VOLATILITY = 0.03 / STEPS, 0.2 / STEPS**0.5

ASIAN = """
def main(n):
    log_return, total = zeros(n), zeros(n)
    for t in range(252):
        log_return += 0.03 / 252 + 0.2 / sqrt(252) * randn(n)
        total += exp(log_return)
    return exp(-0.05) * mean(maximum(100 * total / 252 - 100, 0))
"""
BASKET = """
def main(n):
    L = (arange(8)[:, None] >= arange(8)) / sqrt(f32(arange(1, 9)))[:, None]
    x = zeros((n, 8))
    for t in range(252):
        x += 0.03 / 252 + 0.2 / sqrt(252) * (randn(n, 8) @ L.T)
    return exp(-0.05) * mean(maximum(100 * mean(exp(x), axis=1) - 100, 0))
"""


def torch() -> Any:
    return importlib.import_module("torch")


def empty(*shape: int) -> Any:
    return torch().empty(shape, device="cuda")


def european(n: int) -> Any:
    return (100 * empty(n).normal_(0.03, 0.2).exp() - 100).clamp_min(0).mean() * DISCOUNT


def asian(n: int) -> Any:
    log_return, total, step = empty(3, n).zero_()
    for _ in range(STEPS):
        total += log_return.add_(step.normal_(DRIFT, VOLATILITY)).exp()
    return (100 * total / STEPS - 100).clamp_min(0).mean() * DISCOUNT


def basket(n: int) -> Any:
    factor = empty(ASSETS, ASSETS).fill_(1).tril()
    factor /= factor.sum(1, keepdim=True).sqrt()
    x, step = empty(2, n, ASSETS).zero_()
    for _ in range(STEPS):
        x.addmm_(step.normal_(), factor.T, alpha=VOLATILITY).add_(DRIFT)
    return (100 * x.exp().mean(1) - 100).clamp_min(0).mean() * DISCOUNT


@dataclass
class Job:
    name: str
    size: int
    text: str
    in_torch: Callable[[int], Any]
    in_curand: str | None = None  # its name in curand.cu
    # Of one sample. If it is given, the job estimates a number, on which the peers must agree.
    deviation: float | None = None


JOBS = [
    Job("2^28 uniforms", 1 << 28, "rand(n)", lambda n: empty(n).uniform_(), "uniform"),
    Job("2^28 normals", 1 << 28, "randn(n)", lambda n: empty(n).normal_(), "normal"),
    Job(
        "European option, 1e8 paths",
        10**8,
        "exp(-0.05) * mean(maximum(100 * exp(0.03 + 0.2 * randn(n)) - 100, 0))",
        european,
        "european",
        15,
    ),
    Job("Asian option, 1e7 paths of 252 steps", 10**7, ASIAN, asian, "asian", 8),
    Job("Asian option, 1e5 paths", 10**5, ASIAN, asian, "asian", 8),
    Job("basket of 8, 1e5 paths of 252 steps", 10**5, BASKET, basket, deviation=12),
    Job(
        "column means of (1e6, 252) normals",
        10**6,
        "mean(randn(n, 252), axis=0)",
        lambda n: empty(n, STEPS).normal_().mean(0),
    ),
    Job(
        "histogram of 1e7 normals",
        10**7,
        "histogram(randn(n), 100, (-4, 4))",
        lambda n: empty(n).normal_().histc(100, -4, 4),
    ),
    Job(
        "quantile of 1e7 normals",
        10**7,
        "quantile(randn(n), 0.99)",
        lambda n: empty(n).normal_().quantile(0.99),
        deviation=4,
    ),
    Job("sort of 1e6 uniforms", 10**6, "sort(rand(n))", lambda n: empty(n).uniform_().sort()),
    Job("cumsum of 1e6 normals", 10**6, "cumsum(randn(n))", lambda n: empty(n).normal_().cumsum(0)),
    Job(
        "cumsum of 1e7 integers",
        10**7,
        "cumsum(randint(0, 9, n))",
        lambda n: torch().randint(9, (n,), device="cuda").cumsum(0),
    ),
    Job(
        "product of two 2048 by 2048 matrices",
        2048,
        "randn(n, n) @ randn(n, n)",
        lambda n: empty(n, n).normal_() @ empty(n, n).normal_(),
    ),
]
