"""docs/measurements.md, and the other files that are made from one run's record."""

import json
from collections.abc import Callable, Iterator

from bench.compare import chart, losses, report, summary
from bench.compare.peers import PEERS
from bench.compare.pricing import chart as pricing_chart
from bench.compare.pricing import report as pricing
from bench.compare.turns import Row

RECORD = "performance.json"
INTRODUCTION = f"""# Measurements

<!-- scripts/bench --publish writes all of this page. Do not edit it. -->

`scripts/bench --publish` wrote this page from [the record]({RECORD}) of a run.
[Performance](performance.md) says what is compared, and how to read the tables."""


def failures(results: Row) -> list[Row]:
    parts = (rows for rows in results.values() if isinstance(rows, list))
    return [row for rows in parts for row in rows if "error" in row]


def setup(results: Row) -> Iterator[str]:
    machine = results["machine"]
    versions: dict[str, list[str]] = {}
    for peer, about in results["peers"].items():
        versions.setdefault(about, []).append(peer)
    faults = [f"- {peer} was **missing**: {why}" for peer, why in results["missing"].items()]
    faults += [f"- {r['peer']} **failed** {r['job']}: {r['error']}" for r in failures(results)]
    yield (
        f"{machine['processor']}, {machine['cores']} cores. A {machine['build']} build of catenc, "
        f"with {machine['target']}. Each peer's generator, and the versions:"
    )
    yield "\n".join(
        f"- {'; '.join(f'{peer} ({PEERS[peer].generator})' for peer in peers)}: `{about}`"
        for about, peers in versions.items()
    )
    if faults:
        yield "These have no time in the tables:"
        yield "\n".join(faults)


SECTIONS: dict[str, Callable[[Row], Iterator[str]]] = {
    "Summary": summary.section,
    "Hardware and versions": setup,
    "One core": report.one_core,
    "Whole programs": report.workloads,
    "JAX functions": report.jax,
    "PyTorch in a block": report.pytorch,
    "Sobol points": pricing.fills,
    "The time to an error": pricing.errors,
    "Gradients": pricing.gradients,
    "Where catenc loses": losses.section,
    "Sizes": report.sizes,
    "All cores": report.threads,
    "The processor's limit": report.ports,
    "The first call": report.first_call,
    "Peak memory": report.memory,
    "Starting": report.start,
}


def sections(results: Row, absent: str | None = None) -> str:
    """A section that the run has nothing for is left out, or else has the text `absent`."""
    texts = {title: "\n\n".join(write(results)) or absent for title, write in SECTIONS.items()}
    return "\n".join(f"## {title}\n\n{text}\n" for title, text in texts.items() if text)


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


def files(results: Row) -> dict[str, str]:
    """The same files and headings for any run, so no older figure stays and no link breaks."""
    return {
        RECORD: to_json(results),
        "measurements.md": f"{INTRODUCTION}\n\n{sections(results, 'Not measured in this run.')}",
        "performance.svg": chart.draw(results.get("jobs", [])),
        "pricing.svg": pricing_chart.draw(results.get("errors", [])),
    }
