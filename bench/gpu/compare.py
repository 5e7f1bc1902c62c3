#!/usr/bin/env python3
"""Compares the GPU's bits with the CPU's, then its speed with cuRAND's and PyTorch's.

It runs in the folder that scripts/gpu packs, and needs only Python and NVIDIA's driver.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ASIAN_PRICE = 5.7822
ASIAN = """
def main(n):
    log_return, total = zeros(n), zeros(n)
    for t in range(252):
        log_return += 0.03 / 252 + 0.2 / sqrt(252) * randn(n)
        total += exp(log_return)
    return exp(-0.05) * mean(maximum(100 * total / 252 - 100, 0))
"""
SMALL_EXAMPLES = {
    "asian": "paths=5000 steps=9",
    "asian_cumsum": "paths=5000 steps=9",
    "bootstrap": "resamples=500",
    "european": "paths=50000",
    "heston": "paths=5000 steps=9",
    "init_layer": "fan_in=33 fan_out=65",
    "ising": "size=10 warmup=2 sweeps=3",
    "losses": "years=9000",
    "pi": "points=50000",
}


def run(program: str, *words: str) -> str:
    libraries = os.pathsep.join(filter(None, [os.getenv("LD_LIBRARY_PATH"), str(HERE / "lib")]))
    done = subprocess.run(
        [HERE / program, *words],
        capture_output=True,
        text=True,
        env=os.environ | {"LD_LIBRARY_PATH": libraries},
    )
    if done.returncode != 0:
        sys.exit(f"{program} {' '.join(words)}: {done.stderr}")
    return done.stdout


def programs(small: bool) -> list[list[str]]:
    """The examples, and each sampler with the seed, counter and size of its golden hashes."""
    found = [
        [str(path), *SMALL_EXAMPLES.get(path.stem, "").split()] if small else [str(path)]
        for path in sorted(HERE.glob("*.ctn"))
    ]
    state = f"n=2001 --seed {0x0123456789ABCDEF} --counter {0xFFFFFF00} --generator".split()
    for row in (HERE / "golden.tsv").read_text().splitlines()[1:]:
        found += [["-e", row.split("\t")[0], *state, c] for c in ("threefry", "philox", "ars")]
    return found


def agrees(words: list[str]) -> bool:
    # JSON gives every digit of a number, and the counter.
    same = run("catenc", *words, "--json") == run("catenc", *words, "--json", "--backend", "cuda")
    if not same:
        print("differs:", *words)
    return same


def catenc_seconds(text: str, size: int, cipher: str) -> float:
    words = ["-e", text, f"n={size}", "--backend", "cuda", "--generator", cipher, "--json"]
    return float(json.loads(run("catenc", "bench", *words))["best_seconds"])


def require_price(who: str, price: float, paths: int) -> None:
    if abs(price - ASIAN_PRICE) > 5 * 8 / paths**0.5 + 0.001:
        sys.exit(f"{who} prices the Asian option at {price}, not {ASIAN_PRICE}")


def curand_seconds(elements: int, paths: int) -> tuple[float | None, dict[str, float]]:
    """The memory's peak bytes a second, and each job's time."""
    if not (HERE / "curand").exists():
        return None, {}
    peak, *lines = run("curand", str(elements), str(paths)).splitlines()
    require_price("cuRAND", float(lines[-1].split()[2]), paths)
    return float(peak), {line.split()[0]: float(line.split()[1]) for line in lines}


def torch_seconds(elements: int, paths: int) -> dict[str, float]:
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        return {}
    if not torch.cuda.is_available():
        return {}
    out = torch.empty(elements, device="cuda")

    def asian() -> float:
        log_return, total, step = torch.zeros(3, paths, device="cuda")
        for _ in range(252):
            total += log_return.add_(step.normal_(0.03 / 252, 0.2 / 252**0.5)).exp()
        return float((100 * total / 252 - 100).clamp_min(0).mean() * 0.951229425)

    require_price("PyTorch", asian(), paths)
    best: dict[str, float] = {}
    for name, job in 5 * [("uniform", out.uniform_), ("normal", out.normal_), ("asian", asian)]:
        start = time.perf_counter()
        job()
        torch.cuda.synchronize()
        best[name] = min(best.get(name, float("inf")), time.perf_counter() - start)
    return best


def print_speeds(elements: int, paths: int) -> None:
    price = run("catenc", "-e", ASIAN, f"n={paths}", "--backend", "cuda")
    require_price("catenc", float(price), paths)
    peak, curand = curand_seconds(elements, paths)
    peers = {"cuRAND": curand, "PyTorch": torch_seconds(elements, paths)}
    jobs = {"uniform": "rand(n)", "normal": "randn(n)", "asian": ASIAN}
    for name, text in jobs.items():
        for cipher in "threefry", "philox":
            seconds = catenc_seconds(text, paths if name == "asian" else elements, cipher)
            figures = [f"{name}, {cipher}: {1e3 * seconds:.3f} ms"]
            if peak and name != "asian":
                figures.append(f"{4 * elements / seconds / peak:.0%} of peak bandwidth")
            for peer, times in peers.items():
                figures.append(f"{times[name] / seconds:.2f}x {peer}" if times else f"no {peer}")
            print(*figures, sep=", ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="use sizes that a simulator can run")
    small = parser.parse_args().small
    print(run("catenc", "info"))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        verdicts = list(pool.map(agrees, programs(small)))
    print(f"{sum(verdicts)} of {len(verdicts)} programs have the CPU's bits")
    if not all(verdicts):
        sys.exit(1)
    print_speeds(*((4096, 256) if small else (1 << 28, 1 << 24)))


if __name__ == "__main__":
    main()
