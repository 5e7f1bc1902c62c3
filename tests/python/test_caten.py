"""Kernels as Caten prints them, against NumPy and against running their statements in order."""

import random
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from caten_kernels import ARRAYS, SIZE, Loops, printed_expression

import catenc as ct

Case = tuple[str, Any]  # a kernel's body, and its result for X
LOG2_E = "1.442695"
RNG = np.random.default_rng(5)
X = RNG.normal(size=(5, 7)).astype(np.float32)


def run(text: str, options: Any = None, **arguments: Any) -> Any:
    return ct.compile(text, syntax="caten", **(options or {}))(**arguments)


def loop(depth: int, count: int | str, *body: str, start: int | str = 0) -> str:
    name = f"_gid{depth}"
    head = f"for (int {name}={start};({name}<{count});{name}+=1) {{"
    return "\n".join([head, *body, f"}} // {name}"])


def kernel(*body: str) -> str:
    return "\n".join(["{", *body, "}\n"])


def log_of(*kernels: str) -> str:
    lines = ["\x1b[34m[12:00:00, 1/01/2025 (GMT+0)]\x1b[0m : JIT Compilation Start"]
    for k, text in enumerate(kernels, 1):
        lines += [
            f"\n* \x1b[34m({k}/{len(kernels)})\x1b[0m \x1b[1;37mFUSED_{k}\x1b[0m ",
            "=====> Lowering to blueprint",
            f"{text}Compilation Time : 0.001(sec)",
        ]
    return "\n".join([*lines, "[12:00:01, 1/01/2025 (GMT+0)] : Compiling ...\n"])


AT = "((n*_gid0)+_gid1)"
ROW_MAX = [
    "val_1 = #.sb-ext:single-float-negative-infinity;",
    loop(1, "n", f"val_1 = max(val_1, x[{AT}]); // :reduction=t"),
]


@pytest.mark.parametrize("backend", ["llvm", "c", "interp"])
def test_a_softmax_that_stores_while_it_sums(backend: str) -> None:
    text = kernel(
        loop(
            0,
            "m",
            *ROW_MAX,
            "val_2 = 0.0;",
            loop(
                1,
                "n",
                f"y[{AT}] = exp2(((x[{AT}]+-(val_1))*{LOG2_E}));",
                f"val_2 = (val_2+y[{AT}]); // :reduction=t",
            ),
            loop(1, "n", f"y[{AT}] = (y[{AT}]*1/(val_2));"),
        )
    )
    expected = np.exp(X) / np.exp(X).sum(axis=1, keepdims=True)
    found = run(log_of(text), {"backend": backend}, x=X, m=5, n=7)
    np.testing.assert_allclose(found, expected, rtol=2e-6)


def test_a_log_softmax_in_place_in_f64() -> None:
    total = loop(1, "n", f"val_2 = (val_2+exp2((x[{AT}]*1.4426950408889634d0)));")
    text = kernel(
        loop(
            0,
            "m",
            *ROW_MAX,
            loop(1, "n", f"x[{AT}] = (x[{AT}]+-(val_1));"),
            "val_2 = 0.0d0;",
            total,
            loop(1, "n", f"x[{AT}] = (x[{AT}]+-((log2(val_2)*6.931471805599453d-1)));"),
        )
    )
    x = X.astype(np.float64)
    expected = x - np.log(np.exp(x).sum(axis=1, keepdims=True))
    np.testing.assert_allclose(run(text, x=x, m=5, n=7), expected, rtol=1e-13)


def test_a_normal_draw_over_two_kernels() -> None:
    """A hash of the counter gives uniforms, and Box and Muller's formula makes them normal."""
    uniforms = kernel(
        "_RNG_COUNTER[0] = (_rng_counter[0]+2000); // :reduction=t",
        loop(
            0,
            2000,
            "val_1 = ((_gid0+_rng_counter[0])*(uint32)2654435761);",
            "val_2 = ((val_1 xor (uint32)((float32)val_1*1.5258789e-5))*(uint32)2246822519);",
            "val_3[_gid0] = ((float32)(uint32)IDIV(val_2 256)*5.9604645e-8);",
        ),
    )
    cosine = "sin(((val_3[_gid0]*6.2831855)+1.5707964))"
    radius = "sqrt(((log2((1.0+-(val_3[(1000+_gid0)])))*0.6931472)*-2.0))"
    text = log_of(uniforms, kernel(loop(0, 1000, f"val_4[_gid0] = ({cosine}*{radius});")))
    program = ct.compile(text, syntax="caten")
    generator = ct.Generator(0)
    for call in (1, 2):
        word = (np.arange(2000, dtype=np.uint32) + 2000 * call) * np.uint32(2654435761)
        u = (((word ^ (word >> 16)) * np.uint32(2246822519)) >> 8) * 2.0**-24
        expected = np.cos(2 * np.pi * u[:1000]) * np.sqrt(-2 * np.log(1 - u[1000:]))
        with warnings.catch_warnings(action="ignore"):
            found = program(generator=generator)["val_4"]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def layer_norm() -> Case:
    mean = ["val_1 = 0.0;", loop(1, "n", f"val_1 = (val_1+x[{AT}]);"), "val_2 = (val_1*1/(7.0));"]
    centre = f"y[{AT}] = (x[{AT}]+-(val_2));"
    squares = loop(1, "n", centre, f"val_3 = (val_3+(y[{AT}]*y[{AT}]));")
    scale = loop(1, "n", f"y[{AT}] = (y[{AT}]*1/(sqrt(((val_3*1/((float32)n))+1.0e-5))));")
    expected = (X - X.mean(1, keepdims=True)) / np.sqrt(X.var(1, keepdims=True) + 1e-5)
    return loop(0, 5, *mean, "val_3 = 0.0;", squares, scale), expected


