"""Fails if the folders of a layer include each other in a cycle. scripts/lint runs it.

usage: folder_cycles.py LAYER...

The files at the top of a layer count as one more folder.
"""

import graphlib
import re
import sys
from itertools import pairwise
from pathlib import Path, PurePath


def folder_of(file: PurePath) -> str:
    """Of a path that begins with its layer."""
    return "/".join(file.parent.parts[:2]) + "/"


def includes_between_folders(layer: Path) -> dict[str, dict[str, str]]:
    """For each folder, the others that it includes, each with one include that shows it."""
    uses: dict[str, dict[str, str]] = {}
    for path in sorted([*layer.rglob("*.h"), *layer.rglob("*.cpp")]):
        file = path.relative_to(layer.parent)
        for header in re.findall(rf'^#include "({layer.name}/.+?)"', path.read_text(), re.M):
            user, used = folder_of(file), folder_of(PurePath(header))
            if user != used:
                uses.setdefault(user, {}).setdefault(used, f"{file} includes {header}")
    return uses


def find_cycle(layer: Path) -> list[str]:
    """The includes that make one cycle, or none."""
    uses = includes_between_folders(layer)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return [uses[user][used] for user, used in pairwise(reversed(error.args[1]))]
    return []


def main() -> int:
    status = 0
    for name in sys.argv[1:]:
        if cycle := find_cycle(Path(name).resolve(strict=True)):
            print(f"the folders of {name} form a cycle:", *cycle, sep="\n  ", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
