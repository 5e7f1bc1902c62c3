"""scripts/bench's page of measurements, from records whose figures can be worked out by hand."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from support import SOURCE

FILES = ("measurements.md", "performance.json", "performance.svg", "pricing.svg")
MACHINE = {"processor": "Abacus", "cores": 1, "target": "beads", "build": "Release"}

Publish = Callable[..., tuple[int, list[str]]]


def rows(job: str, size: int, seconds: dict[str, float]) -> list[dict[str, Any]]:
    common = {"job": job, "size": size, "threads": 1, "first": 1.0, "memory": 0}
    return [common | {"peer": peer, "seconds": time} for peer, time in seconds.items()]


def report(root: Path, record: Path, folder: Path, *options: str) -> Any:
    command = [sys.executable, "-B", "-m", "bench.compare", f"--build={folder}", f"--from={record}"]
    return subprocess.run([*command, *options], cwd=root, capture_output=True, text=True)


def lines_of(page: Path) -> list[str]:
    return re.sub(" +", " ", page.read_text()).splitlines()


@pytest.fixture
def publish(tmp_path: Path) -> Publish:
    """Publishes some parts in a copy of the tree, and gives the status and the page's lines."""
    for folder in ("bench", "docs", "examples"):
        shutil.copytree(SOURCE / folder, tmp_path / folder)

    def run(**parts: Any) -> tuple[int, list[str]]:
        record = tmp_path / "record.json"
        record.write_text(json.dumps({"machine": MACHINE, "peers": {}, "missing": {}} | parts))
        done = report(tmp_path, record, tmp_path, "--publish")
        assert "Traceback" not in done.stderr
        return done.returncode, lines_of(tmp_path / "docs/measurements.md")

    return run


def test_the_published_page_and_charts_are_those_of_the_published_record(tmp_path: Path) -> None:
    assert report(SOURCE, SOURCE / "docs/performance.json", tmp_path).returncode == 0
    for name in FILES:
        assert (tmp_path / name).read_text() == (SOURCE / "docs" / name).read_text()


def test_the_summary_has_geometric_means_and_the_worst_rows(publish: Publish) -> None:
    status, lines = publish(
        jobs=rows("gamma", 10, {"catenc": 2, "catenc ARS": 1, "Dr.Jit": 1, "MKL SFMT": 6})
        + rows("asian", 10, {"catenc": 1, "catenc ARS": 1, "Dr.Jit": 18, "MKL SFMT": 20})
        + rows("heston", 10, {"catenc": 1, "MKL SFMT": 30, "MKL ARS5": 3.6}),
        jax=rows("jit_gamma", 10, {"jax.jit": 1, "catenc.jax.jit": 5}),
    )
    assert status == 0
    assert "| Dr.Jit | 3.0 | **0.50** | 18.0 to 18.0 | 4.2 | 1.00 | 18.0 to 18.0 |" in lines
    assert "| MKL, its fastest generator | 6.0 | 3.0 | 3.6 to 20 | 11.0 | 6.0 | 20 to 20 |" in lines
    main, worst = (line for line in lines if "The worst loss" in line)
    assert "gamma, 10 values, where Dr.Jit is 2.0 times" in main
    assert "`gamma`, 10 values, where jax.jit is 5.0 times" in worst


def test_a_partial_run_leaves_no_figure_of_another_run_and_every_heading(
    publish: Publish, tmp_path: Path
) -> None:
    _, lines = publish(jobs=rows("gamma", 10, {"catenc": 1, "JAX": 2}))
    before = lines_of(SOURCE / "docs/measurements.md")
    assert [n for n in lines if n.startswith("#")] == [n for n in before if n.startswith("#")]
    assert lines[lines.index("## Gradients") + 2] == "Not measured in this run."
    assert "<polyline" not in (tmp_path / "docs/pricing.svg").read_text()
    record = json.loads((tmp_path / "docs/performance.json").read_text())
    assert record.keys() == {"machine", "peers", "missing", "jobs"}


def test_a_peer_that_fails_is_named_and_fails_the_run(publish: Publish) -> None:
    failed = {"job": "gamma", "size": 10, "threads": 1, "peer": "JAX", "error": "mean 3, not 2"}
    status, lines = publish(jobs=[*rows("gamma", 10, {"catenc": 1}), failed])
    assert status == 1
    assert "- JAX **failed** gamma: mean 3, not 2" in lines
