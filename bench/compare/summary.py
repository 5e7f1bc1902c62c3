"""The first section of the page of measurements: the figures that the README quotes."""

from collections.abc import Iterator
from statistics import geometric_mean

from bench.compare.contests import ARS, MKL, Contest, contests, fastest, of_kinds, ratio
from bench.compare.losses import Loss, losses
from bench.compare.markdown import duration, figure, marked, table
from bench.compare.pricing.jobs import TARGET
from bench.compare.pricing.measure import PARTS as PRICING
from bench.compare.turns import Row
from bench.compare.workloads import GRADIENTS, GROUPS_OF_WORKLOADS

OPTIONS = ("european", "asian", "heston")
RIVALS = {
    "Dr.Jit": ["Dr.Jit"],
    "MKL, its fastest generator": MKL,
    "the fastest C++ loop": of_kinds("native"),
    "JAX": ["JAX"],
    "PyTorch, eager or compiled": ["PyTorch", "PyTorch compiled"],
    "Numba": ["Numba"],
    "NumPy": ["NumPy"],
}


def speeds(all_: list[Contest], peers: list[str], own: str) -> list[float]:
    """That of `own` in each contest, as a multiple of that of the fastest of the peers."""
    return [ratio(c, peer, own) for c in all_ if own in c and (peer := fastest(c, peers))]


def mean_and_worst(found: list[float]) -> list[str]:
    return [marked(geometric_mean(found)), marked(min(found))] if found else ["-", "-"]


def jobs(all_: list[Contest]) -> Iterator[str]:
    options = [contest for contest in all_ if contest["catenc"]["job"] in OPTIONS]

    def cells(peers: list[str], own: str) -> list[str]:
        prices = speeds(options, peers, own)
        span = f"{marked(min(prices))} to {marked(max(prices))}" if prices else "-"
        return [*mean_and_worst(speeds(all_, peers, own)), span]

    if rows := [
        [name, *cells(peers, "catenc"), *cells(peers, ARS)]
        for name, peers in RIVALS.items()
        if speeds(all_, peers, "catenc")
    ]:
        yield (
            f"[The {len(all_)} jobs](#one-core), each written as the peer's expert would. "
            '"Options" is the range over the European, Asian and Heston options.'
        )
        head = ["mean", "worst", "options"]
        yield table(["beside", *head, *(f"ARS: {each}" for each in head)], rows)


def workloads(all_: list[Contest]) -> Iterator[str]:
    rows, peers = [], of_kinds("framework")
    for name, members in GROUPS_OF_WORKLOADS.items():
        group = [contest for contest in all_ if contest["catenc"]["job"] in members]
        if found := speeds(group, peers, "catenc"):
            ran = ", ".join(peer for peer in peers if any(peer in contest for contest in group))
            with_ars = mean_and_worst(speeds(group, peers, ARS))
            rows.append([name, str(len(found)), ran, *mean_and_worst(found), *with_ars])
    if rows:
        yield "[Whole programs](#whole-programs), each beside the fastest of its peers."
        head = ["programs", "rows", "peers", "mean", "worst", "ARS: mean", "ARS: worst"]
        yield table(head, rows)


def worst_rows(results: Row) -> Iterator[str]:
    def words(loss: Loss) -> str:
        with_ars = f" ({figure(loss.with_ars)} if catenc uses ARS)" if loss.with_ars else ""
        lead = f"{figure(loss.times)} times as fast as catenc{with_ars}"
        return f"{loss.job}, where {loss.winner} is {lead}."

    lost = [loss for loss in losses(results) if loss.times > 1]
    main = [loss for loss in lost if loss.part in ("jobs", "workloads")]
    if main:
        yield f"The worst loss among the jobs and whole programs is {words(main[0])}"
    if lost[:1] != main[:1]:
        yield f"[The worst loss of all](#where-catenc-loses) is {words(lost[0])}"


def jax_jit(rows: list[Row]) -> Iterator[str]:
    if found := speeds(contests(rows, "catenc.jax.jit"), ["jax.jit"], "catenc.jax.jit"):
        mean, worst = mean_and_worst(found)
        yield (
            f"[`catenc.jax.jit`](#jax-functions) is {mean} times as fast as `jax.jit` in the mean "
            f"of {len(found)} functions, and {worst} at worst."
        )


def errors(rows: list[Row]) -> Iterator[str]:
    times = {row["peer"]: row["to_target"] for row in rows if "to_target" in row}
    own = times.get(PRICING["errors"].peers[0])
    plain = [peer for peer in times if "Sobol" not in peer and peer != "catenc"]
    rivals = {"SciPy's Sobol points": times["SciPy Sobol"]} if "SciPy Sobol" in times else {}
    if plain:
        rivals["the fastest pseudo-random peer, by extrapolation"] = min(times[p] for p in plain)
    if own and rivals:
        gains = (f"{figure(time / own)} times as fast as {name}" for name, time in rivals.items())
        yield (
            f"[Sobol points and a bridge](#the-time-to-an-error) bring the Asian option to an "
            f"error of {TARGET} in {duration(own)}: {', and '.join(gains)}."
        )


def gradients(rows: list[Row]) -> Iterator[str]:
    own, *peers = PRICING["gradients"].peers
    by_job = {contest[own]["job"]: contest for contest in contests(rows, own)}
    for job, contest in by_job.items():
        if (alone := by_job.get(f"{job}_price")) and (peer := fastest(contest, peers)):
            cost = contest[own]["seconds"] / alone[own]["seconds"]
            yield (
                f"[A price with its gradient](#gradients), for the {GRADIENTS[job].title}, takes "
                f"{figure(cost)} times the price's time, and is "
                f"{marked(ratio(contest, peer, own))} times as fast as in the fastest peer, {peer}."
            )


def section(results: Row) -> Iterator[str]:
    tables = [
        *jobs(contests(results.get("jobs", []))),
        *workloads(contests(results.get("workloads", []))),
    ]
    if tables:
        yield (
            "How many times as fast as a peer catenc is, on one core: with its default cipher, "
            "Threefry, and with `--generator ars`. Means are geometric, and losses are in bold."
        )
        yield from tables
    facts = [
        *worst_rows(results),
        *jax_jit(results.get("jax", [])),
        *errors(results.get("errors", [])),
        *gradients(results.get("gradients", [])),
    ]
    if any("libmkl_vml_def" in about for about in results["peers"].values()):
        facts.append(
            "MKL loaded its generic kernels here. It has faster ones for Intel's processors."
        )
    if facts:
        yield "\n".join(f"- {fact}" for fact in facts)
