"""SciPy's scrambled Sobol points, in pieces that stay in the cache."""

from collections import deque
from typing import Any

import numpy as np
import scipy
from scipy import special
from scipy.stats import qmc

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call
from bench.compare.pricing.jobs import DIMENSIONS, stratified

PIECE = 256  # paths


def bridge(steps: int) -> Any:
    """Row k is what normal k adds to each time of a Brownian motion: the end first, then halves."""
    motion = np.zeros((steps + 1, steps))
    motion[steps, 0] = 1
    spans, used = deque([(0, steps)]), 1
    while spans:
        left, right = spans.popleft()
        if (middle := (left + right) // 2) > left:
            share = (middle - left) / (right - left)
            motion[middle] = (1 - share) * motion[left] + share * motion[right]
            motion[middle, used] = np.sqrt(share * (right - middle) / steps)
            used += 1
            spans += (left, middle), (middle, right)
    return motion[1:].T


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        self.about = f"SciPy {scipy.__version__}, NumPy {np.__version__}"
        self.generator = np.random.default_rng(0)

    # A fill continues one sequence, and so does not pay for scrambling.
    def fill(self, n: int, is_normal: bool) -> Call:
        points = qmc.Sobol(DIMENSIONS, bits=32, rng=self.generator)
        out = j.empty(n).reshape(-1, 8 * PIECE, DIMENSIONS)
        convert: Any = special.ndtri if is_normal else np.positive

        def call() -> Any:
            for piece in out:
                convert(points.random(len(piece)), out=piece)
            return out

        return stratified(call, is_normal)

    def uniform(self, n: int) -> Call:
        return self.fill(n, is_normal=False)

    def normal(self, n: int) -> Call:
        return self.fill(n, is_normal=True)

    # The bridge is one product of matrices, which BLAS makes faster than NumPy could halve spans.
    def asian(self, n: int) -> Call:
        weights = np.ascontiguousarray(j.SIGMA * bridge(j.STEPS), np.float32)
        growth = np.exp(j.STEP_DRIFT * np.arange(1, j.STEPS + 1))
        average = (j.SPOT / j.STEPS * growth).astype(np.float32)
        z, motion = np.empty((2, PIECE, j.STEPS), np.float32)

        def call() -> float:
            points, total = qmc.Sobol(j.STEPS, rng=self.generator), 0.0
            for _ in range(n // PIECE):
                u = points.random(PIECE)
                u += 2.0**-31  # the middle of its cell, and so never 0
                np.matmul(special.ndtri(u, out=z), weights, out=motion)
                total += float(np.maximum(np.exp(motion, out=motion) @ average - j.STRIKE, 0).sum())
            return j.DISCOUNT * total / n

        return call
