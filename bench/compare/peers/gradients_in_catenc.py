"""catenc with `grad=`, on the examples as they stand."""

import warnings
from functools import partial

import numpy as np

import catenc as ct
from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call
from bench.compare.pricing.jobs import BUCKETS, GRID
from bench.compare.workloads import EXAMPLE_FOLDER

VOLATILITIES: dict[str, tuple[int, ...]] = {"vols": (BUCKETS,), "grid": GRID}


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        self.about = f"catenc {ct.__version__}"
        self.threads = threads
        warnings.filterwarnings("ignore", ".*misses a term if the result jumps")  # it does not

    def call(self, example: str, name: str, n: int, differentiates: bool) -> Call:
        grad = name if differentiates else None
        program = ct.compile_file(EXAMPLE_FOLDER / example, grad=grad, threads=self.threads)
        volatilities = {name: np.full(VOLATILITIES[name], j.SIGMA, np.float32)}
        return partial(program, paths=n, generator=ct.Generator(0), **volatilities)

    def buckets_price(self, n: int) -> Call:
        return self.call("bucketed_vega.ctn", "vols", n, differentiates=False)

    def buckets(self, n: int) -> Call:
        return self.call("bucketed_vega.ctn", "vols", n, differentiates=True)

    def grid_price(self, n: int) -> Call:
        return self.call("local_vol_grid.ctn", "grid", n, differentiates=False)

    def grid(self, n: int) -> Call:
        return self.call("local_vol_grid.ctn", "grid", n, differentiates=True)
