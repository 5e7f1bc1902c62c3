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
from typing import Any

from bench.compare.jobs import JOBS, TORCH_JOBS
from bench.compare.peers import PEERS, BasePeer, Call
from bench.compare.workloads import ALL_JOBS, WORKLOADS


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


class Session:
    peer: BasePeer
    call: Call

    def start(self, name: str, threads: int) -> Any:
        entry = PEERS[name]
        module = importlib.import_module(f"bench.compare.peers.{entry.module}")
        self.peer = module.Peer(entry.generator, threads)
        gc.freeze()
        jobs = [job for job in JOBS | TORCH_JOBS if hasattr(self.peer, job)]
        jobs += [job for job, workload in WORKLOADS.items() if self.peer.has(workload)]
        return {"about": self.peer.describe(), "jobs": jobs}

    def prepare(self, job: str, size: int) -> Any:
        """Makes the job's call and checks two results. The second call shows the memory needed."""
        if job in WORKLOADS:
            self.call = self.peer.workload(WORKLOADS[job])
        else:
            self.call = getattr(self.peer, job)(size)
        check = ALL_JOBS[job].check
        start = time.perf_counter()
        result = self.call()
        first = time.perf_counter() - start
        digest = check(size, result)
        del result

        self.trim()
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        before = resident_bytes("VmRSS")
        result = self.call()
        memory = max(resident_bytes("VmHWM") - before, 0)
        # A result that is a count can repeat by chance, but hardly five times.
        further = (check(size, self.call()) for _ in range(4))
        is_seeded = job in WORKLOADS and WORKLOADS[job].is_seeded
        if (
            not is_seeded
            and check(size, result) == digest
            and all(each == digest for each in further)
        ):
            raise ValueError("every call gave the same draws")
        return {"first": first, "memory": memory}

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
