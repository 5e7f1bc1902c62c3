"""The command line of scripts/bench."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.compare import page, startup
from bench.compare.contests import of_kinds
from bench.compare.jobs import JAX_JOBS, JOBS, TORCH_JOBS
from bench.compare.peers import PEERS
from bench.compare.pricing.measure import PARTS as PRICING
from bench.compare.turns import Row, Setting, Worker, WorkerError, say, take_turns
from bench.compare.workloads import ALL_JOBS, GRADIENTS, WORKLOADS

DOCS = Path(__file__).parents[2] / "docs"
PARTS = ("jobs", "workloads", "jax", "pytorch", "sizes", "threads", "ports", "startup", *PRICING)
SIZED = {"uniform": (9, 10**3, 10**5, 10**7, 10**8), "european": (9, 10**4, 10**7, 10**8)}
MOST_FOR_PEERS = 10**7  # larger sizes show only how catenc scales, and would take the peers minutes
THREADED = {"normal": 4_000_000, "european": 4_000_000, "asian": 32_768, "heston": 32_768}


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description="Times catenc beside its peers.")
    add, jobs = parser.add_argument, [job for job in ALL_JOBS if job not in GRADIENTS]
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    add("--jobs", nargs="+", choices=jobs, default=jobs, metavar="JOB", help=", ".join(jobs))
    add("--peers", default="", metavar="REGEX", help="only these, of: " + ", ".join(PEERS))
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="all by default")
    add("--rounds", type=int, default=7, help="turns for each peer; the median counts")
    add("--from", dest="source", type=Path, metavar="JSON", help="report an earlier run instead")
    add("--publish", action="store_true", help="replace all the figures in docs/ with this run's")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        arguments.peers = [p for p in PEERS if p == "catenc" or re.search(arguments.peers, p, re.I)]
    except re.error as error:
        parser.error(f"--peers: {error}")
    return arguments


def describe_machine(build: Path) -> Row:
    info = subprocess.check_output([build / "catenc", "info"], text=True)
    cpu = Path("/proc/cpuinfo").read_text()
    names = [re.findall(rf"^{key}\s*: (.*)", cpu, re.M) for key in ("model name", "cpu family")]
    return {
        "processor": ", family ".join(found[0] for found in names if found),
        "cores": len(os.sched_getaffinity(0)),
        "target": re.findall(r"^target +(.*)", info, re.M)[0],
        "build": re.findall(r"CMAKE_BUILD_TYPE:\w+=(.*)", (build / "CMakeCache.txt").read_text())[
            0
        ],
    }


def start_workers(peers: list[str], setting: Setting, results: Row) -> list[Worker]:
    workers = [Worker(peer, setting) for peer in peers]
    started = []
    for worker in workers:
        worker.send("start", worker.peer, worker.threads)
    for worker in workers:
        try:
            answer = worker.receive()
        except WorkerError as error:
            if worker.peer in ("catenc", "catenc grad"):
                raise SystemExit(f"bench: catenc does not load: {error}") from None
            say(f"{worker.peer} is missing: {error}")
            results["missing"][worker.peer] = str(error)
            worker.close()
            continue
        worker.jobs = answer["jobs"]
        results["peers"][worker.peer] = answer["about"]
        started.append(worker)
    return started


@contextmanager
def working(peers: list[str], setting: Setting, results: Row) -> Iterator[list[Worker]]:
    workers = start_workers(peers, setting, results)
    try:
        yield workers
    finally:
        for worker in workers:
            worker.close()


def measure(arguments: argparse.Namespace, scratch: Path, results: Row) -> None:
    """Adds each chosen part to `results`. A peer's process lives only for the parts that use it."""
    cores = tuple(sorted(os.sched_getaffinity(0)))
    one, every = (Setting(arguments.build, scratch, each) for each in (cores[-1:], cores))

    def chosen(*kinds: str) -> list[str]:
        return [peer for peer in of_kinds(*kinds) if peer in arguments.peers]

    def run(part: str, workers: list[Worker], job: str, size: int) -> None:
        if job in arguments.jobs and part in arguments.parts:
            say(f"{part}: {ALL_JOBS[job].title}, {size:,} {ALL_JOBS[job].unit}")
            results.setdefault(part, []).extend(take_turns(workers, job, size, arguments.rounds))

    if {"jobs", "workloads", "sizes", "threads"} & set(arguments.parts):
        with working(chosen("catenc", "framework", "native"), one, results) as workers:
            for job in JOBS:
                run("jobs", workers, job, JOBS[job].size)
            for job in WORKLOADS:
                run("workloads", workers, job, WORKLOADS[job].size)
            own = [worker for worker in workers if PEERS[worker.peer].kind == "catenc"]
            for job, sizes in SIZED.items():
                for size in sizes:
                    run("sizes", workers if size <= MOST_FOR_PEERS else own, job, size)
            if len(cores) > 1 and "threads" in arguments.parts:
                with working([worker.peer for worker in workers], every, results) as threaded:
                    for job, size in THREADED.items():
                        run("threads", [workers[0], *threaded], job, size)
    for part, kind, jobs in (("jax", "jit", JAX_JOBS), ("pytorch", "block", TORCH_JOBS)):
        if part in arguments.parts and set(jobs) & set(arguments.jobs):
            with working(chosen(kind), one, results) as workers:
                for job in jobs:
                    run(part, workers, job, jobs[job].size)
    for part in (part for part in PRICING if part in arguments.parts):
        say(part)
        peers = [p for p in PRICING[part].peers if p in arguments.peers or p.startswith("catenc")]
        with working(peers, one, results) as workers:
            results[part] = PRICING[part].measure(workers, arguments.rounds)
    if "ports" in arguments.parts:
        say("ports")
        bits = re.findall(r"(\d+)-bit", results["machine"]["target"])[0]
        command = [sys.executable, "-m", "bench.compare.ports", f"{arguments.build}/catenc", bits]
        results["ports"] = json.loads(startup.run(one, command)[1])
    if "startup" in arguments.parts:
        say("startup")
        with working([p for p in arguments.peers if p == "JAX"], one, results) as workers:
            has_jax = bool(workers)
        times = startup.first_results(every, has_jax)
        results |= {"startup": times, "compile": startup.compile_times(one)}


def read_results(path: Path) -> Row:
    try:
        results = json.loads(path.read_text())
    except (OSError, ValueError) as error:
        raise SystemExit(f"bench: cannot read {path}: {error}") from None
    if not isinstance(results, dict) or not {"machine", "peers", "missing"} <= results.keys():
        raise SystemExit(f"bench: {path} is not the record of a run")
    return results


def main() -> int:
    arguments = read_arguments()
    record = arguments.source or arguments.build / page.RECORD
    if not arguments.source:
        results: Row = {"machine": describe_machine(arguments.build), "peers": {}, "missing": {}}
        try:
            with tempfile.TemporaryDirectory() as scratch:
                measure(arguments, Path(scratch), results)
        finally:  # a run that stops early keeps what it has measured, for --from
            record.write_text(page.to_json(results))

    results = read_results(record)
    files = page.files(results)
    for folder in [arguments.build, DOCS] if arguments.publish else [arguments.build]:
        for name, text in files.items():
            (folder / name).write_text(text)
        say(f"wrote {', '.join(files)} in {folder}")
    print(page.sections(results))
    return 1 if page.failures(results) else 0


sys.exit(main())