def argmax() -> Case:
    mark = f"((float32)!((x[{AT}]!=val_1)) ? 1 : 0*(float32)(n+-(_gid1)))"
    best = ["val_2 = -9223372036854775808;", loop(1, "n", f"val_2 = max(val_2, (int64){mark});")]
    return loop(0, 5, *ROW_MAX, *best, "y[_gid0] = (n+-(val_2));"), X.argmax(1)


def running_sum() -> Case:
    body = loop(1, "n", f"val_1 = (val_1+x[{AT}]);", f"y[{AT}] = val_1;")
    return loop(0, 5, "val_1 = 0.0;", body), X.cumsum(1)


def triangular_sum() -> Case:
    body = loop(2, "(_gid1+1)", "val_1 = (val_1+x[((n*_gid0)+_gid2)]);")
    return loop(0, 5, loop(1, "n", "val_1 = 0.0;", body, f"y[{AT}] = val_1;")), X.cumsum(1)


def recurrence() -> Case:
    step = f"y[{AT}] = (_gid0<1) ? x[{AT}] : max(x[{AT}], y[({AT}+-(n))]);"
    zeros = loop(0, 5, loop(1, "n", f"y[{AT}] = 0.0;"))
    return zeros + "\n" + loop(0, 5, loop(1, "n", step)), np.maximum.accumulate(X)


def product_by_rows() -> Case:
    add = "y[((5*_gid0)+_gid2)] = (y[((5*_gid0)+_gid2)]+(x[" + AT + "]*x[((n*_gid2)+_gid1)]));"
    zeros = loop(1, 5, "y[((5*_gid0)+_gid1)] = 0.0;")
    return loop(0, 5, zeros, loop(1, "n", loop(2, 5, add))), X @ X.T


def max_pool() -> Case:
    inside = "((-1<(_gid1+(_gid2+-1))) and ((_gid1+(_gid2+-1))<n))"
    padded = f"{inside} ? x[({AT}+(_gid2+-1))] : _negative_infinity"
    body = ["val_1 = _negative_infinity;", loop(2, 3, f"val_1 = max(val_1, {padded});")]
    wide = np.pad(X, [(0, 0), (1, 1)], constant_values=-np.inf)
    expected = np.lib.stride_tricks.sliding_window_view(wide, 3, axis=1).max(2)
    return loop(0, 5, loop(1, "n", *body, f"y[{AT}] = val_1;")), expected


def embedding() -> Case:
    pick = "val_1 = (val_1+!((_gid2!=MOD((_gid0*3) 5))) ? x[((n*_gid2)+_gid1)] : 0.0);"
    body = loop(1, "n", "val_1 = 0.0;", loop(2, 5, pick), f"y[{AT}] = val_1;")
    return loop(0, 4, body), X[np.arange(4) * 3 % 5]


def upper_triangle() -> Case:
    return loop(0, 5, loop(1, "n", f"y[{AT}] = x[{AT}];", start="_gid0")), np.triu(X)


def lower_triangle() -> Case:
    store = f"if (!((_gid0<_gid1))) {{ y[{AT}] = x[{AT}]; }} // endif"
    return loop(0, 5, loop(1, "n", store)), np.tril(X)


def tiles() -> Case:
    inner = loop(1, "-(max(-((_gid0+8)), -((5*n))))", "y[_gid1] = (x[_gid1]*2.0);", start="_gid0")
    return f"for (int _gid0=0;(_gid0<(5*n));_gid0+=8) {{ {inner}\n}}", 2 * X.ravel()


def histogram() -> Case:
    place = "y[(int32)(x[_gid0]+4.0)]"
    counts = np.bincount((X.ravel() + 4).astype(int), minlength=8)
    return loop(0, 8, "y[_gid0] = 0;") + "\n" + loop(0, "(5*n)", f"{place} = ({place}+1);"), counts


