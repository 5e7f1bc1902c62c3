"""How a jitted function looks to tools.

scripts/lint runs mypy on this file, and there an `ignore` that is not needed is an error. So each
one below asserts that mypy refuses its line.
"""

import inspect
import pydoc
import re
from typing import Any, assert_type

import numpy as np
import pytest
from numpy.typing import NDArray

import catenc as ct


@ct.jit
def scaled(x: ct.Tensor, factor: float = 2.0) -> ct.Tensor:
    """Multiplies."""
    return x * factor


@ct.jit(threads=1)
def shifted(n: int, x: ct.Tensor) -> tuple[ct.Tensor, ct.Tensor]:
    return scaled(x) + 1, scaled(ct.arange(n))


def test_numbers_and_arrays_stand_for_tensors() -> None:
    assert scaled(3) == scaled(x=3) == scaled(np.float32(2), factor=3) == 6
    assert scaled(np.ones(2), np.arange(2)).tolist() == [0, 1]
    first, second = shifted(2, x=np.ones(3))
    assert (first.shape, second.shape) == ((3,), (2,))


def test_a_call_takes_its_options() -> None:
    out = np.empty(2)
    assert scaled(np.ones(2), out=out) is out
    assert scaled(1, generator=ct.Generator(0)) == scaled(1, progress=True) == 2


def test_a_call_with_a_generator_is_known_to_give_arrays() -> None:
    generator = ct.Generator(0)
    one = assert_type(scaled(1, generator=generator), NDArray[Any])
    both = assert_type(shifted(1, 1, generator=generator), tuple[NDArray[Any], ...])
    assert {type(each) for each in (one, *both)} == {np.ndarray}


def test_a_call_of_the_wrong_form_is_refused_before_and_when_it_runs() -> None:
    with pytest.raises(TypeError, match="too many"):
        scaled(1, 2, 3)  # type: ignore[call-overload]
    with pytest.raises(TypeError, match="fcator"):
        scaled(1, fcator=2)  # type: ignore[call-overload]
    with pytest.raises(TypeError, match="Generator"):
        scaled(1, generator=42)  # type: ignore[call-overload]


def test_it_is_a_program() -> None:
    program: ct.Program = scaled
    assert isinstance(program, ct.Program)
    assert scaled.parameters == ("x", "factor")


def test_signature_and_help_show_the_functions_own_parameters() -> None:
    assert list(inspect.signature(scaled).parameters) == ["x", "factor"]
    text = pydoc.plain(pydoc.render_doc(scaled))
    assert re.search(r"scaled\(x: \w+\.Tensor, factor: float = 2.0\)", text)
    assert "Multiplies." in text
