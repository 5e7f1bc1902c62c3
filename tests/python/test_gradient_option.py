"""The option `grad`: which parameters it takes, the form of its results, its remarks and errors."""

import json
import pickle
import re
import subprocess
import textwrap
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import assert_same, built, output_of

import catenc as ct

pytestmark = pytest.mark.filterwarnings("error")


def compiled(text: str, grad: str | None, **options: Any) -> Any:
    return ct.compile(textwrap.dedent(text).lstrip(), backend="interp", grad=grad, **options)


def remarks_of(program: Any, *args: Any, **kwargs: Any) -> list[str]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        program(*args, **kwargs)
    return [str(each.message).splitlines()[0] for each in caught]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_an_array_of_any_layout_has_a_derivative_of_its_own_type(dtype: Any) -> None:
    whole = np.arange(24).reshape(4, 6).astype(dtype)
    for x in (whole, whole.T, whole[::-1, 1::2], whole[:1], np.broadcast_to(whole[0], (2, 6))):
        assert_same(compiled("sum(f32(x) ** 2)", "x")(x=x)[1], np.ascontiguousarray(2 * x))


def test_numbers_and_lists_take_the_type_of_the_result_and_keep_their_digits() -> None:
    text = "sum({}(w) ** 2) * k"
    _, by_k, by_w = compiled(text.format("f64"), "k,w")(k=3, w=[0.1, 1e9 + 1])
    assert_same((by_k, by_w), (np.array(0.1**2 + (1e9 + 1) ** 2), 6 * np.array([0.1, 1e9 + 1])))
    _, by_k, by_w = compiled(text.format("f32"), "k,w")(k=3, w=[0.5, 2.0])
    assert_same((by_k, by_w), (np.array(4.25, np.float32), np.array([3, 12], np.float32)))


@pytest.mark.parametrize("fold", [True, False])
@pytest.mark.parametrize("imports", ["", "import numpy"])
def test_defaults_of_every_kind_have_derivatives(imports: str, fold: bool) -> None:
    text = f"""
        {imports}
        def main(a=2, b=1 / 4, v=full((2, 2), 0.5), w=[0.5, 1.5], pair=(1, 3.0)):
            first, second = pair
            return a * b + v[0, 1] ** 2 + sum(v[1]) + w[0] * w[1] + first * second
    """
    program = ct.compile(textwrap.dedent(text), grad="a,b,v,w,pair", fold=fold, backend="interp")
    expected = [5.5, 0.25, 2, [[0, 1], [1, 1]], [1.5, 0.5], [3, 1]]
    assert [each.tolist() for each in program()] == expected
    assert program(v=np.ones((2, 2)))[3].tolist() == [[0, 2], [1, 1]]


def test_asking_for_a_gradient_changes_no_result_no_write_and_no_draw() -> None:
    text = """
        def main(x, read, shape=0.7):
            x *= x
            x[0] = gamma(shape)
            return sum(x * read), beta(shape, read), sort(x)
    """
    read = np.array([1.0, 2, 3])
    read.flags.writeable = False
    runs = []
    for grad in (None, "x,read,shape"):
        x, generator = np.array([1.0, 3, 2]), ct.Generator(1)
        results = compiled(text, grad)(x, read, generator=generator)
        runs.append((*results[:3], x, generator.random()))
    assert_same(runs[1], runs[0])
    assert results[3].tolist() == [0, 12, 12]  # by x as it was on entry


@pytest.mark.parametrize("default", ["1 / 2", "[3.0, 0.5]", "(0, 0.5)", "full(2, 3.0)"])
def test_a_constant_exponent_keeps_its_bits_when_it_has_a_derivative(default: str) -> None:
    exponent = "p" if default == "1 / 2" else "p[0]"
    text = f"def main(x, p={default}):\n  return sum(x ** {exponent}), x ** {exponent}"
    x = np.linspace(0.5, 2, 999, dtype=np.float32)
    *results, by_p = compiled(text, "p")(x)
    assert_same(tuple(results), compiled(text, None)(x))
    assert by_p.sum() == pytest.approx(np.sum(results[1] * np.log(x)), rel=1e-5)


def energy(x: Any, scale: Any = 2, pair: Any = (1.0, 2.0)) -> Any:
    return (x * x).sum() * scale + pair[0] * pair[1]


@pytest.mark.parametrize("decorator", [ct.jit, ct.script])
def test_a_python_function_gives_its_derivatives_last(decorator: Any) -> None:
    program = pickle.loads(pickle.dumps(decorator(energy, grad=("scale", "x", "pair"))))
    for pair in ((4, 5.0), [4, 5.0], [4.0, 5.0] + [0.0] * 40):
        results = program(np.array([1.0, 3]), pair=pair)
        assert [np.ravel(each)[:2].tolist() for each in results] == [[40], [10], [4, 12], [5, 4]]