@pytest.mark.filterwarnings("ignore:.*is grouped as Caten prints it")
@pytest.mark.parametrize(
    "case",
    [
        layer_norm,
        argmax,
        running_sum,
        triangular_sum,
        recurrence,
        product_by_rows,
        max_pool,
        embedding,
        upper_triangle,
        lower_triangle,
        tiles,
        histogram,
    ],
)
def test_a_kernel_agrees_with_numpy(case: Callable[[], Case]) -> None:
    body, expected = case()
    found = run(kernel(body), x=X, n=7)
    np.testing.assert_allclose(found.reshape(expected.shape), expected, rtol=1e-5, atol=1e-6)


def test_only_the_names_that_are_read_are_listed_but_a_result_may_be_given() -> None:
    program = ct.compile("{ if (t) { y[1] = x[0]; } }", syntax="caten")
    assert program.parameters == ("x",)
    assert program([5.0]).tolist() == [0, 5]
    assert program([5.0], y=[1.0, 2.0, 3.0]).tolist() == [1, 5, 3]
    with pytest.raises(TypeError, match="takes at most 1"):
        program([5.0], [1.0])


@pytest.mark.parametrize("backend", ["llvm", "interp"])
def test_not_folding_keeps_the_result_of_a_float_shift(backend: str) -> None:
    text = "{ y[0] = (uint32)((float32)(uint32)x[0]*1.9073486e-6); }"
    x = np.array([0xFFFFFFFF])
    for fold in (True, False):
        options = {"backend": backend, "fold": fold}
        with pytest.warns(Warning, match="became a real one"):
            assert run(text, options, x=x) == [0xFFFFFFFF >> 19]
        with warnings.catch_warnings(action="ignore"):
            assert run(text, {**options, "float_shifts": "exact"}, x=x) == [8192]


def test_a_shift_that_only_folding_finds_gets_a_remark() -> None:
    text = "{ y[0] = (uint32)-(-((float32)(uint32)x[0]*1.9073486e-6)); }"
    with warnings.catch_warnings(record=True, action="always") as said:
        run(text, {"fold": False}, x=np.array([0xFFFFFFFF]))
    assert any("--no-fold changes the results" in str(each.message) for each in said)


def check_loops(seed: int, options: Any) -> bool:
    """Says whether the kernel ran to its end."""
    loops = Loops(seed)
    chooser = np.random.default_rng(seed)
    arguments: dict[str, Any] = {name: chooser.integers(0, 101, SIZE).tolist() for name in ARRAYS}
    arguments["n"] = int(chooser.integers(0, 5))
    expected = loops.run(arguments)
    stored = [
        name for name in ARRAYS if any(line.lstrip().startswith(f"{name}[") for line in loops.caten)
    ]
    if not stored:
        return False
    program = ct.compile(loops.text, syntax="caten", **options)
    given = {name: arguments[name] for name in {*program.parameters, *stored}}
    if expected is None:
        with pytest.raises(ct.Error, match="this index is outside"):
            program(**given)
        return False
    found = program(**given)
    for name in stored:
        own = found[name] if len(stored) > 1 else found
        assert own.tolist() == expected[name], f"{name}, from seed {seed}:\n{loops.text}"
    return True


@pytest.mark.parametrize(
    ("seeds", "options"),
    [
        (range(400), {"backend": "interp"}),
        (range(400, 500), {"backend": "interp", "fold": False}),
        (range(500, 530), {}),
    ],
)
def test_random_loops_give_what_running_them_in_order_gives(seeds: range, options: Any) -> None:
    assert sum(check_loops(seed, options) for seed in seeds) > len(seeds) / 2


def check_expression(seed: int) -> bool:
    """Says whether it was read; it may only be refused as ambiguous."""
    chooser = random.Random(seed)
    x = np.array([-2.5, 0.5, 1.0, 2.0, 3.0, 7.0], np.float32)
    with np.errstate(all="ignore"):
        text, expected = printed_expression(chooser, chooser.choice(["float32", "int32"]), 4, x)
    try:
        found = run(
            f"{{ for (int i=0;(i<6);i+=1) {{ z = x[i]; y[i] = {text}; }} }}",
            {"backend": "interp"},
            x=x,
        )
    except ct.Error as error:
        if "could mean two things" in str(error):
            return False
        raise
    np.testing.assert_array_equal(found, np.broadcast_to(expected, 6), text, strict=True)
    return True


@pytest.mark.filterwarnings("ignore:.*is grouped as Caten prints it")
def test_random_expressions_are_read_as_caten_means_them_or_refused() -> None:
    assert sum(check_expression(seed) for seed in range(500)) > 425
