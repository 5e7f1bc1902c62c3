"""Threads for NumPy and Numba, as NumPy's manual advises: a generator and a part for each."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from bench.compare.peers import BasePeer, Call


class SharingPeer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        self.generators = np.random.Generator(getattr(np.random, generator)(0)).spawn(threads)
        self.pool = ThreadPoolExecutor(threads)

    def share(self, work: Callable[..., Any], *parts: Any) -> list[Any]:
        if len(self.generators) == 1:
            return [work(self.generators[0], *(each[0] for each in parts))]
        return list(self.pool.map(work, self.generators, *parts))

    def fill(self, work: Callable[..., Any], out: Any, *inputs: Any) -> Call:
        """`work` takes a generator and its rows of each array, and gives those of `out`."""
        if len(self.generators) == 1:
            return partial(work, self.generators[0], out, *inputs)
        parts = [np.array_split(array, len(self.generators)) for array in (out, *inputs)]
        return lambda: (self.share(work, *parts), out)[1]

    def estimate(self, total: Callable[..., Any], n: int) -> Call:
        """`total` takes a generator and a number of paths, and gives the sum of their payoffs."""
        threads = len(self.generators)
        counts = [(n + k) // threads for k in range(threads)]
        return lambda: sum(self.share(total, counts)) / n
