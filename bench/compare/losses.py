"""Finds every row of a record in which a peer is faster than catenc."""

from collections.abc import Iterator
from typing import NamedTuple

from bench.compare.contests import ARS, contests, fastest, label, of_kinds, ratio
from bench.compare.markdown import figure, table
from bench.compare.pricing.measure import PARTS as PRICING
from bench.compare.turns import Row


class Match(NamedTuple):
    own: str  # catenc in that part
    with_ars: str | None
    rivals: list[list[str]]  # the fastest of each list is compared


_PEERS = Match("catenc", ARS, [of_kinds("framework"), of_kinds("native")])
MATCHES = {
    **dict.fromkeys(("jobs", "workloads", "threads", "sizes"), _PEERS),
    "jax": Match("catenc.jax.jit", None, [["jax.jit"]]),
    "pytorch": Match("PyTorch in a block", "PyTorch in a block, ARS", [["PyTorch alone"]]),
    "sobol": Match("catenc Sobol", None, [["SciPy Sobol", "MKL Sobol"]]),
    "gradients": Match("catenc grad", None, [list(PRICING["gradients"].peers[1:])]),
}


class Loss(NamedTuple):
    times: float  # as fast as catenc the winner is
    with_ars: float | None
    part: str
    job: str
    threads: int
    winner: str


def losses(results: Row) -> list[Loss]:
    """With either cipher, and the worst with the default one first."""
    found = []
    for part, (own, ars, rivals) in MATCHES.items():
        for contest in contests(results.get(part, []), own):
            for peer in filter(None, (fastest(contest, peers) for peers in rivals)):
                times = ratio(contest, own, peer)
                with_ars = ratio(contest, ars, peer) if ars and ars in contest else None
                if max(times, with_ars or 0) > 1:
                    threads = contest[own]["threads"]
                    found.append(Loss(times, with_ars, part, label(contest), threads, peer))
    return sorted(found, key=lambda loss: -loss.times)


def section(results: Row) -> Iterator[str]:
    def cells(loss: Loss) -> list[str]:
        with_ars = figure(loss.with_ars) if loss.with_ars else "-"
        return [loss.job, str(loss.threads), loss.winner, figure(loss.times), with_ars]

    if lost := losses(results):
        yield (
            "Every row in which the fastest framework or the fastest C++ loop is ahead, and how "
            "many times as fast it is as catenc with each cipher. "
            "[The first call](#the-first-call) and [starting](#starting) are not counted. "
            "[Performance](performance.md#where-catenc-loses) says why."
        )
        yield table(["job", "threads", "winner", "Threefry", "ARS"], map(cells, lost))
    elif any(part in results for part in MATCHES):
        yield "No peer was ahead in this run."
