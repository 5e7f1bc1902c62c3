"""The command line of scripts/bench."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.compare import chart, report, startup
from bench.compare.jobs import JOBS, TORCH_JOBS
from bench.compare.peers import PEERS
from bench.compare.pricing import chart as pricing_chart
from bench.compare.pricing import report as pricing_report
from bench.compare.pricing.measure import PARTS as PRICING
from bench.compare.turns import Row, Setting, Worker, WorkerError, say, take_turns
from bench.compare.workloads import ALL_JOBS, GRADIENTS, WORKLOADS

DOCS = Path(__file__).parents[2] / "docs"
PARTS = ("jobs", "workloads", "pytorch", "sizes", "threads", "ports", "startup", *PRICING)
SIZED = {"uniform": (9, 10**3, 10**5, 10**7, 10**8), "european": (9, 10**4, 10**7, 10**8)}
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
    add("--publish", action="store_true", help="write the results into docs/")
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


def measure(arguments: argparse.Namespace, scratch: Path) -> Row:
    cores = tuple(sorted(os.sched_getaffinity(0)))
    one, every = (Setting(arguments.build, scratch, each) for each in (cores[-1:], cores))
    results: Row = {"machine": describe_machine(arguments.build), "peers": {}, "missing": {}}

    def run(part: str, workers: list[Worker], job: str, size: int) -> None:
        if job in arguments.jobs and part in arguments.parts:
            say(f"{part}: {ALL_JOBS[job].title}, {size:,} {ALL_JOBS[job].unit}")
            results.setdefault(part, []).extend(take_turns(workers, job, size, arguments.rounds))

    chosen = [peer for peer in arguments.peers if PEERS[peer].kind != "pricing"]
    workers = start_workers(chosen, one, results)
    try:
        for job in JOBS:
            run("jobs", workers, job, JOBS[job].size)
        for job in WORKLOADS:
            run("workloads", workers, job, WORKLOADS[job].size)
        for job in TORCH_JOBS:
            run("pytorch", workers, job, TORCH_JOBS[job].size)
        for job, sizes in SIZED.items():
            for size in sizes:
                run("sizes", workers, job, size)
        if len(cores) > 1 and "threads" in arguments.parts:
            peers = [peer for peer in results["peers"] if PEERS[peer].kind != "block"]
            threaded = start_workers(peers, every, results)
            contenders = [workers[0], *threaded]
            workers += threaded
            for job, size in THREADED.items():
                run("threads", contenders, job, size)
    finally:
        for worker in workers:
            worker.close()
    if "ports" in arguments.parts:
        say("ports")
        bits = re.findall(r"(\d+)-bit", results["machine"]["target"])[0]
        command = [sys.executable, "-m", "bench.compare.ports", f"{arguments.build}/catenc", bits]
        results["ports"] = json.loads(startup.run(one, command)[1])
    if "startup" in arguments.parts:
        say("startup")
        results["startup"] = startup.first_results(every, "JAX" in results["peers"])
        results["compile"] = startup.compile_times(one)
    return results


def measure_pricing(arguments: argparse.Namespace, scratch: Path) -> Row:
    one = Setting(arguments.build, scratch, (max(os.sched_getaffinity(0)),))
    results: Row = {}
    for name in (name for name in PRICING if name in arguments.parts):
        say(name)
        setup: Row = {"machine": describe_machine(arguments.build), "peers": {}, "missing": {}}
        peers = [p for p in PRICING[name].peers if p in arguments.peers or p.startswith("catenc")]
        workers = start_workers(peers, one, setup)
        try:
            results[name] = PRICING[name].measure(workers, arguments.rounds)
            results[f"{name}_setup"] = setup
        finally:
            for worker in workers:
                worker.close()
    return results


def to_json(results: Row) -> str:
    """With a line for each measurement, to four digits."""

    def text(value: object) -> str:
        return json.dumps(
            json.loads(json.dumps(value), parse_float=lambda x: float(f"{float(x):.4g}"))
        )

    def part(value: object) -> str:
        return (
            "[\n" + ",\n".join(map(text, value)) + "]" if isinstance(value, list) else text(value)
        )

    return "{" + ",\n".join(f'"{key}": {part(value)}' for key, value in results.items()) + "}\n"


def read_results(path: Path) -> Row:
    try:
        return dict(json.loads(path.read_text()))
    except (OSError, ValueError) as error:
        raise SystemExit(f"bench: cannot read {path}: {error}") from None


def write_files(folder: Path, results: Row, pricing: Row) -> None:
    files = {}
    if results:
        files["performance.json"] = to_json(results)
        files["performance.svg"] = chart.draw(results.get("jobs", []))
    if pricing:
        files["pricing.json"] = to_json(pricing)
    if "errors" in pricing:
        files["pricing.svg"] = pricing_chart.draw(pricing["errors"])
    for name, text in files.items():
        (folder / name).write_text(text)
    say(f"wrote {', '.join(files)} in {folder}")


def publish(results: Row, pricing: Row) -> None:
    """Leaves the figures of the parts in pricing/ that were not run, and the rest if none was."""
    if pricing and (DOCS / "pricing.json").exists():
        pricing = read_results(DOCS / "pricing.json") | pricing
    write_files(DOCS, results, pricing)
    page = DOCS / "performance.md"
    method, _, rest = page.read_text().partition(f"{report.MARK}\n\n")
    tables, _, last = rest.partition(f"\n{pricing_report.MARK}\n\n")
    tables = report.write(results) if results else tables
    last = pricing_report.write(pricing) if pricing else last
    page.write_text(f"{method}{report.MARK}\n\n{tables}\n{pricing_report.MARK}\n\n{last}")


def main() -> int:
    arguments = read_arguments()
    if arguments.source:
        found = read_results(arguments.source)
        results, pricing = (found, {}) if "machine" in found else ({}, found)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            has_others = any(part not in PRICING for part in arguments.parts)
            results = json.loads(to_json(measure(arguments, Path(scratch)))) if has_others else {}
            pricing = json.loads(to_json(measure_pricing(arguments, Path(scratch))))

    write_files(arguments.build, results, pricing)
    if results:
        print(report.write(results))
    if pricing:
        print(pricing_report.write(pricing))
    if arguments.publish:
        publish(results, pricing)
    has_failed = any("error" in row for part in PRICING for row in pricing.get(part, []))
    return 1 if has_failed or report.failures(results) else 0


sys.exit(main())
