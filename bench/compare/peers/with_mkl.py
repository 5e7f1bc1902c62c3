"""Intel's MKL, from the mkl-devel package of this environment."""

import re
import sys
from pathlib import Path

from bench.compare.peers.native import NativePeer


class Peer(NativePeer):
    def __init__(self, generator: str, threads: int) -> None:
        prefix = Path(sys.prefix)
        runtime = sorted(prefix.glob("lib/libmkl_rt.so*"))
        if not runtime:
            raise ImportError("mkl-devel is not installed")
        paths = [f"-I{prefix}/include", str(runtime[0]), f"-Wl,-rpath,{prefix}/lib"]
        super().__init__("mkl.cpp", threads, [f"-DGENERATOR=VSL_BRNG_{generator}", *paths])

    def describe(self) -> str:
        NativePeer.normal(self, 1024)()
        loaded = set(re.findall(r"libmkl_vml_\w+", Path("/proc/self/maps").read_text()))
        return f"{super().describe()}; it chose the kernels of {', '.join(sorted(loaded))}"
