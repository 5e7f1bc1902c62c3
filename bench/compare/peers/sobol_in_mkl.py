"""MKL's Sobol points, which are not scrambled. Each call continues one sequence."""

from bench.compare.peers import Call, with_mkl
from bench.compare.pricing.jobs import stratified


class Peer(with_mkl.Peer):
    def uniform(self, n: int) -> Call:
        return stratified(super().uniform(n), is_normal=False)

    def normal(self, n: int) -> Call:
        return stratified(super().normal(n), is_normal=True)
