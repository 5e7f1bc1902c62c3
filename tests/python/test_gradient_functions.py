"""The derivative of every built-in function, against central differences."""

import re
import warnings
from typing import Any

import numpy as np
import pytest
from gradient_cases import IMPLICIT, REFUSED, SMOOTH, STEPS, WITHOUT_SLOPES
from support import SOURCE

import catenc as ct

# Forward mode takes only numbers, so each array moves along a direction of its own.
PROGRAM = """
import copy, itertools, math, random, statistics
import numpy as np
import scipy

def main(s, t, X, Y, M):
    rng = np.random.default_rng()
    x = X + (s - 0.6) * np.cos(9 * Y)
    y = Y + (t - 0.3) * np.sin(9 * X)
    m = M + (s - 0.6) * np.cos(9 * M) + (t - 0.3) * np.sin(7 * M)
    a = m.T @ m + np.eye(3)
    values = np.ravel(np.array({}))
    return np.sum(values * np.cos(np.arange(len(values)) + 1.0))
"""
ARRAYS = {
    "X": np.array([0.35, 0.82, 0.13, 0.67, 0.48]),
    "Y": np.array([0.71, 0.24, 0.56, 0.92, 0.39]),
    "M": np.array([[0.2, 0.9, -0.4], [1.1, -0.3, 0.5], [-0.6, 0.7, 1.3], [0.8, 0.1, -0.95]]),
}


def compiled(call: str, **options: Any) -> Any:
    text = PROGRAM.format(re.sub(r"(?<![.\w])copy\(", "np.copy(", call))
    program = ct.compile(text, backend="interp", fold=False, float="f64", **options)
    return lambda s=0.6, t=0.3: program(s=s, t=t, generator=ct.Generator(3), **ARRAYS)


def remarks_on(call: str, mode: str, monkeypatch: pytest.MonkeyPatch) -> list[str]:
    """Checks the value and the derivatives, and gives the remarks on jumps."""
    plain, step = compiled(call), 1e-6
    by_s = (plain(s=0.6 + step) - plain(s=0.6 - step)) / (2 * step)
    by_t = (plain(t=0.3 + step) - plain(t=0.3 - step)) / (2 * step)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for each in mode.split():
            monkeypatch.setenv("CATENC_GRAD_MODE", each)
            value, *slopes = compiled(call, grad="s,t")()
            assert value == plain()
            assert slopes == pytest.approx([by_s, by_t], rel=1e-6, abs=1e-7), each
    return [str(each.message) for each in caught if not str(each.message).startswith("d_")]


@pytest.mark.parametrize("call", SMOOTH)
def test_a_continuous_function_has_its_derivative_and_no_remark(
    call: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    assert remarks_on(call, "forward reverse", monkeypatch) == []


@pytest.mark.parametrize(("name", "call"), STEPS)
def test_a_step_has_its_derivative_between_jumps_and_one_remark(
    name: str, call: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    (remark,) = remarks_on(call, "reverse", monkeypatch)
    one = f"'[st]' reaches {name}, so d_[st] misses"
    both = f"'s' and 't' reach {name}, so their derivatives miss"
    assert re.match(rf"<text>:12:\d+: ({one}|{both}) a term if", remark)


def test_bits_that_become_a_float_again_are_refused_at_their_place() -> None:
    with pytest.raises(ct.Error, match=r"12:\d+: error: cannot differentiate by 's'.* bitcast,"):
        compiled("bitcast(bitcast(x, u64) + 1, f64)", grad="s")()


def test_every_built_in_function_has_a_case() -> None:
    listed = {*IMPLICIT.split(), *WITHOUT_SLOPES.split(), *REFUSED.split()}
    calls = " ".join([*SMOOTH, *(call for _, call in STEPS)])
    names = re.findall(r"^\| `([\w.]+)", (SOURCE / "docs/functions.md").read_text(), re.MULTILINE)
    assert len(names) > 400

    def is_called(name: str) -> bool:
        written = re.sub(r"^(ndarray|list|dict)\.", ".", name)
        start = "" if written.startswith(".") else r"(?<![\w.])"
        return re.search(rf"{start}{re.escape(written)}[(\[]", calls) is not None

    assert [name for name in names if name not in listed and not is_called(name)] == []
