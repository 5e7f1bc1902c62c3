"""Where cases come from: folders of programs, and the generator of random ones."""

import json
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from release_guard.case import CIPHERS, Case, arrays_in_comments


def _data(*shape: int) -> Any:
    """Values in [-0.5, 0.5), without a pattern that would hide a wrong index."""
    values = np.random.PCG64(0).random_raw(shape) >> 40
    return (values / 2**24 - 0.5).astype(np.float32)


# By a program's name: the arrays that it needs, and sizes at which the release takes under a
# second. Any other program runs with its defaults.
ARGUMENTS: dict[str, dict[str, Any]] = {
    "american": {"paths": 9001, "steps": 20},
    "basket": {"L": np.tril(_data(5, 5)), "paths": 5003, "steps": 20},
    "bootstrap_median": {"data": _data(301), "paths": 1001},
    "burn_in": {"paths": 201, "steps": 200, "burn": 20},
    "credit": {"loadings": _data(101, 10) / 2, "paths": 5003},
    "entropy": {"paths": 16, "classes": 1001},
    "exposure": {"paths": 5003, "dates": 30},
    "hmc": {"X": _data(50, 10), "y": np.float32(_data(50) > 0), "paths": 17, "steps": 20},
    "local_vol": {"paths": 9001, "steps": 20},
    "permutation_test": {"data": _data(301), "paths": 1001},
    "single_spin": {"side": 32, "flips": 5000},
    "strikes": {"paths": 9001, "steps": 20},
    "tail": {"paths": 300_001},
    "value_at_risk": {"L": np.tril(_data(5, 5)), "paths": 100_001},
    "worst_of": {"L": np.tril(_data(3, 3)), "paths": 5003, "steps": 50},
}


def folder_cases(folder: Path) -> Iterator[Case]:
    """Each program of the folder, with each cipher."""
    for path in sorted(folder.glob("*.ctn")):
        text = path.read_text()
        arguments = ARGUMENTS.get(path.stem, {}) | arrays_in_comments(text)
        for cipher in CIPHERS:
            yield Case(f"{path.stem}_{cipher}", text, arguments, cipher)


def random_cases(build: Path, first_seed: int) -> Iterator[Case]:
    """The programs of tests/fuzz, without end. A seed gives the program and how it is called."""
    command = [str(build / "tests/release/write_programs"), str(first_seed)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        for line in writer.stdout or ():
            program = json.loads(line)
            chance = random.Random(program["seed"])
            yield Case(
                f"random_{program['seed']}",
                program["text"],
                arrays_in_comments(program["text"], chance.choice(("C", "C", "F"))),
                cipher=chance.choice(CIPHERS),
                seed=chance.getrandbits(64),
                # Just short of 2^32, draws carry into the counter's high word.
                counter=chance.choice((0, 2**32 - 7, chance.getrandbits(63))),
                threads=chance.choice((1, 2, 3)),
            )
    raise RuntimeError(f"{command[0]} stopped with status {writer.returncode}")
