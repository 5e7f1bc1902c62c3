"""bench/gpu/compare.py, in a folder where stand-ins play catenc and its peers."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from support import SOURCE

CATENC = """case $1 in bench) echo '{"best_seconds": 0.002}';; *) echo 5;; esac"""
CURAND = "echo 0.003 5"


def compare(
    folder: Path,
    catenc: str = CATENC,
    curand: str | None = CURAND,
    torch: str = "raise ImportError('not here')",
) -> tuple[int, dict[str, list[str]], str]:
    """The exit status, the table's columns by name, and the text below the table."""
    for source in (SOURCE / "bench/gpu").glob("*.py"):
        shutil.copy(source, folder)
    with (folder / "gpu_jobs.py").open("a") as jobs:
        jobs.write("del JOBS[3:]\n")  # two fills and an option
    (folder / "torch.py").write_text(torch)
    for name, script in ("catenc", catenc), ("curand", curand):
        if script is not None:
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)
    words = [sys.executable, f"{folder}/compare.py", "--only=speeds", "--small", "--timeout=3"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    lines = done.stdout.splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if line.startswith("| ")]
    columns = {column[0]: list(column[1:]) for column in zip(*rows, strict=True)}
    return done.returncode, columns, done.stdout.rpartition("|")[2]


@pytest.mark.parametrize(
    ("peer", "stand_in", "reason"),
    [
        ("cuRAND", {"curand": None}, "No such file"),
        ("cuRAND", {"curand": "echo no device >&2; exit 3"}, "status 3. no device"),
        ("cuRAND", {"curand": "echo rubbish"}, "rubbish"),
        ("cuRAND", {"curand": "exec sleep 60"}, "no answer in 3 seconds"),
        ("PyTorch", {}, "ImportError: not here"),
        ("PyTorch", {"torch": "import os; os.kill(os.getpid(), 9)"}, "signal 9"),
        ("PyTorch", {"torch": "import time; time.sleep(60)"}, "no answer in 3 seconds"),
    ],
)
def test_a_peer_that_gives_no_time_is_absent(
    tmp_path: Path, peer: str, stand_in: dict[str, Any], reason: str
) -> None:
    status, columns, notes = compare(tmp_path, **stand_in)
    assert status == 0
    assert columns[peer] == ["absent"] * 3
    assert columns["catenc on the CPU"] == ["2"] * 3
    assert reason in notes.partition(f"{peer} is absent: ")[2].splitlines()[0]


def test_a_peer_that_fails_one_job_is_given_the_others(tmp_path: Path) -> None:
    _, columns, _ = compare(tmp_path, curand=f"[ $1 != uniform ] && {CURAND}")
    assert columns["cuRAND"] == ["absent", "3", "3"]


def test_a_failure_of_catenc_or_a_disagreement_fails_the_run_at_its_end(tmp_path: Path) -> None:
    status, columns, _ = compare(tmp_path, catenc=f'case "$*" in *philox*) exit 1;; esac; {CATENC}')
    assert (status, columns["catenc, Philox"], columns["cuRAND"]) == (1, ["absent"] * 3, ["3"] * 3)
    status, _, notes = compare(tmp_path, curand="echo 0.003 nan")
    assert status == 1
    assert "the results disagree" in notes
