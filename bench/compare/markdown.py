"""Numbers and tables, as the page of measurements writes them."""

from collections.abc import Iterable


def figure(value: float) -> str:
    return f"{value:.2f}" if value < 2 else f"{value:.1f}" if value < 20 else f"{value:.0f}"


def marked(times: float) -> str:
    """A peer's time as a multiple of catenc's, in bold if catenc loses."""
    return f"**{figure(times)}**" if times < 1 else figure(times)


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
