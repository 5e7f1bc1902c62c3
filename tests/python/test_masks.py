"""Masks on which catenc once differed from NumPy, as the random programs were shrunk."""

import numpy as np
from support import assert_same

import catenc as ct


def test_a_slice_of_one_column_stretches_over_the_selected_columns() -> None:
    def spread(x, mask):
        assigned, lessened = x.copy(), x.copy()
        assigned[:, mask] = x[:, :1]
        lessened[:, mask] -= x[:, :1]
        return assigned, lessened

    arguments = np.arange(8.0).reshape(2, 4), np.array([False, True, False, True])
    assert_same(ct.script(spread)(*arguments), spread(*arguments))
