"""Parses each C++ file by itself, with the flags of a configured build. See scripts/compile-alone.

usage: compile_alone.py BUILD PATH...
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Folders of headers that take another folder's flags. The lowest layer sees only the public
# headers, as a user's program does, and the driver's tests see every layer.
FLAGS_FROM = {"include": "aasm", "tests/support": "tests/driver"}

# Most of the time goes to library headers, so those that these headers include are precompiled. A
# file is given the last set that it includes anyway, so no missing include is hidden.
COMMON_HEADERS = ["aasm/graph/graph.h", "aasm/graph/reducer.h", "front/trace/trace.h"]


@dataclass(frozen=True)
class Compiler:
    command: list[str]  # without an input or an output
    directory: str

    def precompile(self, names: frozenset[str], header: Path) -> None:
        header.write_text("".join(f"#include <{name}>\n" for name in sorted(names)))
        subprocess.run([*self.command, "-xc++-header", header], cwd=self.directory, check=True)

    def errors_in(self, file: Path, precompiled: dict[Path, frozenset[str]]) -> str:
        fitting = [path for path, names in precompiled.items() if names <= library_headers(file)]
        ahead = ["-include", str(fitting[-1])] if fitting else []
        # A header is included, since GCC warns of `#pragma once` in a main file.
        parsed = (
            ["-xc++", "-include", str(file), os.devnull] if file.suffix == ".h" else [str(file)]
        )
        result = subprocess.run(
            [*self.command, "-fsyntax-only", "-Werror", *ahead, *parsed],
            cwd=self.directory,
            capture_output=True,
            text=True,
        )
        return f"{file} does not compile alone:\n{result.stderr}" if result.returncode else ""


def includes_of(file: Path) -> list[str]:
    return re.findall(r'^#include ["<](.+?)[">]', file.read_text(), re.M)


@cache
def library_headers(file: Path) -> frozenset[str]:
    """Those that a file includes, itself or through the project's headers."""
    found: set[str] = set()
    for name in includes_of(file):
        own = [path for path in (ROOT / name, ROOT / "include" / name) if path.is_file()]
        found |= library_headers(own[0]) if own else {name}
    return frozenset(found)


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
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(cores) as pool:
        precompiled = {}
        for header in (ROOT / name for name in COMMON_HEADERS):
            names = library_headers(header)
            users = [file for file in files if names <= library_headers(file)]
            if len(users) > 1:
                path = Path(folder, header.name)
                compilers[users[0]].precompile(names, path)
                precompiled[path] = names
        for errors in pool.map(lambda file: compilers[file].errors_in(file, precompiled), files):
            if errors:
                print(errors, file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
