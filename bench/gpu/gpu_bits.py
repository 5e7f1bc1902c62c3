"""Runs programs on the GPU and on the CPU, and compares every digit and the final counter."""

from __future__ import annotations

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from packed import HERE, ProgramError, run

# To start the driver takes far longer than to run a sampler, so one program has several.
SAMPLERS_TOGETHER = 16
IMPORT = "import numpy as np; "  # with which some of their rows begin

SMALL_EXAMPLES = {
    "american_put": "paths=5000 steps=4",
    "asian": "paths=5000 steps=9",
    "asian_cumsum": "paths=5000 steps=9",
    "bootstrap": "resamples=500",
    "bucketed_vega": "paths=500",
    "epidemic": "paths=500 people=50",
    "european": "paths=50000",
    "heston": "paths=5000 steps=9",
    "init_layer": "fan_in=33 fan_out=65",
    "ising": "size=10 warmup=2 sweeps=3",
    "local_vol_grid": "paths=500 steps=9",
    "losses": "years=9000",
    "passage": "paths=500 limit=4",
    "photons": "paths=500 depth=2",
    "pi": "points=50000",
}


def examples(small: bool) -> list[list[str]]:
    return [
        [f"examples/{path.name}", *(SMALL_EXAMPLES.get(path.stem, "").split() if small else [])]
        for path in sorted(HERE.glob("examples/*.ctn"))
    ]


def workloads() -> list[list[str]]:
    """Each with the arguments that its row of the README suggests."""
    table = (HERE / "examples/workloads/README.md").read_text()
    rows = re.findall(r"^\| \[\w+\]\((.+?)\) \|.*?\|(.*?)\|", table, re.MULTILINE)
    return [[f"examples/workloads/{file}", *re.findall("`(.+?)`", needs)] for file, needs in rows]


def samplers() -> list[list[str]]:
    """Those that have golden hashes, with a counter that carries into its high word."""
    rows = (HERE / "golden.tsv").read_text().splitlines()[1:]
    calls = [row.split("\t")[0].replace(IMPORT, "", 1) for row in rows]
    state = f"n=2001 --seed {0x0123456789ABCDEF} --counter {0xFFFFFF00} --generator".split()
    return [
        ["-e", IMPORT + ", ".join(calls[first : first + SAMPLERS_TOGETHER]), *state, cipher]
        for first in range(0, len(calls), SAMPLERS_TOGETHER)
        for cipher in ("threefry", "philox", "ars")
    ]


def modules() -> list[list[str]]:
    def arguments(name: str) -> list[str]:
        count = len(list(HERE.glob(f"stablehlo/{name}.in*.npy")))
        return [f"arg{k}=stablehlo/{name}.in{k}.npy" for k in range(count)]

    paths = sorted(HERE.glob("stablehlo/*.mlir"))
    return [[f"stablehlo/{path.name}", *arguments(path.stem)] for path in paths]


def agrees(words: list[str], seconds: float) -> bool:
    try:
        on_cpu = run("catenc", *words, "--json", seconds=seconds)
        if run("catenc", *words, "--json", "--backend", "cuda", seconds=seconds) == on_cpu:
            return True
        print("differs:", *words, flush=True)
    except ProgramError as error:
        print("fails:", error, flush=True)
    return False


def compare_bits(small: bool, seconds: float) -> bool:
    kinds = {"examples": examples(small), "programs of samplers": samplers()}
    if not small:
        kinds.update({"workloads": workloads(), "StableHLO modules": modules()})
    all_agree = True
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        pending = {
            kind: pool.map(partial(agrees, seconds=seconds), programs)
            for kind, programs in kinds.items()
        }
        for kind, programs in kinds.items():
            agreed = sum(pending[kind])
            print(f"{agreed} of {len(programs)} {kind} have the CPU's bits", flush=True)
            all_agree &= agreed == len(programs)
    return all_agree
