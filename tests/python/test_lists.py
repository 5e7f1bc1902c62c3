"""Lists as arguments and as defaults: their meaning, their types and their digits."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import assert_same, built, output_of

import catenc as ct

BIG = 1e9 + 1  # an f32 holds only 1e9


def run(text: str, *args: object) -> object:
    return ct.compile(text, backend="interp")(*args, generator=ct.Generator(1))


@pytest.mark.parametrize("items", [[1, 2], [0.1, 2.0], [[0.5, 2], [3, 4]], [True, False]])
@pytest.mark.parametrize(
    "formula",
    [
        "w",
        "w == 2",
        "w * 2",
        "w + w",
        "w + [1, 1]",
        "sum(w)",
        "w[::-1]",
        "f64(w)",
        "exp(w) * rand(2)",
    ],
)
def test_a_default_list_is_the_same_list_passed(items: list[object], formula: str) -> None:
    assert_same(
        run(f"def main(w={items}): return {formula}"), run(f"def main(w): return {formula}", items)
    )


def test_a_default_list_compares_each_item() -> None:
    assert run("def main(days=[1, 2]): return any(days == 2)")
    assert run("DAYS = [1, 1 + 1]\ndef main(days=DAYS): return any(days == 2)")


def test_a_default_lists_items_are_pythons_numbers() -> None:
    assert_same(run("def main(w=[0.1, 0.2]):\n a, b = w\n return a + b"), np.array(0.1 + 0.2))
    assert_same(run(f"def main(w=[[{BIG}, 1e9]]): return w[0][0] - w[0, 1]"), np.array(1.0))
    assert_same(run("def main(k=[31]): return u32(3) << k[0]"), np.array(2**31, np.uint32))
    walk = "def main(moves=[1, 2]):\n x = i32(0)\n for t in range(2): x = x + moves[t]\n return x"
    assert_same(run(walk), np.array(3, np.int32))


def test_a_default_list_serves_as_a_shape_and_as_axes() -> None:
    text = "def main(a=[2, 3], b=[0, 1], days=[1, 2]): return sum(ones(a), b) + sum(days == 2)"
    assert_same(run(text), np.array(7, np.float32))


def test_a_program_that_needs_pythons_lists_keeps_them_with_a_remark() -> None:
    with pytest.warns(RuntimeWarning, match="stay Python's lists"):
        joined = run("def main(shape=[2, 3]): return zeros(shape + [1])")
    assert_same(joined, np.zeros((2, 3, 1), np.float32))


def test_an_error_is_not_blamed_on_a_default_list() -> None:
    with pytest.raises(ct.Error, match="unknown name 'typo'"):
        run("def main(shape=[2, 3], days=[1, 2]): return zeros(shape + [1]), typo")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("f64(w)", [BIG, 0.1]),
        ("w * ones(2, f64)", [BIG, 0.1]),
        ("f64(sqrt(w * 3) - 1)", np.sqrt(np.array([BIG, 0.1]) * 3) - 1),
        ("f64(sort(w)[::-1].reshape(2, 1).T[0])", [BIG, 0.1]),
        ("f64(cumsum(w))", [BIG, BIG + 0.1]),
        ("f64([w[1], w[0]])", [0.1, BIG]),
        ("w == f64([1e9, 0.1])", [False, True]),
        ("x = zeros(2, f64); x[:] = w; x", [BIG, 0.1]),
        ("v = w.copy(); v += 2; v[[1]] = 0.3; f64(v)", [BIG + 2, 0.3]),
        ("v = w\nfor i in range(2):\n    if i:\n        v = v + 2\nf64(v)", [BIG + 2, 2.1]),
        ("v = w.copy()\nfor i in range(2):\n    v[i] += 2\nf64(v)", [BIG + 2, 2.1]),
        ("linspace(w[0], w[1], 2, dtype=f64)", [BIG, 0.1]),
        ("uniform(w, w, dtype=f64)", [BIG, 0.1]),
        ("binomial(w[0], 1)", BIG),
    ],
)
def test_a_list_keeps_its_digits_for_f64(lines: str, expected: object) -> None:
    for backend in "interp", "llvm":
        found = ct.compile(lines, backend=backend)(w=[BIG, 0.1])
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "formula",
    ["w", "sum(w)", "exp(w * 0.3) * rand(2)", "normal(w, w)", "f64(w * rand(2))", "f64(f32(w))"],
)
def test_what_stays_in_f32_has_the_bits_of_an_f32_array(formula: str) -> None:
    assert_same(run(formula, [0.1, 0.7]), run(formula, np.array([0.1, 0.7], np.float32)))


def test_samplers_take_a_lists_digits() -> None:
    gen = ct.Generator(3)
    assert gen.normal([BIG], 0, dtype=ct.f64).tolist() == [BIG]
    assert gen.normal([BIG], 0).dtype == np.float32
    failures = 10**10 - gen.binomial(10**10, [1 - 1e-8])[0]
    assert 50 < failures < 150  # five standard deviations from 100


def test_a_parameter_that_is_valid_in_f32_stays_valid() -> None:
    shares = [0.2, 0.4, 0.3, 0.1]
    assert np.cumsum(shares)[-1] > 1 and 0.07 * 100 > 7
    assert run("binomial(10, cumsum(w))[-1]", shares) == 10
    assert run("quantile(arange(5), cumsum(w))[-1]", shares) == 4
    assert run("binomial(w * 100, 1)[0]", [0.07]) == 7


def test_a_list_and_an_f64_array_are_compiled_apart() -> None:
    double = ct.jit(lambda x: x * 2)
    types = [double(x).dtype for x in ([0.5, 1], np.array([0.5, 1]), [0.5, 1])]
    assert types == [np.float32, np.float64, np.float32]


def test_stablehlo_takes_a_list_as_f32() -> None:
    module = "func.func @main(%a: tensor<1xf32>) -> tensor<1xf32> { return %a : tensor<1xf32> }"
    assert_same(ct.compile(module, syntax="stablehlo")([0.1]), np.array([0.1], np.float32))


def test_the_command_keeps_digits_and_exports_f32(tmp_path: Path) -> None:
    program = ["-e", "w[1] = 0.3; f64(w), w", f"w=[{BIG}, 0]"]
    wide, narrow = json.loads(output_of(built("catenc"), *program, "--json"))["outputs"]
    assert (wide["data"], narrow["dtype"]) == ([BIG, 0.3], "f32")
    output_of(built("catenc"), "emit", "c", "-e", "w * 2", "w=[0.5]", "-o", tmp_path / "lib.c")
    assert "const float *" in (tmp_path / "lib.h").read_text()


@pytest.mark.parametrize(
    "condition",
    [
        "i >= a",
        "not i <= a + 1",
        "a < i < b",
        "b - i > 2 and a != 0",
        "(i + a) % m == b",
        "i % m != b and i > a",
        "i == a",
        "-(2**63) < i <= 2**63 - 1",
        "i > 2**63 - 1",
        "i % (2**63 - 1) == b",
        "not (i < a or i % m != 0)",
        "1 == (i - b) % 3 and a - i <= 0",
    ],
)
def test_a_list_has_a_size_if_the_index_decides_which_steps_append(condition: str) -> None:
    program = ct.compile(
        "def main(start, stop, a, b, m):\n  kept = []\n  for i in range(start, stop):\n"
        f"    if {condition}: kept.append(i)\n  return array(kept)",
        backend="interp",
    )
    random = np.random.default_rng(0)
    for _ in range(100):
        start, stop, a, b = (int(random.integers(-4, most)) for most in (4, 20, 9, 5))
        m = int(random.choice([-3, 1, 2, 5]))
        names = {"a": a, "b": b, "m": m}
        expected = [i for i in range(start, stop) if eval(condition, names | {"i": i})]
        assert program(start, stop, a, b, m).tolist() == expected


def test_a_list_has_no_size_if_a_draw_decides_which_steps_append() -> None:
    with pytest.raises(ct.Error, match="depends on data"):
        run("k = []\nfor i in range(99):\n  if i > 3 and rand() < 0.5: k.append(i)\narray(k)")