@pytest.mark.parametrize("decorator", [ct.jit, ct.script])
def test_a_dict_gains_keys(decorator: Any) -> None:
    def square(a: Any) -> Any:
        return {"area": a * a, "side": a}

    assert decorator(square, grad="a", backend="interp")(3) == {"area": 9, "side": 3, "d_a": 6}


def test_a_script_keeps_nested_results_and_tells_two_names_of_one_array_apart() -> None:
    @ct.script(grad="x,y", backend="interp")
    def nested(x: Any, y: Any) -> Any:
        return (x * y * y).sum(), (x[0], "text")

    x = np.array([3.0])
    assert nested(x, x) == (27, (3, "text"), 9, 18)
    with pytest.warns(RuntimeWarning, match="draws nothing"):
        assert nested.estimate(x, x, repeat=2).mean == (27, (3, "text"), 9, 18)


def test_a_large_captured_array_is_no_obstacle() -> None:
    large = np.ones(2**18 + 1)
    assert ct.jit(lambda a: ct.sum(a * ct.array(large)[:7]), grad="a")(2.0) == (14, 7)


def test_shards_give_the_bits_of_the_whole_call() -> None:
    text = "mean(exp(v[0] * randn(n)) * a + v[1] * rand(n))"
    program = pickle.loads(pickle.dumps(ct.compile(text, grad="a,v")))
    given = {"a": 2.0, "v": np.array([0.2, 0.3], np.float32), "n": 50_000}
    shards = program.shards(3, generator=ct.Generator(1), **given)
    whole = program(generator=ct.Generator(1), **given)
    assert_same(shards.combine([shard() for shard in shards]), whole)


def test_the_command_names_its_derivatives(tmp_path: Path) -> None:
    (tmp_path / "data.csv").write_text("day,price\n1,1.5\n2,2.5\n")
    call = ["-e", "sum(p * p) * k, k", f"p={tmp_path}/data.csv:price", "k=2", "--grad", "k,p"]
    call += ["--seed", "1"]
    assert output_of(built("catenc"), *call) == "17.0\n2.0\nd_k: 8.5\nd_p: [ 6. 10.]\n"
    outputs = json.loads(output_of(built("catenc"), *call, "--json"))["outputs"]
    assert [each["name"] for each in outputs] == ["0", "1", "d_k", "d_p"]
    assert "d_p" in output_of(built("catenc"), "emit", "graph", *call)


@pytest.mark.parametrize("real", ["f32", "f64"])
def test_whole_numbers_in_a_list_are_taken_as_floats(real: Any) -> None:
    text = "def main(k=1, w={}):\n  return sum(w * w / 3), w"
    given = compiled(text.format("None"), "w", float=real)
    expected = given(w=[[100.0, 16777217.0]])
    assert_same(given(w=[[100, 16777217]]), expected)
    assert_same(given(1, ([100, 16777217],)), expected)
    assert_same(compiled(text.format("[[100, 16777217]]"), "w", float=real)(), expected)


@pytest.mark.parametrize("decorator", [ct.jit, ct.script])
def test_a_python_function_takes_a_list_of_whole_numbers(decorator: Any) -> None:
    def product(k: Any, w: Any = [4, 5]) -> Any:  # noqa: B006
        return k * w[0] * w[1]

    program = decorator(product, grad="w", backend="interp")
    for results in (program(1), program(1, [4, 5]), program(1, w=[4, 5] + [0] * 40)):
        assert (results[0], list(results[1][:2])) == (20, [5, 4])
    with pytest.raises(ct.Error, match="holds i64"):
        program(1, np.array([4, 5]))


def test_the_command_reads_whole_numbers_as_floats_unless_a_file_gives_their_type(
    tmp_path: Path,
) -> None:
    def run(value: str) -> "subprocess.CompletedProcess[str]":
        words = ["-e", "sum(p * p), p", f"p={value}", "--grad", "p", "--json", "--backend=interp"]
        return subprocess.run([built("catenc"), *words], capture_output=True, text=True)

    (tmp_path / "data.csv").write_text("whole,real\n100,100.0\n95,95.0\n")
    for whole, real in (
        ("[100,95]", "[100.0,95.0]"),
        (f"{tmp_path}/data.csv:whole", f"{tmp_path}/data.csv:real"),
    ):
        assert "[200.0,190.0]" in run(whole).stdout == run(real).stdout
    np.save(tmp_path / "p.npy", [100, 95])
    assert "holds i64" in run(f"{tmp_path}/p.npy").stderr


@pytest.mark.parametrize(
    "words",
    ["--sobol --estimate", "--sobol n=8", "--sobol 8", "--sobol p.ctn", "--sobol --threads 1",
     "--grad --estimate", "--grad n,k=2", "--grad p.ctn"],
)  # fmt: skip
def test_an_option_that_is_given_no_name_says_what_it_takes(words: str) -> None:
    done = subprocess.run([built("catenc"), *words.split()], capture_output=True, text=True)
    assert done.returncode == 2 and f"{words.split()[0]} takes " in done.stderr


