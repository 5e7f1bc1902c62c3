"""Parses each C++ file by itself, with the flags of a configured build. See scripts/compile-alone.

usage: compile_alone.py BUILD PATH...
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Folders of headers that take another folder's flags. The lowest layer sees only the public
# headers, as a user's program does, and the driver's tests see every layer.
FLAGS_FROM = {"include": "aasm", "tests/support": "tests/driver"}


@dataclass(frozen=True)
class Compiler:
    command: list[str]  # without an input or an output
    directory: str

    def errors_in(self, file: Path) -> str:
        # A header is included, since GCC warns of `#pragma once` in a main file.
        parsed = (
            ["-xc++", "-include", str(file), os.devnull] if file.suffix == ".h" else [str(file)]
        )
        result = subprocess.run(
            [*self.command, "-fsyntax-only", "-Werror", *parsed],
            cwd=self.directory,
            capture_output=True,
            text=True,
        )
        return f"{file} does not compile alone:\n{result.stderr}" if result.returncode else ""


def includes_of(file: Path) -> list[str]:
    return re.findall(r'^#include ["<](.+?)[">]', file.read_text(), re.M)


def read_build(build: Path) -> tuple[dict[Path, Compiler], set[Path]]:
    """The compiler of each source, and the sources that the build compiles alone already."""
    compilers, alone = {}, set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = shlex.split(entry["command"])
        unit = Path(entry["file"])
        sources = [Path(name) for name in includes_of(unit)] if "Unity" in unit.parts else [unit]
        for source in sources:
            compilers[source.resolve()] = Compiler(
                command[: command.index("-o")], entry["directory"]
            )
        if len(sources) == 1:
            alone.add(sources[0].resolve())
    return compilers, alone


def headers_of(compilers: dict[Path, Compiler]) -> dict[Path, Compiler]:
    """A header has the compiler of a source beside it, unless FLAGS_FROM says otherwise."""
    found: dict[Path, Compiler] = {}
    for source, compiler in compilers.items():
        if "site-packages" not in source.parts:
            found |= dict.fromkeys(source.parent.glob("*.h"), compiler)
    for folder, lender in FLAGS_FROM.items():
        for source, compiler in compilers.items():
            if source.is_relative_to(ROOT / lender):
                found |= dict.fromkeys((ROOT / folder).rglob("*.h"), compiler)
    return found


def is_covered(file: Path, alone: set[Path]) -> bool:
    """Whether the build compiles it alone, or it is a header that its own source begins with."""
    source = file.with_suffix(".cpp")
    first = includes_of(source)[:1] if source.exists() else []
    return file in alone or [Path(name).name for name in first] == [file.name]


def main() -> int:
    sources, alone = read_build(Path(sys.argv[1]))
    compilers = sources | headers_of(sources)
    files = []
    for path in (Path(name).resolve() for name in sys.argv[2:]):
        within = [file for file in compilers if file.is_relative_to(path)]
        if not within:
            sys.exit(f"the build compiles nothing at {path}")
        files += [file for file in within if path.is_file() or not is_covered(file, alone)]
    status = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for errors in pool.map(lambda file: compilers[file].errors_in(file), files):
            if errors:
                print(errors, file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
