"""Builds a peer of native/ as a shared library, and calls its jobs."""

import ctypes
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.compare import jobs as j
from bench.compare.peers import BasePeer, Call

FLAGS = ["-std=c++20", "-O3", "-march=native", "-ffast-math", "-fopenmp"]
ROOT = Path(__file__).parents[3]
COMPILER = os.environ.get("CXX", "g++")


def build_library(source: str, flags: list[str]) -> ctypes.CDLL:
    """Of a file in native/. Raises ImportError if it does not compile."""
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        flags = ["-mprefer-vector-width=512", *flags]
    # Each number of threads has a worker of its own, and they share the library.
    name = f"{source}-{next((f for f in flags if f.startswith('-D')), '')[2:]}.so"
    library = Path(tempfile.gettempdir(), name)
    if not library.exists():
        file = ROOT / "bench/compare/native" / source
        command = [COMPILER, *FLAGS, "-shared", "-fPIC", f"-I{ROOT}", str(file), *flags]
        built = subprocess.run([*command, "-o", library], capture_output=True, text=True)
        if built.returncode != 0:
            errors = [line for line in built.stderr.splitlines() if "error" in line]
            raise ImportError(errors[0] if errors else built.stderr)
    return ctypes.CDLL(str(library))


class NativePeer(BasePeer):
    def __init__(self, source: str, threads: int, flags: list[str]) -> None:
        self.library = build_library(source, flags)
        self.library.about.restype = ctypes.c_char_p
        self.threads = threads
        self.compiler = subprocess.check_output([COMPILER, "--version"], text=True).split("\n")[0]

    def describe(self) -> str:
        return f"{self.library.about().decode()}; {self.compiler}"

    # The library repeats the job itself, so no call is charged for Python.
    def repeat(self, call: Callable[..., Any], count: int) -> None:
        call(count)

    def call(self, job: str, n: int, out: Any, given: Any = None) -> Call:
        function = getattr(self.library, f"run_{job}")
        function.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_int64] * 3

        def call(count: int = 1) -> Any:
            address = None if given is None else given.ctypes.data
            function(out.ctypes.data, address, n, self.threads, count)
            return out

        return call

    def uniform(self, n: int) -> Call:
        return self.call("uniform", n, j.empty(n))

    def normal(self, n: int) -> Call:
        return self.call("normal", n, j.empty(n))

    def normal_f64(self, n: int) -> Call:
        return self.call("normal_f64", n, j.empty(n, np.float64))

    def dropout(self, n: int) -> Call:
        return self.call("dropout", n, j.empty(n), j.activations(n))

    def permuted_f16(self, n: int) -> Call:
        return self.call("permuted_f16", n, j.empty(n, np.float16))

    def gamma(self, n: int) -> Call:
        return self.call("gamma", n, j.empty(n))

    def european(self, n: int) -> Call:
        return self.call("european", n, j.empty(1))

    def asian(self, n: int) -> Call:
        return self.call("asian", n, j.empty(1))

    def heston(self, n: int) -> Call:
        return self.call("heston", n, j.empty(1))

    def bootstrap(self, n: int) -> Call:
        return self.call("bootstrap", n, j.empty(n), j.sample())

    def ising(self, n: int) -> Call:
        return self.call("ising", n, j.empty(n * n))

    def tokens(self, n: int) -> Call:
        return self.call("tokens", n, j.empty(n, np.int32), j.logits(n))

    def top_k(self, n: int) -> Call:
        return self.call("top_k", n, j.empty(n, np.int32), j.logits(n))