@pytest.mark.parametrize("option", ["grad", "sobol"])
def test_an_option_at_a_call_is_sent_where_it_belongs(option: str) -> None:
    for program in ct.jit(energy), ct.script(energy), ct.compile("x"):
        with pytest.raises(TypeError, match=f"{option}= is an option of jit, script or compile"):
            program(np.ones(2), **{option: "x"})


JUMPING = """
    def path(k):
        x = 0.0
        for t in range(5):
            x = x + rand() * k
            if x > 1:
                x = 0.0
        while x < 2:
            x += rand()
        return x + poisson(k)

    def main(k=0.5, idle=1.0, edge=0.5):
        return mean(vmap(path, size=4)(k)) + (rand() < edge)
"""


def test_each_place_of_a_jump_gets_one_remark_in_loops_and_in_a_vmap() -> None:
    remarks = remarks_of(compiled(JUMPING, "k,idle,edge", float="f64"))
    assert [re.sub(r":\d+: |, so .*", " ", remark).strip() for remark in sorted(remarks)] == [
        "<text>:12 'edge' reaches a comparison",
        "<text>:5 'k' reaches a comparison",
        "<text>:7 'k' reaches a comparison",
        "<text>:9 'k' reaches a draw of poisson",
        "d_edge is 0, since 'edge' changes the first result only by jumps",
        "d_idle is 0, since the first result does not depend on 'idle'",
    ]


@pytest.mark.parametrize("decorator", [ct.jit, ct.script])
def test_a_remark_names_the_line_of_a_python_function(decorator: Any) -> None:
    def digital(x: Any, strike: Any) -> Any:
        doubled = 2 * x
        paid = doubled > strike
        return (paid * strike).mean()

    (remark,) = remarks_of(decorator(digital, grad="strike", backend="interp"), np.ones(2), 1)
    assert remark.startswith(f"{__file__}:{digital.__code__.co_firstlineno + 2}:")


def test_a_check_or_a_later_result_makes_no_remark() -> None:
    assert remarks_of(compiled("assert a > 0\nnormal(0, a), floor(a)", "a"), a=1.5) == []


@pytest.mark.parametrize(
    ("text", "grad", "a", "message"),
    [
        ("sum(a)", "a", np.arange(2), "'a', which holds i64; convert it to floats"),
        ("sum(a)", "a", np.ones(2, bool), "'a', which holds bool"),
        ("sum(rand(2 * a))", "a", 3, "1:5: error: .* 'a', since a size is made of it"),
        ("sum(f32(arange(a)))", "a", 3, "'a', since the length of arange is made of it"),
        ("x = 1.0\nfor k in range(a):\n  x *= 2\nx", "a", 3, "'a', since a bound of range is"),
        ("a", "b", 1.0, "grad names 'b', but .* its parameters are: a"),
        ("a", "a,a", 1.0, "grad names 'a' twice"),
        ("a * pi", "pi", 1.0, "'pi', which has no value; pass pi=VALUE"),
        ("a * rand(3)", "a", 1.0, r"must be one number but has the shape \(3,\)"),
        ("a > 0, a", "a", 1.0, "must be a float but is bool"),
        ("a[0] = 1", "a", np.ones(2), "the first result, but there is none"),
        ("{'y': a, 'd_a': a}", "a", 1.0, "is called d_a, but so is a result"),
        ("def main(a, b='text'):\n  return a", "b", 1.0, "'b', which is .*; pass a number"),
        ("func.func @main(%a: tensor<f32>) -> tensor<f32> {\n return %a : tensor<f32>\n}",
         "arg0", 1.0, "does not take a StableHLO module"),
    ],
)  # fmt: skip
def test_what_has_no_derivative_is_refused(text: str, grad: str, a: Any, message: str) -> None:
    with pytest.raises(ct.Error, match=message):
        compiled(text, grad)(a=a)


def test_a_python_argument_that_is_compiled_in_is_refused() -> None:
    with pytest.raises(ct.Error, match="'scale', which is static"):
        ct.jit(energy, static="scale", grad="scale")
    for decorator in (ct.jit, ct.script):
        with pytest.raises(ct.Error, match="its parameters are: x, scale, pair"):
            decorator(energy, grad="y")
        for given in (None, True, {"k": 1.0}):
            with pytest.raises(ct.Error, match="cannot differentiate by 'scale', which"):
                decorator(energy, grad="scale")(np.ones(2), given)
        inner = decorator(energy, grad="x")
        with pytest.raises(ct.Error, match="give grad= to the outer one"):
            ct.jit(lambda x, inner=inner: inner(x), static="inner")(np.ones(2))
