"""Groups a record's rows into contests, and compares the times in one."""

from collections.abc import Iterable

from bench.compare.peers import PEERS
from bench.compare.turns import Row
from bench.compare.workloads import ALL_JOBS

ARS = "catenc ARS"

Contest = dict[str, Row]  # one job at one size and number of threads, by peer


def contests(rows: Iterable[Row], own: str = "catenc") -> list[Contest]:
    """Those in which the peer `own` has a time."""
    found: dict[tuple[str, int, int], Contest] = {}
    for row in (row for row in rows if "error" not in row):
        found.setdefault((row["job"], row["size"], row["threads"]), {})[row["peer"]] = row
    return [each for each in found.values() if own in each]


def of_kinds(*kinds: str) -> list[str]:
    return [peer for peer, entry in PEERS.items() if entry.kind in kinds]


MKL = [peer for peer in of_kinds("native") if peer.startswith("MKL")]


def fastest(contest: Contest, peers: Iterable[str]) -> str | None:
    timed = [peer for peer in peers if peer in contest]
    return min(timed, key=lambda peer: contest[peer]["seconds"], default=None)


def ratio(contest: Contest, peer: str, own: str = "catenc") -> float:
    """The peer's time as a multiple of that of `own`."""
    return float(contest[peer]["seconds"] / contest[own]["seconds"])


def label(contest: Contest) -> str:
    row = next(iter(contest.values()))
    job = ALL_JOBS[row["job"]]
    size = f"{row['size']:,}" if job.unit == "n" else f"{row['size']:,} {job.unit}"
    return job.title if row["size"] == 1 else f"{job.title}, {size}"
