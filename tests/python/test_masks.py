"""Masks on which catenc once differed from NumPy, as the random programs were shrunk."""

from typing import Any

import numpy as np
from support import assert_same

import catenc as ct


def test_a_slice_of_one_column_stretches_over_the_selected_columns() -> None:
    def spread(x: Any, mask: Any) -> Any:
        assigned, lessened = x.copy(), x.copy()
        assigned[:, mask] = x[:, :1]
        lessened[:, mask] -= x[:, :1]
        return assigned, lessened

    arguments = np.arange(8.0).reshape(2, 4), np.array([False, True, False, True])
    assert_same(ct.script(spread)(*arguments), spread(*arguments))


def test_running_results_and_membership_skip_what_is_not_selected() -> None:
    def running(x: Any, mask: Any) -> Any:
        return (
            np.minimum.accumulate(x[mask]).sum(),
            np.maximum.accumulate(x[mask]).sum(),
            np.multiply.accumulate(x[mask]).sum(),
            np.logical_and.accumulate(x[mask]).sum(),
            np.isin(x[mask], [0, 2, 9]).sum(),
        )

    arguments = np.array([9, 3, 0, 2, -7, 5]), np.array([False, True, False, True, False, True])
    assert ct.script(running)(*arguments) == running(*arguments)


def test_a_selection_from_nothing_has_empty_bins() -> None:
    def counts(x: Any) -> Any:
        return np.histogram(x[x > 0], [0, 1, 2])[0], np.histogram(x[x > 0], 2, (0, 2))[0]

    assert_same(ct.script(counts)(np.zeros(0)), counts(np.zeros(0)))
