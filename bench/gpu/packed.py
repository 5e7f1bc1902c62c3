"""Runs the programs of the folder that scripts/gpu packs."""

from __future__ import annotations

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


class ProgramError(Exception):
    """A program did not start, failed or crashed."""


class HangError(ProgramError):
    """A program ran past its time, and was killed."""


def run(program: str, *words: str, seconds: float) -> str:
    """What a program prints. It is in the folder, unless its path is absolute."""
    command = " ".join([Path(program).name, *words])
    try:
        done = subprocess.run(
            [HERE / program, *words],
            capture_output=True,
            text=True,
            errors="replace",
            cwd=HERE,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise HangError(f"{command}: no answer in {seconds:g} seconds") from None
    except OSError as error:
        raise ProgramError(f"{command}: {error.strerror}") from None
    if (status := done.returncode) != 0:
        end = f"signal {-status}" if status < 0 else f"status {status}"
        raise ProgramError(f"{command}: ended with {end}. {done.stderr.strip()}".strip())
    return done.stdout
