"""Each job as each peer's expert would write it.

A module here has a class `Peer`, made from a generator's name and a number of threads. It has a
method for each job that the peer can do, which takes the size and gives the call to be timed.
jobs.py says what that call must return. The method `workload` does the same for the whole programs
of workloads/, which are written as a user first would.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from bench.compare.workloads import Workload

Call = Callable[[], Any]


class Entry(NamedTuple):
    module: str
    generator: str
    # "catenc", "framework", or "native" for a C++ loop written for the job. The rest run only in
    # parts of their own: "jit" in jax, "block" in pytorch, and "pricing" in those of pricing/.
    kind: str


PEERS = {
    "catenc": Entry("with_catenc", "Threefry", "catenc"),
    "catenc Philox": Entry("with_catenc", "Philox", "catenc"),
    "catenc ARS": Entry("with_catenc", "ARS", "catenc"),
    "JAX": Entry("with_jax", "Threefry", "framework"),
    "PyTorch": Entry("with_torch", "MT19937", "framework"),
    "PyTorch compiled": Entry("with_inductor", "MT19937", "framework"),
    "NumPy": Entry("with_numpy", "SFC64", "framework"),
    "Numba": Entry("with_numba", "SFC64", "framework"),
    "Dr.Jit": Entry("with_drjit", "PCG32", "framework"),
    "MKL Philox": Entry("with_mkl", "PHILOX4X32X10", "native"),
    "MKL SFMT": Entry("with_mkl", "SFMT19937", "native"),
    "MKL ARS5": Entry("with_mkl", "ARS5", "native"),
    "Random123 Threefry": Entry("with_random123", "Threefry2x32", "native"),
    "Random123 Philox": Entry("with_random123", "Philox4x32", "native"),
    "C++ std": Entry("with_standard", "mt19937", "native"),
    "jax.jit": Entry("jax_jit", "Threefry, in XLA", "jit"),
    "catenc.jax.jit": Entry("jax_jit", "Threefry, in catenc", "jit"),
    "PyTorch alone": Entry("pytorch_block", "MT19937", "block"),
    "PyTorch in a block": Entry("pytorch_block", "Threefry", "block"),
    "PyTorch in a block, ARS": Entry("pytorch_block", "ARS", "block"),
    "catenc Sobol": Entry("sobol_in_catenc", "Sobol, Owen-scrambled", "pricing"),
    "catenc Sobol, paths last": Entry("sobol_in_catenc", "the same, paths last", "pricing"),
    "catenc Sobol, bridge": Entry("sobol_in_catenc", "Sobol, Owen-scrambled, a bridge", "pricing"),
    "SciPy Sobol": Entry("sobol_in_scipy", "Sobol, linearly scrambled and shifted", "pricing"),
    "MKL Sobol": Entry("sobol_in_mkl", "SOBOL", "pricing"),
    "catenc grad": Entry("gradients_in_catenc", "Threefry", "pricing"),
    "jax.grad": Entry("gradients_in_jax", "Threefry", "pricing"),
    "jax.grad, checkpointed": Entry("gradients_in_jax", "Threefry, steps checkpointed", "pricing"),
    "jax.grad, rows blended": Entry("gradients_in_jax", "Threefry, rows blended", "pricing"),
    "PyTorch autograd": Entry("gradients_in_torch", "MT19937", "pricing"),
}


class BasePeer:
    about = ""  # versions, and whatever else decides its speed

    def describe(self) -> str:
        return self.about

    def has(self, workload: Workload) -> bool:
        return False

    def workload(self, workload: Workload) -> Call:
        raise NotImplementedError(workload.title)

    def release(self) -> None:
        """Gives back the memory that the library keeps between calls."""

    def repeat(self, call: Call, count: int) -> None:
        for _ in range(count):
            call()
