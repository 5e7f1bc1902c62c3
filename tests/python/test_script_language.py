"""`ct.script` gives what Python and NumPy do, for functions that draw nothing."""

# mypy: ignore-errors

import numpy as np
import pytest
from script_cases import CASES

import catenc as ct


def assert_same(actual, expected):
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        actual, expected = list(actual.values()), list(expected.values())
    if isinstance(expected, tuple | list):
        assert type(actual) is type(expected)
        for ours, theirs in zip(actual, expected, strict=True):
            assert_same(ours, theirs)
    elif expected is None or isinstance(expected, str):
        assert actual == expected
    else:
        assert isinstance(actual, np.ndarray) == isinstance(expected, np.ndarray)
        np.testing.assert_allclose(actual, expected, rtol=1e-12, atol=1e-13)
        assert np.shape(actual) == np.shape(expected)
        if isinstance(expected, np.ndarray):
            assert actual.dtype == expected.dtype


@pytest.mark.parametrize("backend", ["interp", "llvm"])
@pytest.mark.parametrize(("function", "arguments"), CASES, ids=[each[0].__name__ for each in CASES])
def test_a_script_gives_what_python_does(function, arguments, backend):
    assert_same(ct.script(function, backend=backend)(*arguments), function(*arguments))
