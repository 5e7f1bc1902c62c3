"""catenc with `sobol=`. The generator's name tells the layout of a fill, and the option's text."""

from functools import partial

import catenc as ct
from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call
from bench.compare.pricing.jobs import DIMENSIONS, stratified
from bench.compare.workloads import EXAMPLE_FOLDER


class Peer(BasePeer):
    def __init__(self, generator: str, threads: int) -> None:
        self.about = f"catenc {ct.__version__}"
        self.paths_axis = int("paths last" in generator)
        self.example = "asian_bridge.ctn" if "bridge" in generator else "asian.ctn"
        self.threads = threads

    def fill(self, sampler: str, n: int) -> Call:
        order = -1 if self.paths_axis else 1
        text = f"def main(paths, d): return {sampler}({', '.join(('paths', 'd')[::order])})"
        program = ct.compile(text, sobol="paths", threads=self.threads)
        shape = n // DIMENSIONS, DIMENSIONS
        out = j.empty(n).reshape(shape[::order])
        call = partial(program, *shape, generator=ct.Generator(0), out=out)
        return stratified(call, sampler == "randn", self.paths_axis)

    def uniform(self, n: int) -> Call:
        return self.fill("rand", n)

    def normal(self, n: int) -> Call:
        return self.fill("randn", n)

    def asian(self, n: int) -> Call:
        path = EXAMPLE_FOLDER / self.example
        program = ct.compile_file(path, sobol="paths", threads=self.threads)
        generator = ct.Generator(0)
        return lambda: program(paths=n, generator=generator)["price"]
