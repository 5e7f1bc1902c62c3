"""Runs the programs of the folder that scripts/gpu packs."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
LONGEST_SECONDS = 600


class ProgramError(Exception):
    pass


def run(program: str, *words: str) -> str:
    libraries = os.pathsep.join(filter(None, [os.getenv("LD_LIBRARY_PATH"), str(HERE / "lib")]))
    done = subprocess.run(
        [HERE / program, *words],
        capture_output=True,
        text=True,
        env=os.environ | {"LD_LIBRARY_PATH": libraries},
        cwd=HERE,
        timeout=LONGEST_SECONDS,
    )
    if done.returncode != 0:
        raise ProgramError(f"{program} {' '.join(words)}: {done.stderr}")
    return done.stdout
