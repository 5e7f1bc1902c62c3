"""The long run of scripts/compare-numpy."""

import argparse
import functools
import itertools
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from numpy_oracle.comparison import Kind, Verdict, compare, report
from numpy_oracle.families import FAMILIES, random_program

BATCH = 1000


def backend_for(seed: int) -> str:
    """The front end is the same for all, and the interpreter needs no time to compile."""
    return "llvm" if seed % 50 == 0 else "interp"


def verdict_for(family: str | None, seed: int) -> Verdict:
    return compare(random_program(seed, family), backend_for(seed))


def main() -> int:
    parser = argparse.ArgumentParser(
        "scripts/compare-numpy",
        description="Compares random programs with NumPy, and shrinks any that differs.",
    )
    parser.add_argument("count", metavar="COUNT", nargs="?", type=int, default=50_000)
    parser.add_argument("first_seed", metavar="FIRST_SEED", nargs="?", type=int, default=0)
    parser.add_argument("--failures", type=int, default=5, help="stop after showing so many (5)")
    parser.add_argument("--only", choices=FAMILIES, help="one family of programs")
    options = parser.parse_args()

    kinds: Counter[Kind] = Counter()
    refusals: Counter[str] = Counter()
    seeds = itertools.count(options.first_seed)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        while kinds[Kind.DIFFERED] < options.failures and (
            left := options.count - (kinds.total() - kinds[Kind.INVALID])
        ):
            batch = list(itertools.islice(seeds, min(left, BATCH)))
            for seed, verdict in zip(
                batch,
                pool.map(functools.partial(verdict_for, options.only), batch, chunksize=20),
                strict=True,
            ):
                kinds[verdict.kind] += 1
                if verdict.kind is Kind.REFUSED:
                    refusals[verdict.detail] += 1
                if verdict.kind is Kind.DIFFERED and kinds[Kind.DIFFERED] <= options.failures:
                    shown = report(random_program(seed, options.only), backend_for(seed))
                    print(f"seed {seed}, shrunk:\n{shown}\n", flush=True)
    print(", ".join(f"{kinds[kind]} {kind.value}" for kind in Kind))
    for words, count in refusals.most_common():
        print(f'  {count} refusals said "{words}"')
    return 1 if kinds[Kind.DIFFERED] else 0


if __name__ == "__main__":
    sys.exit(main())
