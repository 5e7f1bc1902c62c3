"""What the peers of these parts compute, beside the fills and the Asian option of ../jobs.py."""

from typing import Any

import numpy as np
from scipy import special

from bench.compare.peers import Call

DIMENSIONS = 32  # of a fill with Sobol points; MKL has 40 built in. native/mkl.cpp repeats it.
POINTS = 16_384

TARGET = 1e-3  # the standard error to reach
LEAST_CALLS = 16  # as for `--estimate`

# As in examples/bucketed_vega.ctn and examples/local_vol_grid.ctn.
BUCKETS, YEARS = 96, 8.0
GRID, GRID_STEPS, WIDTH = (21, 51), 100, 1.0


def stratified(call: Call, is_normal: bool, paths_axis: int = 0) -> Call:
    """The same call, once its result has shown an evenness that random numbers would not."""
    values: Any = np.asarray(call(), np.float64)
    rows = values.reshape(DIMENSIONS, -1) if paths_axis else values.reshape(-1, DIMENSIONS).T
    for row in special.ndtr(rows) if is_normal else rows:
        counts = np.histogram(row, 64, (0, 1))[0]
        if np.abs(counts - len(row) / 64).max() > 2:
            raise ValueError("the points do not fill equal bins equally")
    return call
