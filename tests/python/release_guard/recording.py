"""Records what the release gives for everything in tests/release. Today's build has no say."""

import itertools
import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from release_guard import RECORDED, results, transcripts
from release_guard.case import CIPHERS, Case
from release_guard.outcome import Ending
from release_guard.results import PROGRAMS, Row
from release_guard.runner import Runner
from release_guard.transcripts import Build

# Sizes at which an example still spans several chunks of a reduction, and is quick.
SMALLER: dict[str, dict[str, int | float]] = {
    "asian": {"paths": 9001, "steps": 20},
    "asian_cumsum": {"paths": 9001, "steps": 20},
    "bootstrap": {"resamples": 9001},
    "european": {"paths": 100_001},
    "heston": {"paths": 9001, "steps": 20},
    "ising": {"size": 16, "warmup": 10, "sweeps": 30},
    "losses": {"years": 20_001},
    "pi": {"points": 100_001},
}


def add_programs(release: Runner, cases: Iterable[Case], count: int) -> None:
    """Keeps the release's examples, and the first `count` of the cases that the release runs."""
    texts = {x.name: x.read_text() for x in release.build.parent.glob("examples/*.ctn")}
    usable = (case for case in cases if release.run(case).ending is Ending.RAN)
    texts |= {f"{case.name}.ctn": case.text for case in itertools.islice(usable, count)}
    for name, text in texts.items():
        if not (PROGRAMS / name).exists():
            (PROGRAMS / name).write_text(text)


def record_results(release: Runner) -> None:
    rows = []
    for path in sorted(PROGRAMS.glob("*.ctn")):
        # To keep the test short, a random program meets only one cipher.
        kind, _, number = path.stem.partition("_")
        for cipher in [CIPHERS[int(number) % 2]] if kind == "random" else CIPHERS:
            generator: dict[str, int | str] = {"cipher": cipher, "seed": 42, "counter": 2**32 - 7}
            row = Row(path.stem, SMALLER.get(path.stem, {}), generator, {})
            outcome = release.run(row.case())
            if outcome.ending is not Ending.RAN:
                raise RuntimeError(f"{path}: the release {outcome.ending.value}: {outcome.message}")
            rows.append(row._replace(summary=outcome.summary()))
    results.write_rows(rows)


def record_transcripts(release: Build) -> None:
    def python(*words: str) -> str:
        return release.run([release.python, *words], stored).strip()

    stored = RECORDED / "stored"
    has_torch = python("-c", "import importlib.util as u; print(u.find_spec('torch'))") != "None"
    if not has_torch:
        print("SKIPPED what needs PyTorch; to record it, name a Python that has it with --python")

    stored /= python("-c", "import catenc; print(catenc.__version__)")
    stored.mkdir(exist_ok=True)
    for writer in sorted(RECORDED.glob("stored/write*.py")):
        if has_torch or not transcripts.needs_torch(writer):
            python(str(writer))
    for lock in stored.glob("*.lock"):
        lock.unlink()

    for each in transcripts.clients() + transcripts.readers(stored):
        if each.program.suffix == ".cpp":
            _compile(each.program, release)
        if has_torch or not transcripts.needs_torch(each.program):
            each.expected.write_text(each.output(release))


def _compile(program: Path, release: Build) -> None:
    executable = transcripts.executable(program, release)
    executable.parent.mkdir(parents=True, exist_ok=True)
    flags = f"-I{release.folder.parent}/include", f"-L{release.folder}", "-lcatenc"
    subprocess.run(["c++", "-std=c++20", program, *flags, "-o", executable], check=True)


def record(release: Runner, build: Build, cases: Iterable[Case], count: int) -> None:
    add_programs(release, cases, count)
    record_results(release)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CATENC_CACHE_DIR"] = cache
        record_transcripts(build)
    print(f"recorded in {RECORDED}; `git diff` shows what has changed")
