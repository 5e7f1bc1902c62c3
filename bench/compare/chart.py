"""The README's chart: how many times as fast as the best of each kind of peer catenc is."""

import math

from bench.compare.contests import contests, fastest, of_kinds, ratio
from bench.compare.jobs import JOBS
from bench.compare.markdown import figure
from bench.compare.turns import Row

SERIES = {"JAX": "#9aa4af", "fastest framework": "#0969da", "fastest C++ loop": "#d97706"}
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 800, 270, 680, 92, 12, 12


def text(x: float, y: float, words: str, size: int = 13, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" text-anchor="{anchor}">{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def document(width: int, height: int, parts: list[str]) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" font-family="Helvetica, Arial, sans-serif" fill="#1f2328">',
            *parts,
            "</svg>\n",
        ]
    )


def draw(rows: list[Row]) -> str:
    groups = {}
    for contest in contests(rows):
        rivals = ["JAX", *(fastest(contest, of_kinds(kind)) for kind in ("framework", "native"))]
        groups[JOBS[contest["catenc"]["job"]].title] = [
            (peer, ratio(contest, peer), colour)
            for peer, colour in zip(rivals, SERIES.values(), strict=True)
            if peer and peer in contest
        ]
    powers = [math.log2(times) for bars in groups.values() for _, times, _ in bars]
    low, high = min([-1, *powers]), max([1, *powers])

    def place(times: float) -> float:
        return LEFT + (math.log2(times) - low) / (high - low) * (RIGHT - LEFT)

    pitch = len(SERIES) * BAR + GAP
    bottom = TOP + pitch * len(groups)
    parts = [
        box(0, 0, WIDTH, bottom + 12, "#fff"),
        text(16, 28, "catenc's speed as a multiple of each peer's, on one core", 17),
    ]
    for k, (name, colour) in enumerate(SERIES.items()):
        x = (16.0, 86.0, 250.0)[k]
        parts += [box(x, 41, 11, 11, colour), text(x + 16, 51, name)]
    parts.append(text(WIDTH - 16, 51, "Left of 1, catenc is slower.", anchor="end"))
    for power in range(math.ceil(low), math.floor(high) + 1):
        x = place(2.0**power)
        parts.append(box(x - 0.5, TOP - 8, 1, bottom - TOP + 4, "#e6e9ec" if power else "#1f2328"))
        parts.append(
            text(x, TOP - 14, f"{2**power}" if power >= 0 else f"1/{2**-power}", 12, "middle")
        )
    for k, (title, bars) in enumerate(groups.items()):
        parts.append(text(16, TOP + k * pitch + 22, title))
        for line, (peer, times, colour) in enumerate(bars):
            y = TOP + k * pitch + line * BAR
            begin, end = sorted((place(1), place(times)))
            parts.append(box(begin, y, end - begin, BAR - 2, colour))
            x, anchor = (end + 4, "start") if times >= 1 else (begin - 4, "end")
            parts.append(text(x, y + 9, f"{figure(times)} {peer}", 10, anchor))
    return document(WIDTH, bottom + 12, parts)
