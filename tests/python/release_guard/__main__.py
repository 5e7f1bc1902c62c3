"""The second half of scripts/compare-release, which has made the two builds."""

import argparse
import signal
import sys
from pathlib import Path

from release_guard import SOURCE
from release_guard.comparison import Comparison
from release_guard.recording import record
from release_guard.runner import Runner
from release_guard.sources import folder_cases, random_cases
from release_guard.transcripts import Build

# Today's build has longer, so that a program near the limit is not taken for a hang.
RELEASE_SECONDS, TODAYS_SECONDS = 20, 60


def natural(text: str) -> int:
    if not 0 <= int(text) < 2**63:
        raise ValueError(text)
    return int(text)


def folder(text: str) -> Path:
    path = Path(text).resolve()
    if not any(path.glob("*.ctn")):
        raise argparse.ArgumentTypeError(f"{text} is not a folder with .ctn files")
    return path


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/compare-release",
        description="Compares today's results with those of the release, bit for bit.",
        epilog="The release is built once, in $CATENC_RELEASE_DIR or else under ~/.cache.",
    )
    add = parser.add_argument
    add("count", metavar="COUNT", nargs="?", type=natural, help="of random programs (500)")
    add("first_seed", metavar="FIRST_SEED", nargs="?", type=natural, default=0, help="theirs (0)")
    add("--workloads", metavar="FOLDER", type=folder, help="in place of examples/workloads")
    add("--only", choices=("examples", "workloads", "random"), help="leave out the other two")
    add(
        "--record",
        action="store_true",
        help="write the release's results to tests/release, adding COUNT random programs (0)",
    )
    add("--python", type=Path, default=sys.executable, help="for --record: one that has PyTorch")
    # The release's build folder and today's. Without them, the options are only checked.
    add("--builds", nargs=2, type=Path, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args(words)
    if options.count is None:
        options.count = 0 if options.record else 500
    return options


def compare(options: argparse.Namespace, release: Runner, today: Runner) -> bool:
    check = Comparison(release, today, today.build / "release-differences").check
    workloads = options.workloads or SOURCE / "examples/workloads"
    passed = True
    if options.only in (None, "examples"):
        passed &= check("examples", folder_cases(SOURCE / "examples"))
    if options.only in (None, "workloads"):
        passed &= check("workloads", folder_cases(workloads))
    if options.only in (None, "random") and options.count > 0:
        cases = random_cases(today.build, options.first_seed)
        passed &= check("random programs", cases, options.count)
    return passed


def main() -> int:
    for stop in signal.SIGINT, signal.SIGTERM:  # unwind, so that no worker is left behind
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    options = parse(sys.argv[1:])
    if not options.builds:
        return 0
    old, new = options.builds
    with Runner(old, RELEASE_SECONDS) as release, Runner(new, TODAYS_SECONDS) as today:
        if not options.record:
            return 0 if compare(options, release, today) else 1
        build = Build(old, new / "tests", str(options.python.absolute()))
        record(release, build, random_cases(new, options.first_seed), options.count)
        return 0


if __name__ == "__main__":
    sys.exit(main())
