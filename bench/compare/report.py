"""The results as Markdown, for the terminal and for docs/performance.md."""

import itertools
import statistics
from collections.abc import Callable, Iterable, Iterator

from bench.compare.jobs import JOBS, TORCH_JOBS
from bench.compare.peers import PEERS
from bench.compare.turns import Row
from bench.compare.workloads import ALL_JOBS, ARRAY_SCRIPTS, EXAMPLES, LOOP_SCRIPTS, PATHS, SCIENCES

MARK = "<!-- scripts/bench --publish writes the rest of this page. -->"
TIMED = ("jobs", "workloads", "sizes", "threads")
ARS = "catenc ARS"

Contest = dict[str, Row]  # one job at one size and number of threads, by peer


def contests(rows: Iterable[Row]) -> list[Contest]:
    """Those in which catenc has a time."""
    found: dict[tuple[str, int, int], Contest] = {}
    for row in rows:
        found.setdefault((row["job"], row["size"], row["threads"]), {})[row["peer"]] = row
    return [each for each in found.values() if "seconds" in each.get("catenc", {})]


def ratio(contest: Contest, peer: str) -> float:
    return float(contest[peer]["seconds"] / contest["catenc"]["seconds"])


def fastest(contest: Contest, kind: str) -> str | None:
    timed = [peer for peer, row in contest.items() if PEERS[peer].kind == kind and "seconds" in row]
    return min(timed, key=lambda peer: ratio(contest, peer), default=None)


def failures(results: Row) -> list[Row]:
    parts = *TIMED, "pytorch"
    return [row for part in parts for row in results.get(part, []) if "error" in row]


def figure(value: float) -> str:
    return f"{value:.2f}" if value < 2 else f"{value:.1f}" if value < 20 else f"{value:.0f}"


