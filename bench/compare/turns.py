"""Starts the peers' workers on the chosen cores, and has them time a job in turns."""

import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]

TURN = 0.02  # seconds of calls
ALLOWANCE = 0.6  # seconds of turns, after which a slow peer leaves the rounds


def say(text: str) -> None:
    print(f"{time.strftime('%T')} {text}", file=sys.stderr, flush=True)


class WorkerError(Exception):
    pass


@dataclass(frozen=True)
class Setting:
    """Where a process runs."""

    build: Path
    scratch: Path
    cores: tuple[int, ...]

    def environment(self) -> dict[str, str]:
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("OPENBLAS_", "JIT_"))}
        return kept | {
            "PYTHONPATH": f"{Path(__file__).parents[2]}:{self.build / 'python'}",
            # No compiler finds what an earlier run has cached.
            "HOME": str(self.scratch),
            "TMPDIR": str(self.scratch),
            "XDG_CACHE_HOME": str(self.scratch),
            "CATENC_CACHE_DIR": str(self.scratch / "catenc"),
            "CATENC_CACHE": "0",
            # Freed memory is kept, which spares page faults to whoever allocates in each call.
            "MALLOC_ARENA_MAX": "1",
            "MALLOC_MMAP_MAX_": "0",
            "MALLOC_TRIM_THRESHOLD_": str(1 << 40),
            "OMP_NUM_THREADS": str(len(self.cores)),
            "MKL_THREADING_LAYER": "sequential",  # its callers here have the threads
            "JAX_PLATFORMS": "cpu",
        }

    def start(self, command: list[str], **environment: str) -> "subprocess.Popen[str]":
        own = os.sched_getaffinity(0)
        os.sched_setaffinity(0, self.cores)
        try:
            return subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=self.environment() | environment,
            )
        finally:
            os.sched_setaffinity(0, own)


class Worker:
    def __init__(self, peer: str, setting: Setting) -> None:
        self.peer = peer
        self.threads = len(setting.cores)
        self.jobs: list[str] = []
        self.process = setting.start([sys.executable, "-m", "bench.compare.worker"])

    def send(self, *request: Any) -> None:
        assert self.process.stdin
        try:
            print(json.dumps(request), file=self.process.stdin, flush=True)
        except BrokenPipeError:
            raise WorkerError("its process has ended") from None

    def receive(self) -> Any:
        assert self.process.stdout
        answer = json.loads(self.process.stdout.readline() or '{"error": "its process has ended"}')
        if "error" in answer:
            raise WorkerError(answer["error"])
        return answer["value"]

    def ask(self, *request: Any) -> Any:
        self.send(*request)
        return self.receive()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def take_turns(workers: list[Worker], job: str, size: int, rounds: int) -> list[Row]:
    """A row for each worker that has the job: its times, or why it has none."""
    rows: dict[Worker, Row] = {}
    counts: dict[Worker, int] = {}
    for worker in (each for each in workers if job in each.jobs):
        rows[worker] = {"job": job, "size": size, "peer": worker.peer, "threads": worker.threads}
        try:
            rows[worker] |= worker.ask("prepare", job, size)
            counts[worker] = 1
        except WorkerError as error:
            rows[worker]["error"] = str(error)

    turns: dict[Worker, list[float]] = {worker: [] for worker in counts}
    for _ in range(rounds):
        for worker, seconds in turns.items():
            if sum(seconds) > ALLOWANCE:
                continue
            taken = worker.ask("time", counts[worker])
            while taken * counts[worker] < TURN / 2:
                counts[worker] = int(TURN / taken)
                taken = worker.ask("time", counts[worker])
            seconds.append(taken)
            if worker.threads > 1:
                time.sleep(0.01)  # until its idle threads stop spinning

    for worker, seconds in turns.items():
        worker.ask("finish")
        rows[worker] |= {
            "seconds": statistics.median_low(seconds),
            "best": min(seconds),
            "turns": len(seconds),
        }
    return list(rows.values())
