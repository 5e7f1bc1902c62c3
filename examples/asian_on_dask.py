"""Prices asian.ctn on a Dask cluster, with the bits that `catenc asian.ctn --seed 42` gives.

pip install distributed
python examples/asian_on_dask.py --paths 1e7
"""

import argparse
from pathlib import Path

from distributed import Client

import catenc as ct


def main() -> None:
    parser = argparse.ArgumentParser(description="Prices an Asian option on Dask.")
    parser.add_argument("--paths", type=float, default=1e6)
    parser.add_argument("--shards", type=int, default=16)
    parser.add_argument("--scheduler", help="a cluster's address; by default, two local workers")
    given = parser.parse_args()

    # Dask gives each of a worker's threads a task, so a shard should not start more.
    asian = ct.compile_file(Path(__file__).with_name("asian.ctn"), threads=1)
    shards = asian.shards(given.shards, paths=given.paths, generator=ct.Generator(42))

    if given.scheduler:
        client = Client(given.scheduler)
    else:
        client = Client(n_workers=2, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with client:
        partials = client.gather([client.submit(shard) for shard in shards])

    for name, value in shards.combine(partials).items():
        print(f"{name}: {float(value)}")


if __name__ == "__main__":
    main()