def duration(seconds: float) -> str:
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next((each for each in units if seconds >= each[0]), (1e-9, "ns"))
    return f"{figure(seconds / scale)} {unit}"


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    body = list(rows)
    widths = [max(4, *map(len, column)) for column in zip(head, *body, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(
        "| " + " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) + " |"
        for first, *rest in (head, rule, *body)
    )


def label(contest: Contest) -> str:
    row = contest["catenc"]
    job = ALL_JOBS[row["job"]]
    return f"{job.title}, {row['size']:,} {job.unit}".removesuffix(" n")


def by_peer(all_: list[Contest], peers: list[str], cell: Callable[[Contest, str], str]) -> str:
    def entry(contest: Contest, peer: str) -> str:
        if peer not in contest:
            return "-"
        return "failed" if "error" in contest[peer] else cell(contest, peer)

    shown = [peer for peer in peers if any(peer in contest for contest in all_)]
    return table(["job", *shown], ([label(c), *(entry(c, p) for p in shown)] for c in all_))


def of_kinds(*kinds: str) -> list[str]:
    return [peer for peer, entry in PEERS.items() if entry.kind in kinds]


def speed_tables(all_: list[Contest]) -> Iterator[str]:
    def cell(contest: Contest, peer: str) -> str:
        if peer == "catenc":
            return duration(contest[peer]["seconds"])
        times = ratio(contest, peer)
        return (
            f"**{figure(times)}**" if times < 1 and PEERS[peer].kind != "catenc" else figure(times)
        )

    yield by_peer(all_, of_kinds("catenc", "framework"), cell)
    if any(fastest(contest, "native") for contest in all_):
        yield by_peer(all_, ["catenc", *of_kinds("native")], cell)


def beside_ars(contest: Contest, peer: str | None) -> float | None:
    """The peer's time as a multiple of catenc's with ARS."""
    if peer is None or "seconds" not in contest.get(ARS, {}):
        return None
    return ratio(contest, peer) / ratio(contest, ARS)


def with_ars(all_: list[Contest]) -> Iterator[str]:
    def cell(contest: Contest, peer: str | None) -> str:
        times = beside_ars(contest, peer)
        if times is None:
            return "-"
        return f"{peer} **{figure(times)}**" if times < 1 else f"{peer} {figure(times)}"

    def row(contest: Contest) -> list[str]:
        mkl = {peer: own for peer, own in contest.items() if peer.startswith(("MKL", "catenc"))}
        rivals = fastest(contest, "framework"), fastest(mkl, "native"), fastest(contest, "native")
        return [
            label(contest),
            duration(contest[ARS]["seconds"]),
            *(cell(contest, p) for p in rivals),
        ]

    if timed := [contest for contest in all_ if "seconds" in contest.get(ARS, {})]:
        yield "With ARS: catenc's time, and that of the fastest of each kind as a multiple of it."
        yield table(["job", ARS, "framework", "MKL", "C++ loop"], map(row, timed))


def losses(results: Row) -> Iterator[str]:
    lost = [
        (ratio(contest, peer), contest, peer)
        for part in TIMED
        for contest in contests(results.get(part, []))
        for peer in (fastest(contest, "framework"), fastest(contest, "native"))
        if peer and min(ratio(contest, peer), beside_ars(contest, peer) or 1) < 1
    ]
    if lost:
        yield "## Where catenc loses"
        yield (
            "Every row in which the fastest framework or the fastest C++ loop is ahead, and how "
            "many times as fast it is as catenc with each cipher. At the smallest sizes catenc's "
            "time is that of a call from Python, which the C++ loops skip."
        )
        yield table(
            ["job", "threads", "winner", "Threefry", "ARS"],
            (
                [
                    label(contest),
                    str(contest[peer]["threads"]),
                    peer,
                    figure(1 / times),
                    figure(1 / own) if (own := beside_ars(contest, peer)) else "-",
                ]
                for times, contest, peer in sorted(lost, key=lambda loss: loss[0])
            ),
        )


def workloads(all_: list[Contest]) -> Iterator[str]:
    yield "## Whole programs"
    for caption, names in (
        ("The examples' workloads, on one core.", EXAMPLES),
        ("The programs from the sciences, on one core.", SCIENCES),
        ("One path at a time with `vmap`, on one core.", PATHS),
        (
            "NumPy functions on arrays, unedited under `ct.script`, in f64 on one core.",
            ARRAY_SCRIPTS,
        ),
        ("Python's own loops, likewise.", LOOP_SCRIPTS),
    ):
        if not (group := [contest for contest in all_ if contest["catenc"]["job"] in names]):
            continue
        yield caption
        yield from speed_tables(group)
        ratios = [ratio(each, peer) for each in group if (peer := fastest(each, "framework"))]
        if ratios:
            mean, least = figure(statistics.geometric_mean(ratios)), figure(min(ratios))
            yield (
                "catenc's speed, as a multiple of the fastest peer's in each row, has a geometric "
                f"mean of {mean}, and is {least} at worst."
            )
        if ratios := [r for each in group if (r := beside_ars(each, fastest(each, "framework")))]:
            mean, least = figure(statistics.geometric_mean(ratios)), figure(min(ratios))
            yield f"With ARS those are {mean} and {least}."


def pytorch(rows: list[Row]) -> Iterator[str]:
    alone, *blocks = of_kinds("block")
    times = {(row["job"], row["peer"]): row["seconds"] for row in rows if "seconds" in row}

    def cell(job: str, peer: str) -> str:
        if (job, peer) not in times:
            return "-"
        return f"{duration(times[job, peer])}, {figure(times[job, alone] / times[job, peer])}"

    yield "## PyTorch in a block"
    yield (
        "The same PyTorch code on one core, alone and [inside a generator's block](pytorch.md). "
        "Each time in a block is followed by its speed as a multiple of PyTorch's alone."
    )
    yield table(
        ["call", alone, *blocks],
        (
            [
                f"{job.title}, {job.size:,} {job.unit}",
                duration(times[name, alone]),
                *(cell(name, peer) for peer in blocks),
            ]
            for name, job in TORCH_JOBS.items()
            if (name, alone) in times
        ),
    )


def sizes(all_: list[Contest]) -> Iterator[str]:
    yield "## Sizes"
    yield from speed_tables(all_)
    for small, large in itertools.pairwise(contest["catenc"] for contest in all_):
        if large["size"] == 10 * small["size"]:
            job = JOBS[large["job"]]
            yield (
                f"{job.title[0].upper()}{job.title[1:]}: {large['size']:,} {job.unit} take catenc "
                f"{figure(large['seconds'] / small['seconds'])} times as long as {small['size']:,}."
            )


def threads(all_: list[Contest]) -> Iterator[str]:
    alone = {c["catenc"]["job"]: c["catenc"] for c in all_ if c["catenc"]["threads"] == 1}
    shared = [contest for contest in all_ if contest["catenc"]["threads"] > 1]
    gains = [
        f"{JOBS[row['job']].title} {alone[row['job']]['seconds'] / row['seconds']:.2f}"
        for row in (contest["catenc"] for contest in shared)
    ]
    yield "## All cores"
    yield from speed_tables(shared)
    yield f"catenc's speed, as a multiple of its own on one thread: {', '.join(gains)}."


def ports(rows: list[Row]) -> Iterator[str]:
    def cells(row: Row) -> list[str]:
        counts = (figure(row[key]) for key in ("instructions", "busiest"))
        times = (f"{row[key] * 1e12:.0f} ps" for key in ("limit", "seconds"))
        return [JOBS[row["job"]].title, *counts, *times, f"{row['limit'] / row['seconds']:.0%}"]

    yield "## The processor's limit"
    yield "With ARS. The counts are for one register of values, and the times for one value."
    head = ["job", "instructions", "on the busiest ports", "limit", "catenc", "share reached"]
    yield table(head, map(cells, rows))


def start(results: Row) -> Iterator[str]:
    yield "## Starting"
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


def describe(results: Row, failed: list[Row]) -> Iterator[str]:
    machine = results["machine"]
    yield (
        f"{machine['processor']}, {machine['cores']} cores. A {machine['build']} build of catenc, "
        f"with {machine['target']}. Each peer's generator and version:"
    )
    yield "\n".join(
        [f"- {peer}: {PEERS[peer].generator}; {about}." for peer, about in results["peers"].items()]
        + [f"- {peer}: **missing** ({why})." for peer, why in results["missing"].items()]
        + [f"- {r['peer']} **failed** {r['job']}: {r['error']}" for r in failed]
    )


def sections(results: Row) -> Iterator[str]:
    jobs, whole, sized, shared = (contests(results.get(part, [])) for part in TIMED)
    compilers = ["catenc", "JAX", "PyTorch compiled", "Numba", "Dr.Jit"]
    yield "## Hardware and versions"
    yield from describe(results, failures(results))
    if jobs:
        yield "## One core"
        yield "catenc's time for a call, and each other's as a multiple of it. Losses are in bold."
        yield from speed_tables(jobs)
        yield from with_ars(jobs)
    if whole:
        yield from workloads(whole)
    if results.get("pytorch"):
        yield from pytorch(results["pytorch"])
    yield from losses(results)
    if sized:
        yield from sizes(sized)
    if shared:
        yield from threads(shared)
    if results.get("ports"):
        yield from ports(results["ports"])
    if jobs or whole:
        yield "## The first call"
        yield "Compiling and running once, with an empty cache."
        yield by_peer(jobs + whole, compilers, lambda each, peer: duration(each[peer]["first"]))
        yield "## Peak memory"
        yield "Megabytes that a call needs beyond its inputs and any array that it is given."
        yield by_peer(
            jobs + whole + [each for each in sized if each["catenc"]["size"] >= 10**8],
            ["catenc", *of_kinds("framework")],
            lambda contest, peer: f"{contest[peer]['memory'] / 1e6:.1f}",
        )
    if "startup" in results:
        yield from start(results)


def write(results: Row) -> str:
    return "\n\n".join(sections(results)) + "\n"
