"""Writes arrays.npy and arrays.txt with NumPy 2.3 or newer.

arrays.npy is many .npy files end to end; arrays.txt has what NumPy prints for each, and a line "=".
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def arrays() -> Iterator[NDArray[Any]]:
    rng = np.random.default_rng(1)
    for code in ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]:
        for order in "<>":
            yield np.arange(-3, 3).reshape(2, 3).astype(order + code)
        yield np.array(7).astype(code)
    yield np.asfortranarray(np.arange(24, dtype=">f4").reshape(2, 3, 4))
    yield np.asfortranarray([[1, 2, 3], [4, 5, 6]])
    yield np.zeros(0)
    yield np.zeros((3, 0, 2), dtype="i4", order="F")
    yield np.array([2**64 - 1, 0], dtype="u8")
    yield np.array([True, True])
    for shape in [(100,), (1001,), (30, 40), (7, 2, 80), (2, 2, 2, 30), (150, 7)]:
        yield rng.integers(-128, 128, shape, dtype="i1")
    for code in ["f2", "f4", "f8"]:
        yield rng.random((3, 3)).astype(code)
        yield rng.normal(size=(2, 2, 9)).astype(code)
        yield rng.normal(size=1001).astype("f2").astype(code)[: 1001 if code == "f2" else 20]
        yield np.array([np.nan, np.inf, -np.inf, -0.0, 1.5], dtype=code)
        yield np.array([np.nan, np.nan], dtype=code)
        yield np.array([0.1, np.nan, 1234.567], dtype=code)
        for scale in [1e-7, 1e-4, 0.1, 999, 1e3, 6e4, 1e6, 1e7, 1e8, 1e16, 1e30, 1e-200, 1e200]:
            yield np.array([scale, 0, -2 * scale]).astype(code)
            yield (scale * (1 + rng.random(12))).astype(code)
            yield np.array(scale).astype(code)
            yield np.array(-scale * rng.random()).astype(code)


here = Path(__file__).parent
with (
    np.errstate(over="ignore"),
    (here / "arrays.npy").open("wb") as binary,
    (here / "arrays.txt").open("w") as text,
):
    for number, array in enumerate(arrays()):
        np.lib.format.write_array(binary, array, version=(number % 3 + 1, 0))
        print(array, "=", sep="\n", file=text)
