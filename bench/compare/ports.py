"""How near the loops that draw from ARS come to the limit that an x86 processor's ports set.

Run as a module, with the path of `catenc` and the bits of its vectors, it prints the rows as JSON.
"""

import ctypes
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bench.compare.peers import with_catenc
from bench.compare.peers.native import build_library
from bench.compare.turns import Row

SIZE = 131_072  # values, which stay in the second-level cache
PROGRAMS = {"uniform": "rand(n)", "normal": "randn(n)", "european": with_catenc.EUROPEAN}
REGISTER_WORDS = {"x": 4, "y": 8, "z": 16}
ROUNDS = 2000


def hot_loop(command: str, text: str) -> list[str]:
    """The vector instructions that compute, in the basic block that holds the cipher."""
    emit = [command, "emit", "asm", "--generator", "ars", "-e", text, f"n={SIZE}"]
    blocks = re.split(r"\n\.LBB|\n\tj", subprocess.check_output(emit, text=True))
    block = next((each for each in blocks if "vaesenclast" in each), "")
    return re.findall(r"^\t(v(?!mov|p?broadcast).*)", block, re.M)


def busiest_ports(loop: list[str], bits: int) -> float:
    """The loop's work, as the multiply-adds that would keep their two ports as long."""
    rounds = sum(line.startswith("vaes") for line in loop)
    multiplies = sum(line.startswith(("vfm", "vfnm", "vmul")) for line in loop)
    if "AuthenticAMD" in Path("/proc/cpuinfo").read_text():
        return max(rounds + multiplies, len(loop) / 2)
    return max(len(loop), 2 * rounds) if bits == 512 else max(rounds + multiplies, len(loop) / 1.5)


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def measure(command: str, bits: int, job: str) -> Row | None:
    loop = hot_loop(command, PROGRAMS[job])
    values = sum(
        REGISTER_WORDS[kind] for kind in re.findall(r"vaesenclast.*%(.)mm", "\n".join(loop))
    )
    if not values:
        return None
    work = busiest_ports(loop, bits) * SIZE / values
    library = build_library("ports.cpp", [f"-DVECTOR_BYTES={bits // 8}"])
    library.multiply_adds.argtypes = [ctypes.c_int64, ctypes.c_float]
    calls = (
        getattr(with_catenc.Peer("ARS", 1), job)(SIZE),
        lambda: library.multiply_adds(int(work), 0.5),
    )
    turns = [[seconds_of(call) for call in calls] for _ in range(ROUNDS)]
    seconds, limit = map(min, zip(*turns, strict=True))
    per_register = bits / 32 / values
    return {
        "job": job,
        "instructions": len(loop) * per_register,
        "busiest": busiest_ports(loop, bits) * per_register,
        "limit": limit / SIZE,
        "seconds": seconds / SIZE,
    }


if __name__ == "__main__":
    rows = (measure(sys.argv[1], int(sys.argv[2]), job) for job in PROGRAMS)
    print(json.dumps([row for row in rows if row]))
