"""Generator, called as NumPy's is."""

import inspect
import re
from typing import Any

import numpy as np
import pytest
from support import assert_same, language

import catenc as ct
from catenc import _table

NOT_SAMPLERS = {"bit_generator", "bytes", "spawn"}
NAMES = [name for name in dir(np.random.Generator) if name[0] != "_" and name not in NOT_SAMPLERS]


def parameters_of(row: str) -> dict[str, Any]:
    return {name: each.default for name, each in _table.signature(row).parameters.items()}


@pytest.mark.parametrize("name", NAMES)
def test_a_method_has_numpys_parameters_and_its_help_explains_each(name: str) -> None:
    written = re.search(r"\((.*?)\)", getattr(np.random.Generator, name).__doc__, re.DOTALL)
    assert written
    theirs = inspect.signature(eval(f"(lambda {written[1]}: 0)")).parameters
    mine = parameters_of(_table.forms(name)[-1])
    assert list(mine)[: len(theirs)] == list(theirs)
    assert set(mine) - set(theirs) <= {"dtype"}
    for parameter, each in theirs.items():
        assert parameter == "dtype" or mine[parameter] == each.default
        assert f"\n{parameter}: " in getattr(ct.Generator, name).__doc__


@pytest.mark.parametrize("name", _table.SAMPLERS + _table.FILLS)
def test_the_help_of_a_function_explains_each_parameter(name: str) -> None:
    _, blank, *lines = getattr(ct, name).__doc__.split("\n")
    assert not blank
    assert [line.partition(":")[0] for line in lines] == list(parameters_of(name))


@pytest.mark.parametrize(
    ("numpys", "own"),
    [
        ("normal(loc=1, scale=2, size=9)", "normal(mean=1, std=2, size=9)"),
        ("normal(1, scale=[2, 3], dtype='f16')", "normal(1, [2, 3], None, 'f16')"),
        ("uniform(low=-1, high=2, size=9)", "uniform(-1, 2, 9)"),
        ("poisson(lam=3, size=9)", "poisson(3, 9)"),
        ("gumbel(0, 1, 9)", "gumbel(9)"),
        ("gumbel(0, size=9, dtype=float)", "gumbel(9, float)"),
        ("permutation(x=9)", "permutation(9)"),
        ("permutation(np.arange(9))", "permutation(9)"),
        ("permutation(range(9))", "permutation(9)"),
        ("permutation(np.arange(9)[None], 1)", "permutation(9, 1)"),
        ("random(9)", "rand(9)"),
        ("standard_normal(9, np.float64)", "randn(9, dtype=float)"),
        ("standard_exponential(9)", "exponential(1, 9)"),
        ("standard_gamma(2, 9)", "gamma(2, 1, 9)"),
        ("integers(7, size=9)", "randint(0, 7, 9, int)"),
    ],
)
def test_numpys_form_gives_the_bits_of_catencs(numpys: str, own: str) -> None:
    assert_same(eval(f"ct.Generator(7).{numpys}"), eval(f"ct.Generator(7).{own}"))


@pytest.mark.parametrize("call", ["f(3, 4, 9)", "power(2, 9)", "gumbel(3, 2, 9)"])
def test_a_method_with_no_plain_function_gives_what_numpys_spelling_gives(call: str) -> None:
    expected = language(f"import numpy as np; np.random.{call}")
    assert_same(eval(f"ct.Generator(7).{call[:-1]}, dtype=float)"), expected)


def test_an_error_in_numpys_form_uses_numpys_names() -> None:
    generator = ct.Generator(7)
    with pytest.raises(ct.Error, match="normal's scale"):
        generator.normal(scale=-1)
    with pytest.raises(ct.Error, match="uniform's low must not be above high"):
        generator.uniform(low=2)
    with pytest.raises(ct.Error, match="poisson's lam"):
        generator.poisson(lam=-1)


@pytest.mark.parametrize(
    "call",
    [
        "integers(5, size=[2, 3], dtype=np.int8)",
        "integers([1, 3], [[10], [20]])",
        "integers(2, size=4, dtype=bool)",
        "choice(np.ones((3, 4, 5), np.int16), (2, 2), replace=False, axis=1, shuffle=False)",
        "choice([0.1, 0.2], 3, p=(0.5, 0.5))",
        "choice([[1, 2], [3, 4]])",
        "choice(['a', 'bc'], size=(2, 0))",
        "choice(range(3, 30, 2), 4)",
        "multinomial([5, 6], [0.5, 0.5], (3, 2))",
        "multivariate_hypergeometric([3, 4], 2, (3, 2))",
        "multivariate_normal(np.zeros(2), np.eye(2), (3, 4))",
        "dirichlet(np.ones(3))",
        "permuted([[0.5, 1], [2, 3]], axis=1)",
        "permutation(np.array(['a', 'b']))",
    ],
)
def test_the_shape_and_the_type_are_numpys(call: str) -> None:
    mine, theirs = eval(f"ct.Generator(7).{call}"), eval(f"np.random.default_rng(7).{call}")
    assert (mine.shape, mine.dtype) == (theirs.shape, theirs.dtype)


def test_items_of_any_kind_move_as_their_places_do() -> None:
    words = list("abcdefgh")
    order = ct.Generator(7).permutation(8)
    for items in words.copy(), np.array(words), np.array(words, object):
        assert ct.Generator(7).shuffle(items) is None  # type: ignore[func-returns-value]
        assert list(items) == [words[k] for k in order]
    places = ct.Generator(7).choice(8, 3, False)
    assert list(ct.Generator(7).choice(words, 3, False)) == [words[k] for k in places]
    huge = ct.Generator(7).choice(range(10**12), 5, replace=False)
    assert_same(huge, ct.Generator(7).choice(10**12, 5, replace=False))
    with pytest.raises(TypeError, match="permutation"):
        ct.Generator(7).shuffle((1, 2, 3))


def test_shuffle_and_out_write_to_the_callers_array() -> None:
    x = np.arange(12.0).reshape(3, 4)
    expected = x[:, ct.Generator(7).permutation(4)]
    ct.Generator(7).shuffle(x.T)
    assert_same(x, np.ascontiguousarray(expected))
    assert ct.Generator(7).standard_normal(out=x) is x
    assert_same(x, ct.Generator(7).randn(3, 4, dtype=float))
    with pytest.raises(TypeError, match="must be an array"):
        ct.Generator(7).random(out=[0.0])
