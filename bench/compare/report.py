"""The tables of the main parts. Each section takes the record, and gives its paragraphs."""

import itertools
from collections.abc import Callable, Iterator

from bench.compare.contests import ARS, MKL, Contest, contests, fastest, label, of_kinds, ratio
from bench.compare.jobs import JOBS
from bench.compare.markdown import duration, figure, marked, table
from bench.compare.peers import PEERS
from bench.compare.turns import Row
from bench.compare.workloads import GROUPS_OF_WORKLOADS


def contests_of(results: Row, *parts: str) -> list[Contest]:
    return [contest for part in parts for contest in contests(results.get(part, []))]


def by_peer(all_: list[Contest], peers: list[str], cell: Callable[[Contest, str], str]) -> str:
    shown = [peer for peer in peers if any(peer in contest for contest in all_)]
    rows = ([label(c), *(cell(c, peer) if peer in c else "-" for peer in shown)] for c in all_)
    return table(["job", *shown], rows)


def speed_tables(all_: list[Contest]) -> Iterator[str]:
    def cell(contest: Contest, peer: str) -> str:
        if peer == "catenc":
            return duration(contest[peer]["seconds"])
        return (figure if PEERS[peer].kind == "catenc" else marked)(ratio(contest, peer))

    yield by_peer(all_, of_kinds("catenc", "framework"), cell)
    if native := [contest for contest in all_ if fastest(contest, of_kinds("native"))]:
        yield by_peer(native, ["catenc", *of_kinds("native")], cell)


def one_core(results: Row) -> Iterator[str]:
    def beside_ars(contest: Contest) -> list[str]:
        rivals = (fastest(contest, p) for p in (of_kinds("framework"), MKL, of_kinds("native")))
        cells = (f"{p} {marked(ratio(contest, p, ARS))}" if p else "-" for p in rivals)
        return [label(contest), duration(contest[ARS]["seconds"]), *cells]

    if all_ := contests_of(results, "jobs"):
        yield "catenc's time for a call, and each other's as a multiple of it. Losses are in bold."
        yield from speed_tables(all_)
    if timed := [contest for contest in all_ if ARS in contest]:
        yield "With ARS: catenc's time, and that of the fastest of each kind as a multiple of it."
        yield table(["job", ARS, "framework", "MKL", "C++ loop"], map(beside_ars, timed))


def workloads(results: Row) -> Iterator[str]:
    all_ = contests_of(results, "workloads")
    for name, members in GROUPS_OF_WORKLOADS.items():
        if group := [contest for contest in all_ if contest["catenc"]["job"] in members]:
            yield f"{name}, on one core:"
            yield from speed_tables(group)


def beside(rows: list[Row], alone: str, *ours: str) -> str:
    """The times of a framework's own calls, and of the same calls when catenc runs them."""

    def cell(contest: Contest, peer: str) -> str:
        time = duration(contest[peer]["seconds"])
        return time if peer == alone else f"{time}, {marked(ratio(contest, alone, peer))}"

    return by_peer(contests(rows, alone), [alone, *ours], cell)


def jax(results: Row) -> Iterator[str]:
    if rows := results.get("jax"):
        yield (
            "The same JAX function in f32 on one core, compiled by XLA and [by catenc](jax.md). "
            "catenc's time is followed by its speed as a multiple of XLA's."
        )
        yield beside(rows, *of_kinds("jit"))


def pytorch(results: Row) -> Iterator[str]:
    if rows := results.get("pytorch"):
        yield (
            "The same PyTorch code on one core, alone and [in a generator's block](pytorch.md). "
            "Each time in a block is followed by its speed as a multiple of PyTorch's alone."
        )
        yield beside(rows, *of_kinds("block"))


def sizes(results: Row) -> Iterator[str]:
    if all_ := contests_of(results, "sizes"):
        yield "Two jobs from tiny to huge, on one core."
        yield from speed_tables(all_)
    for small, large in itertools.pairwise(contest["catenc"] for contest in all_):
        if large["size"] == 10 * small["size"]:
            job = JOBS[large["job"]]
            yield (
                f"{job.title[0].upper()}{job.title[1:]}: {large['size']:,} {job.unit} take catenc "
                f"{figure(large['seconds'] / small['seconds'])} times as long as {small['size']:,}."
            )


def threads(results: Row) -> Iterator[str]:
    all_ = contests_of(results, "threads")
    alone = {c["catenc"]["job"]: c["catenc"] for c in all_ if c["catenc"]["threads"] == 1}
    if shared := [contest for contest in all_ if contest["catenc"]["threads"] > 1]:
        gains = [
            f"{JOBS[row['job']].title} {alone[row['job']]['seconds'] / row['seconds']:.2f}"
            for row in (contest["catenc"] for contest in shared)
            if row["job"] in alone
        ]
        yield f"Each peer has {shared[0]['catenc']['threads']} cores to use."
        yield from speed_tables(shared)
        yield f"catenc's speed, as a multiple of its own on one thread: {', '.join(gains)}."


def ports(results: Row) -> Iterator[str]:
    def cells(row: Row) -> list[str]:
        counts = (figure(row[key]) for key in ("instructions", "busiest"))
        times = (f"{row[key] * 1e12:.0f} ps" for key in ("limit", "seconds"))
        return [JOBS[row["job"]].title, *counts, *times, f"{row['limit'] / row['seconds']:.0%}"]

    if rows := results.get("ports"):
        yield (
            "How near the loops that draw from ARS come to "
            "[the most that the core can do](performance.md#what-bounds-the-speed). "
            "The counts are for one register of values, and the times for one value."
        )
        head = ["job", "instructions", "on the busiest ports", "limit", "catenc", "share reached"]
        yield table(head, map(cells, rows))


def first_call(results: Row) -> Iterator[str]:
    if all_ := contests_of(results, "jobs", "workloads"):
        compilers = ["catenc", "JAX", "PyTorch compiled", "Numba", "Dr.Jit"]
        yield "Compiling and running once, with an empty cache."
        yield by_peer(all_, compilers, lambda contest, peer: duration(contest[peer]["first"]))


def memory(results: Row) -> Iterator[str]:
    large = [each for each in contests_of(results, "sizes") if each["catenc"]["size"] >= 10**7]
    if all_ := contests_of(results, "jobs", "workloads") + large:
        yield "Megabytes that a call needs beyond its inputs and any array that it is given."
        yield by_peer(
            all_,
            ["catenc", *of_kinds("framework")],
            lambda contest, peer: f"{contest[peer]['memory'] / 1e6:.1f}",
        )


def start(results: Row) -> Iterator[str]:
    if "startup" not in results:
        return
    names = {
        "cold": "a whole `catenc -e 'randn(1e6).mean()'` process, compiling",
        "cached": "the same, with its code in the cache",
        "jax_first_call": "JAX's first call of the same, after its import and its first key",
        "jax_process": "JAX's whole process",
        "small_call": "a warm `rand(3, 3)` from C++, into the caller's array",
        "python_call": "a warm `gen.normal(0, 1, 9)` from Python",
        "numpy_call": "the same on NumPy's generator",
    }
    times = results["startup"]
    yield table(["", "time"], ([names[k], duration(times[k])] for k in names if k in times))
    yield "catenc's time to compile a program that repeats one line:"
    yield table(
        ["line", "repeats", "time"],
        ([f"`{r['line']}`", f"{r['count']:,}", duration(r["seconds"])] for r in results["compile"]),
    )
