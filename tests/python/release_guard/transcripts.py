"""The programs of tests/release whose output is recorded, and how they are run."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from release_guard import RECORDED


@dataclass(frozen=True)
class Build:
    """What a program is run on."""

    folder: Path
    tests: Path  # holds the simulated GPU, so a release may borrow today's
    python: str = sys.executable

    def run(self, command: list[str], inside: Path) -> str:
        """Gives what the command prints, and raises if it fails."""
        environment = os.environ | {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "PYTHONPATH": str(self.folder / "python"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "LD_LIBRARY_PATH": f"{self.folder}:{self.tests / 'simulator'}",
        }
        done = subprocess.run(
            command, cwd=inside, env=environment, capture_output=True, text=True, timeout=300
        )
        if done.returncode != 0:
            raise RuntimeError(f"{command} ended with {done.returncode}:\n{done.stderr}")
        return done.stdout


@dataclass(frozen=True)
class Transcript:
    program: Path
    expected: Path  # what the program printed on the release
    files: Path | None = None  # the program runs in a copy of this folder

    def __str__(self) -> str:
        return str(self.expected.relative_to(RECORDED).with_suffix(""))

    def output(self, build: Build) -> str:
        command = {
            ".cpp": [str(executable(self.program, build))],
            ".py": [build.python, str(self.program)],
            ".sh": ["bash", str(self.program)],
        }[self.program.suffix]
        with tempfile.TemporaryDirectory() as scratch:
            if self.files:
                shutil.copytree(self.files, scratch, dirs_exist_ok=True)
            return build.run(command, Path(scratch))


def needs_torch(program: Path) -> bool:
    return program.stem.endswith("_torch")


def executable(program: Path, build: Build) -> Path:
    return build.folder / "tests/release" / f"client_{program.stem}"


def clients() -> list[Transcript]:
    programs = sorted(x for x in RECORDED.glob("clients/*") if x.suffix in (".cpp", ".py", ".sh"))
    return [Transcript(x, x.with_name(f"{x.name}.txt")) for x in programs]


def readers(stored: Path) -> list[Transcript]:
    """The programs that open the files which one release has stored."""
    programs = sorted(RECORDED.glob("stored/read*.py"))
    return [Transcript(x, stored / f"{x.name}.txt", stored) for x in programs]


def transcripts() -> list[Transcript]:
    releases = sorted(RECORDED.glob("stored/[0-9]*/"))
    return clients() + [each for stored in releases for each in readers(stored)]
