"""PyTorch's draws as its users write them, by themselves or inside catenc's `with` block."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call
from bench.compare.peers.with_torch import empty, permuted, start

dropout = partial(torch.nn.functional.dropout, p=j.DROP)


def with_gradient(forward: Callable[[Any], Any], n: int) -> Call:
    ones = torch.from_numpy(j.activations(n))
    x = ones.clone().requires_grad_()

    def run() -> Any:
        with torch.enable_grad():
            return torch.autograd.grad(forward(x), x, ones)[0]

    return run


def small_integers(rows: int) -> Any:
    return torch.empty(j.BATCH, rows, j.COLUMNS).permute(1, 2, 0).random_(-2, 2).to(torch.float16)


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        self.about = start(threads)
        self.is_in_block = generator != "MT19937"
        if self.is_in_block:
            from catenc.torch import Generator

            cipher: Any = generator.lower()
            Generator(0, cipher).__enter__()  # for as long as the worker lives

    def torch_uniform(self, n: int) -> Call:
        return partial(torch.Tensor.uniform_, empty(n))

    def torch_normal(self, n: int) -> Call:
        return partial(torch.Tensor.normal_, empty(n))

    def torch_bernoulli(self, n: int) -> Call:
        return partial(torch.Tensor.bernoulli_, empty(n))

    def torch_random(self, n: int) -> Call:
        return partial(torch.Tensor.random_, permuted(n), -2, 2)

    def torch_randint(self, n: int) -> Call:
        return partial(torch.randint, -2, 2, (n,))

    def torch_randn(self, n: int) -> Call:
        return partial(torch.randn, n)

    def torch_dropout(self, n: int) -> Call:
        return partial(dropout, torch.from_numpy(j.activations(n)))

    def torch_dropout_backward(self, n: int) -> Call:
        return with_gradient(dropout, n)

    def torch_compiled_random(self, n: int) -> Call:
        # By itself PyTorch cannot make one graph of it.
        function = torch.compile(small_integers, fullgraph=self.is_in_block)
        return partial(function, n // (j.BATCH * j.COLUMNS))

    def torch_compiled_normal(self, n: int) -> Call:
        return partial(torch.compile(lambda x: x.normal_(), fullgraph=True), empty(n))

    def torch_compiled_dropout(self, n: int) -> Call:
        return with_gradient(torch.compile(lambda x: dropout(x), fullgraph=True), n)

    def torch_small_normal(self, n: int) -> Call:
        return self.torch_normal(n)

    def torch_small_dropout(self, n: int) -> Call:
        return self.torch_dropout(n)

    def torch_small_sum(self, n: int) -> Call:
        """What the block adds to a call that draws nothing. Each result differs, as it must."""
        x = torch.zeros(n)
        return partial(x.add_, torch.full((n,), 1e-9))
