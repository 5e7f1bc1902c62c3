"""What the tests of the Python package share."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import catenc as ct

SOURCE = Path(__file__).resolve().parents[2]


def assert_same(actual: Any, expected: Any) -> None:
    """The same form, and arrays of the same type, shape and bits."""
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        return assert_same(tuple(actual.values()), tuple(expected.values()))
    if isinstance(expected, tuple):
        assert isinstance(actual, tuple)
        for mine, theirs in zip(actual, expected, strict=True):
            assert_same(mine, theirs)
        return
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes(), f"{actual} is not {expected}"


def language(text: str, seed: int = 7, **arguments: Any) -> Any:
    """What the reference interpreter gives for a text."""
    program = ct.compile(textwrap.dedent(text), backend="interp")
    return program(generator=ct.Generator(seed), **arguments)


def output_of(*words: str | Path, **environment: str) -> str:
    done = subprocess.run(
        words, capture_output=True, text=True, timeout=300, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def python(script: str, **environment: str) -> str:
    """What a script prints, in a process of its own."""
    script = "import catenc as ct\n" + textwrap.dedent(script)
    return output_of(sys.executable, "-c", script, **environment).strip()


def built(path: str) -> Path:
    if "CATENC_BUILD" not in os.environ:
        pytest.skip("CATENC_BUILD does not name the build folder")
    return Path(os.environ["CATENC_BUILD"], path)


def command(*arguments: str | Path) -> dict[str, Any]:
    """The results of the native command, widened to f64, and its counter."""
    line = json.loads(output_of(built("catenc"), *arguments, "--json"))
    results = {each["name"]: np.reshape(each["data"], each["shape"]) for each in line["outputs"]}
    return results | {"counter": line["counter"]}
