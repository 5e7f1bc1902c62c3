"""Runs each part, and gives its rows."""

import math
import statistics
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bench.compare.jobs import JOBS
from bench.compare.pricing.jobs import DIMENSIONS, LEAST_CALLS, POINTS, TARGET
from bench.compare.turns import Row, Worker, WorkerError, say, take_turns
from bench.compare.workloads import GRADIENTS

REPLICATES = 64  # calls that tell the error of one
RUNS = 5  # to the target; the median counts
MANY_PATHS = 10**7


def fills(workers: list[Worker], rounds: int) -> list[Row]:
    size = POINTS * DIMENSIONS
    return [row for job in ("uniform", "normal") for row in take_turns(workers, job, size, rounds)]


def errors(workers: list[Worker], rounds: int) -> list[Row]:
    """Each row has the `deviation` of a call's result, and a peer's best has its time to TARGET."""
    asian = JOBS["asian"]
    sobol = [worker for worker in workers if "Sobol" in worker.peer]
    rows = take_turns([each for each in workers if each not in sobol], "asian", asian.size, rounds)
    for row in (row for row in rows if "seconds" in row):
        row["deviation"] = asian.deviation / math.sqrt(asian.size)
        row["calls"] = math.ceil((row["deviation"] / TARGET) ** 2)
        row["to_target"] = row["calls"] * row["seconds"]
    for worker in sobol:
        try:
            rows += sobol_errors(worker, rounds)
        except WorkerError as error:
            rows.append({"job": "asian", "peer": worker.peer, "error": str(error)})
    return rows


def sobol_errors(worker: Worker, rounds: int) -> list[Row]:
    """Doubles the paths until the least number of calls is enough."""

    def calls(row: Row) -> float:
        return max(LEAST_CALLS, float(row["deviation"] / TARGET) ** 2)

    rows: list[Row] = []
    for size in (2**power for power in range(10, 19)):
        say(f"errors: {worker.peer}, {size:,} paths")
        (row,) = take_turns([worker], "asian", size, rounds)
        if "error" in row:
            raise WorkerError(row["error"])
        prices = [price for (price,) in worker.ask("results", "asian", size, REPLICATES)]
        rows.append(row | {"deviation": statistics.stdev(prices)})
        if calls(rows[-1]) == LEAST_CALLS:
            break
    best = min(rows, key=lambda row: calls(row) * row["seconds"])
    runs = worker.ask("estimates", "asian", best["size"], RUNS)
    for run in runs:
        if abs(run["price"] - JOBS["asian"].mean) > 6 * TARGET:
            raise WorkerError(f"price {run['price']}, not {JOBS['asian'].mean}")
    best |= sorted(runs, key=lambda run: run["to_target"])[RUNS // 2]
    return rows


def gradients(workers: list[Worker], rounds: int) -> list[Row]:
    rows: list[Row] = []
    for job in ("buckets", "grid"):
        size = GRADIENTS[job].size
        say(f"gradients: {GRADIENTS[job].title}")
        chosen = [each for each in workers if job == "grid" or "blended" not in each.peer]
        rows += take_turns(chosen, f"{job}_price", size, rounds)
        found = take_turns(chosen, job, size, rounds)
        rows += found
        if "error" not in found[0]:
            compare_gradients(chosen, found)
            found[0]["memory_of_many"] = workers[0].ask("memory", job, MANY_PATHS)
    return rows


def compare_gradients(workers: list[Worker], rows: list[Row]) -> None:
    """The draws differ, so a peer's may be about as far from catenc's as two of those are apart."""
    job, size = rows[0]["job"], rows[0]["size"]
    own, again = np.array(workers[0].ask("results", job, size, 2))[:, 1:]
    for worker, row in zip(workers[1:], rows[1:], strict=True):
        if "error" not in row:
            theirs = np.array(worker.ask("results", job, size, 1))[0, 1:]
            if not np.linalg.norm(theirs - own) <= 3 * np.linalg.norm(again - own):
                row["error"] = "its gradient is not catenc's"


class Part(NamedTuple):
    measure: Callable[[list[Worker], int], list[Row]]
    peers: tuple[str, ...]  # the first is the one that the others are compared with


# The pseudo-random peers are those that lead on the Asian job.
PARTS = {
    "sobol": Part(
        fills, ("catenc", "catenc Sobol", "catenc Sobol, paths last", "SciPy Sobol", "MKL Sobol")
    ),
    "errors": Part(
        errors,
        (
            "catenc Sobol, bridge",
            "catenc Sobol",
            "catenc",
            "SciPy Sobol",
            "Dr.Jit",
            "MKL ARS5",
            "Random123 Threefry",
        ),
    ),
    "gradients": Part(
        gradients,
        (
            "catenc grad",
            "jax.grad",
            "jax.grad, checkpointed",
            "jax.grad, rows blended",
            "PyTorch autograd",
        ),
    ),
}
