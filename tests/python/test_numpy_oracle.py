"""A short run of the comparison with NumPy. scripts/compare-numpy makes a long one."""

from collections import Counter
from dataclasses import replace

import pytest
from numpy_oracle import comparison, running
from numpy_oracle.comparison import REFUSALS, Kind, compare, report, shrunk
from numpy_oracle.families import random_program
from numpy_oracle.program import Form, Program
from numpy_oracle.statements import random_views
from support import SOURCE


@pytest.mark.parametrize(("family", "count"), [("views", 400), ("calls", 300), ("control", 60)])
def test_random_programs_give_numpys_result_or_a_documented_refusal(
    family: str, count: int
) -> None:
    kinds: Counter[Kind] = Counter()
    for seed in range(count):
        program, backend = random_program(seed, family), "interp" if seed % 100 else "llvm"
        kind = compare(program, backend).kind
        assert kind is not Kind.DIFFERED, f"seed {seed}:\n{report(program, backend)}"
        kinds[kind] += 1
    assert kinds[Kind.AGREED] > 0.75 * kinds.total()  # refusing everything would test nothing


@pytest.mark.parametrize("words", REFUSALS)
def test_each_refusal_is_in_the_manual(words: str) -> None:
    assert words in " ".join((SOURCE / "docs/language.md").read_text().split())


def test_a_difference_is_found_and_shrunk_to_its_cause(monkeypatch: pytest.MonkeyPatch) -> None:
    flip = running.NUMPY["flip"]
    monkeypatch.setitem(running.NUMPY, "flip", lambda *args: flip(*args).copy())
    long = (p for p in map(random_views, range(600)) if len(p.text().splitlines()) > 20)
    smallest = shrunk(next(p for p in long if compare(p).kind is Kind.DIFFERED))
    assert compare(smallest).kind is Kind.DIFFERED
    assert "flip(" in smallest.text()
    assert len(smallest.text().splitlines()) < 10


@pytest.mark.parametrize("wrong", ["x + 1e-8", "x.astype(np.float32)", "x[None]"])
def test_a_value_a_type_and_a_shape_must_each_agree(
    wrong: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    program = Program(("x",), (("x", "np.ones(2)"),), (), ("x + 0",), Form.SCRIPT)
    assert compare(program).kind is Kind.AGREED
    found = running.in_catenc(replace(program, results=(wrong,)), "interp")
    monkeypatch.setattr(comparison, "in_catenc", lambda *_: found)
    assert compare(program).kind is Kind.DIFFERED
