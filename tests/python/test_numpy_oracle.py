"""A short run of the comparison with NumPy. scripts/compare-numpy makes a long one."""

from collections import Counter

import pytest
from numpy_oracle import comparison
from numpy_oracle.comparison import REFUSALS, Kind, compare, report, shrunk
from numpy_oracle.statements import random_program
from support import SOURCE


def test_random_programs_give_numpys_result_or_a_documented_refusal() -> None:
    kinds: Counter[Kind] = Counter()
    for seed in range(600):
        program, backend = random_program(seed), "interp" if seed % 100 else "llvm"
        kind = compare(program, backend).kind
        assert kind is not Kind.DIFFERED, f"seed {seed}:\n{report(program, backend)}"
        kinds[kind] += 1
    assert kinds[Kind.AGREED] > 0.75 * kinds.total()  # refusing everything would test nothing


@pytest.mark.parametrize("words", REFUSALS)
def test_each_refusal_is_in_the_manual(words: str) -> None:
    assert words in " ".join((SOURCE / "docs/language.md").read_text().split())


def test_a_difference_is_found_and_shrunk_to_its_cause(monkeypatch: pytest.MonkeyPatch) -> None:
    flip = comparison.NUMPY["flip"]
    monkeypatch.setitem(comparison.NUMPY, "flip", lambda *args: flip(*args).copy())
    long = (p for p in map(random_program, range(600)) if len(p.text().splitlines()) > 20)
    smallest = shrunk(next(p for p in long if compare(p).kind is Kind.DIFFERED))
    assert compare(smallest).kind is Kind.DIFFERED
    assert "flip(" in smallest.text()
    assert len(smallest.text().splitlines()) < 10
