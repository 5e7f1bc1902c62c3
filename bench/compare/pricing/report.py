"""The tables of these parts. Each section takes the record, and gives its paragraphs."""

from collections.abc import Iterator

from bench.compare.markdown import duration, figure, table
from bench.compare.pricing.jobs import DIMENSIONS, POINTS, TARGET
from bench.compare.pricing.measure import MANY_PATHS, PARTS
from bench.compare.turns import Row
from bench.compare.workloads import GRADIENTS


def timed(rows: list[Row]) -> dict[tuple[str, str], Row]:
    return {(row["job"], row["peer"]): row for row in rows if "error" not in row}


def fills(results: Row) -> Iterator[str]:
    if not (rows := timed(results.get("sobol", []))):
        return

    def cells(job: str, peer: str) -> list[str]:
        if (job, peer) not in rows or (job, "catenc") not in rows:
            return ["-", "-"]
        row = rows[job, peer]
        times = row["seconds"] / rows[job, "catenc"]["seconds"]
        return [f"{row['size'] / row['seconds'] / 1e6:,.0f}", figure(times)]

    yield (
        f"Millions of values a second, in {POINTS:,} points of {DIMENSIONS} dimensions, and each "
        "time as a multiple of catenc's with Threefry."
    )
    yield table(
        ["", "uniforms", "time", "normals", "time"],
        (
            [peer, *cells("uniform", peer), *cells("normal", peer)]
            for peer in dict.fromkeys(peer for _, peer in rows)
        ),
    )


def errors(results: Row) -> Iterator[str]:
    if not (all_ := results.get("errors")):
        return
    rows = sorted((row for row in all_ if "to_target" in row), key=lambda row: row["to_target"])
    own = next((row for row in rows if row["peer"] == PARTS["errors"].peers[0]), None)
    first = {row["peer"]: row["first"] for row in reversed(all_) if "first" in row}

    def cells(row: Row) -> list[str]:
        return [
            row["peer"],
            f"{row['size']:,}",
            f"{row['calls']:,}",
            duration(row["to_target"]) + ("" if "price" in row else ", extrapolated"),
            figure(row["to_target"] / own["to_target"]) if own else "-",
            f"{row['price']:.3f}" if "price" in row else "-",
            duration(first[row["peer"]]),
        ]

    yield (
        f"The Asian option, to a standard error of {TARGET}. The time leaves out compiling, which "
        "is part of a first call, except for the C++ loops."
    )
    head = ["", "paths a call", "calls", "time", "as a multiple", "price", "first call"]
    yield table(head, map(cells, rows))


def gradients(results: Row) -> Iterator[str]:
    if not (all_ := results.get("gradients")):
        return
    rows, catenc = timed(all_), PARTS["gradients"].peers[0]

    def cells(job: str, peer: str) -> list[str]:
        row, alone = rows[job, peer], rows[f"{job}_price", peer]
        own = rows.get((job, catenc))
        return [
            f"{GRADIENTS[job].title}, {peer}",
            duration(alone["seconds"]),
            duration(row["seconds"]),
            figure(row["seconds"] / alone["seconds"]),
            figure(row["seconds"] / own["seconds"]) if own else "-",
            f"{row['memory'] / 1e6:.1f}",
            duration(row["first"]),
        ]

    yield f"A price of {GRADIENTS['grid'].size:,} paths, alone and with its whole gradient."
    yield table(
        ["", "price", "with gradient", "over the price", "over catenc's", "MB", "first call"],
        (cells(job, peer) for job, peer in rows if (f"{job}_price", peer) in rows),
    )
    many = [
        f"{row['memory_of_many'] / 1e6:.1f} MB for the {GRADIENTS[row['job']].title}"
        for row in all_
        if "memory_of_many" in row
    ]
    if many:
        yield f"With {MANY_PATHS:,} paths catenc takes {' and '.join(many)}, compiling included."
