#!/usr/bin/env python3
"""Compares the GPU's bits with the CPU's, then its speed with cuRAND's and PyTorch's.

It runs in the folder that scripts/gpu packs, and needs only Python 3.8 and NVIDIA's driver.
"""

import argparse
import sys

from gpu_bits import compare_bits
from gpu_speeds import print_speeds
from packed import ProgramError, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="use sizes that a simulator can run")
    parser.add_argument("--only", choices=["bits", "speeds"], help="do one of the two")
    parser.add_argument(
        "--timeout", type=float, default=600, help="the seconds that each program may take (600)"
    )
    options = parser.parse_args()
    try:
        print(run("catenc", "info", seconds=options.timeout), flush=True)
        run("catenc", "-e", "rand(1)", "--backend", "cuda", seconds=options.timeout)
    except ProgramError as error:
        sys.exit(str(error))
    if options.only != "speeds" and not compare_bits(options.small, options.timeout):
        sys.exit(1)
    if options.only != "bits" and not print_speeds(options.small, options.timeout):
        sys.exit(1)


if __name__ == "__main__":
    main()
