"""The chart of docs/pricing.md: the Asian option's standard error against the time spent."""

import math

from bench.compare.chart import box, document, text
from bench.compare.markdown import duration
from bench.compare.pricing.jobs import LEAST_CALLS, TARGET
from bench.compare.turns import Row

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 800, 470, 70, 770, 106, 420
SERIES = {
    "catenc Sobol, bridge": ("catenc, --sobol and brownian", "#0969da"),
    "catenc Sobol": ("catenc, --sobol", "#54aeff"),
    "catenc": ("catenc, plain", "#1f2328"),
    "SciPy Sobol": ("SciPy's Sobol points and a bridge", "#d97706"),
}
RIVAL = "#9aa4af"

Point = tuple[float, float]  # seconds, and the error


def curve(rows: list[Row]) -> list[Point]:
    """Of the least number of calls: at each size, or else extrapolated to the target."""
    points = [(LEAST_CALLS * r["seconds"], r["deviation"] / math.sqrt(LEAST_CALLS)) for r in rows]
    if "price" in rows[0] or len(rows) > 1:
        return points
    return [*points, (rows[0]["to_target"], TARGET)]


def draw(all_: list[Row]) -> str:
    reached = {row["peer"]: row for row in all_ if "to_target" in row}
    series = {peer: style for peer, style in SERIES.items() if peer in reached}
    if rivals := [peer for peer in reached if peer not in SERIES]:
        fastest = min(rivals, key=lambda peer: reached[peer]["to_target"])
        series[fastest] = f"{fastest}, the fastest pseudo-random peer", RIVAL
    curves = {peer: curve([row for row in all_ if row["peer"] == peer]) for peer in series}
    points = [(1.0, TARGET), (0.1, TARGET / 2), *(p for each in curves.values() for p in each)]
    times, errors = ([math.log10(value) for value in axis] for axis in zip(*points, strict=True))
    early, late, low, high = (
        min(times) - 0.2,
        max(times) + 0.2,
        min(errors) - 0.1,
        max(errors) + 0.1,
    )

    def across(seconds: float) -> float:
        return LEFT + (math.log10(seconds) - early) / (late - early) * (RIGHT - LEFT)

    def down(error: float) -> float:
        return BOTTOM - (math.log10(error) - low) / (high - low) * (BOTTOM - TOP)

    parts = [
        box(0, 0, WIDTH, HEIGHT, "#fff"),
        text(16, 28, "The Asian option's standard error against time, on one core", 17),
        text(
            RIGHT,
            HEIGHT - 10,
            f"The key has the time to {TARGET}. Dashes are extrapolated.",
            12,
            "end",
        ),
    ]
    for seconds in (10.0**power for power in range(math.ceil(early), math.floor(late) + 1)):
        label = f"{seconds:g} s" if seconds >= 1 else f"{1000 * seconds:g} ms"
        parts.append(box(across(seconds) - 0.5, TOP, 1, BOTTOM - TOP, "#e6e9ec"))
        parts.append(text(across(seconds), BOTTOM + 18, label, 12, "middle"))
    for error in (digit * 10.0**power for power in range(-5, 1) for digit in (1, 2, 5)):
        if low <= math.log10(error) <= high:
            colour = "#57606a" if math.isclose(error, TARGET) else "#e6e9ec"
            parts.append(box(LEFT, round(down(error)), RIGHT - LEFT, 1, colour))
            parts.append(text(LEFT - 8, down(error) + 4, f"{error:g}", 12, "end"))
    for k, (peer, (name, colour)) in enumerate(series.items()):
        x, y = 16 + 320 * (k // 3), 41 + 18 * (k % 3)
        name += f": {duration(reached[peer]['to_target'])}"
        parts += [box(x, y, 11, 11, colour), text(x + 16, y + 10, name)]
        places = [(f"{across(t):.1f}", f"{down(error):.1f}") for t, error in curves[peer]]
        is_measured = "price" in reached[peer]
        dashes = "" if is_measured else ' stroke-dasharray="6 4"'
        line = " ".join(map(",".join, places))
        parts.append(
            f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"{dashes}/>'
        )
        for cx, cy in places if is_measured else places[:1]:
            parts.append(f'<circle cx="{cx}" cy="{cy}" r="3.5" fill="{colour}"/>')
    return document(WIDTH, HEIGHT, parts)
