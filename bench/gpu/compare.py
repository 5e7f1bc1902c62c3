#!/usr/bin/env python3
"""Compares the GPU's bits with the CPU's, then its speed with cuRAND's and PyTorch's.

It runs in the folder that scripts/gpu packs, and needs only Python and NVIDIA's driver.
"""

import argparse
import sys

from gpu_bits import compare_bits
from gpu_speeds import print_speeds
from packed import run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="use sizes that a simulator can run")
    parser.add_argument("--only", choices=["bits", "speeds"], help="do one of the two")
    options = parser.parse_args()
    print(run("catenc", "info"), flush=True)
    if options.only != "speeds" and not compare_bits(options.small):
        sys.exit(1)
    if options.only != "bits":
        print_speeds(options.small)


if __name__ == "__main__":
    main()
