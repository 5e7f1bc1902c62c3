"""One peer in a process of its own. It answers each line of JSON on stdin with one on stdout."""

import ctypes
import gc
import importlib
import json
import os
import re
import sys
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from bench.compare.jobs import Job
from bench.compare.peers import PEERS, BasePeer, Call
from bench.compare.pricing.jobs import LEAST_CALLS, TARGET
from bench.compare.workloads import ALL_JOBS, WORKLOADS


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def numbers(result: Any) -> list[float]:
    if isinstance(result, dict):
        result = tuple(result.values())
    parts = result if isinstance(result, tuple) else [result]
    return [float(number) for part in parts for number in np.asarray(part).ravel()]


class Session:
    peer: BasePeer
    call: Call

    def start(self, name: str, threads: int) -> Any:
        entry = PEERS[name]
        module = importlib.import_module(f"bench.compare.peers.{entry.module}")
        self.peer = module.Peer(entry.generator, threads)
        gc.freeze()
        jobs = [job for job in ALL_JOBS if job not in WORKLOADS and hasattr(self.peer, job)]
        jobs += [job for job, workload in WORKLOADS.items() if self.peer.has(workload)]
        return {"about": self.peer.describe(), "jobs": jobs}

    def prepare(self, job: str, size: int) -> Any:
        """Makes the job's call and checks two results. The second call shows the memory needed."""
        if job in WORKLOADS:
            self.call = self.peer.workload(WORKLOADS[job])
        else:
            self.call = getattr(self.peer, job)(size)
        entry = ALL_JOBS[job]
        check = entry.check
        start = time.perf_counter()
        result = self.call()
        first = time.perf_counter() - start
        digest = check(size, result)
        del result

        result, memory = self.with_memory(self.call)
        # A result that is a count can repeat by chance, but hardly five times.
        further = (check(size, self.call()) for _ in range(4))
        is_seeded = not isinstance(entry, Job) and entry.is_seeded
        if (
            not is_seeded
            and check(size, result) == digest
            and all(each == digest for each in further)
        ):
            raise ValueError("every call gave the same draws")
        return {"first": first, "memory": memory}

    def with_memory(self, call: Call) -> tuple[Any, int]:
        self.trim()
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        before = resident_bytes("VmRSS")
        result = call()
        return result, max(resident_bytes("VmHWM") - before, 0)

    def memory(self, job: str, size: int) -> int:
        """That of a first call, which may compile."""
        return self.with_memory(getattr(self.peer, job)(size))[1]

    def results(self, job: str, size: int, count: int) -> list[list[float]]:
        """All the numbers that each of some calls gives."""
        call = getattr(self.peer, job)(size)
        return [numbers(call()) for _ in range(count)]

    def estimates(self, job: str, size: int, count: int) -> list[dict[str, float]]:
        """Times some runs to the standard error TARGET, each of which ends as `--estimate` does."""
        call, runs = getattr(self.peer, job)(size), []
        call()
        for _ in range(count):
            start, prices = time.perf_counter(), list[float]()
            while len(prices) < LEAST_CALLS or np.var(prices, ddof=1) / len(prices) >= TARGET**2:
                prices.append(float(call()))
            seconds = time.perf_counter() - start
            runs.append({"to_target": seconds, "calls": len(prices), "price": fmean(prices)})
        return runs

    def time(self, count: int) -> float:
        start = time.perf_counter()
        self.peer.repeat(self.call, count)
        return (time.perf_counter() - start) / count

    def finish(self) -> None:
        self.call = lambda: None
        self.trim()

    def trim(self) -> None:
        gc.collect()
        self.peer.release()
        ctypes.CDLL(None).malloc_trim(0)


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    session = Session()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            answer = {"value": getattr(session, method)(*arguments)}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}".strip().split("\n")[0]}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
