"""Derivatives through views, reductions, loops, branches and vmap, in both modes."""

import math
import os
import sys
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
from gradient_programs import program
from scipy.stats import norm
from support import SOURCE, assert_same, built, output_of, python

import catenc as ct

pytestmark = pytest.mark.filterwarnings("ignore:.*a term if the result jumps")
FIRST_SEED = int(os.environ.get("CATENC_FUZZ_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("CATENC_FUZZ_COUNT", "20")))
BACKEND: Any = os.environ.get("CATENC_FUZZ_BACKEND", "interp")


@pytest.fixture(params=["forward", "reverse"])
def each_mode(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.setenv("CATENC_GRAD_MODE", request.param)
    yield


def run(text: str, arguments: dict[str, Any], **options: Any) -> Any:
    options = {"backend": "interp", "float": "f64"} | options
    return ct.compile(textwrap.dedent(text), **options)(generator=ct.Generator(7), **arguments)


def slope(text: str, **arguments: Any) -> Any:
    """The derivative by the first argument."""
    return run(text, arguments, grad=next(iter(arguments)))[-1]


@pytest.mark.parametrize("seed", SEEDS)
def test_both_modes_agree_with_central_differences_on_a_random_program(
    seed: int, monkeypatch: pytest.MonkeyPatch
) -> None:
    text, rng = program(seed), np.random.default_rng(seed)
    n, m, k = int(rng.choice([5, 7, 70])), int(rng.integers(3, 5)), int(rng.integers(7))
    reals = {"a": rng.normal(), "b": rng.normal(), "w": rng.normal(size=m)}
    reals["W"] = rng.normal(size=(n, m))
    arguments = reals | {"n": n, "m": m, "k": k}
    plain = ct.compile(text, float="f64", backend="interp")

    def value(name: str, shift: Any) -> Any:
        return plain(generator=ct.Generator(7), **arguments | {name: reals[name] + shift})

    forward = run(text, arguments, grad="a,b", backend=BACKEND)
    monkeypatch.setenv("CATENC_GRAD_MODE", "reverse")
    reverse = run(text, arguments, grad=tuple(reals), backend=BACKEND)
    assert forward[0] == reverse[0] == value("a", 0.0), text
    if max(np.abs(each).max() for each in reverse) > 1e4:
        pytest.skip("the program is too ill-conditioned for differences")
    assert np.allclose(forward[1:], reverse[1:3], rtol=1e-9, atol=1e-10), text
    for name, gradient in zip(reals, reverse[1:], strict=True):
        direction = rng.normal(size=gradient.shape or None)
        difference = (value(name, 1e-6 * direction) - value(name, -1e-6 * direction)) / 2e-6
        assert np.sum(gradient * direction) == pytest.approx(difference, rel=1e-5, abs=1e-7), text


@pytest.mark.usefixtures("each_mode")
def test_delta_vega_and_rho_are_black_and_scholes() -> None:
    european = ct.compile_file(SOURCE / "examples/european.ctn", grad="spot,sigma,rate")
    found = european.estimate(paths=200_000, generator=ct.Generator(1))
    d1, d2 = 0.35, 0.15  # at the money, with a rate of 0.05 and a volatility of 0.2
    exact = {
        "d_spot": norm.cdf(d1),
        "d_sigma": 100 * norm.pdf(d1),
        "d_rate": 100 * math.exp(-0.05) * norm.cdf(d2),
    }
    for name, greek in exact.items():
        assert abs(found.mean[name] - greek) < 3 * found.error[name] < 0.01 * greek


@pytest.mark.usefixtures("each_mode")
@pytest.mark.parametrize(
    ("body", "x", "expected"),
    [
        ("where(x > 0, sqrt(x), 3 * x)", -1.0, 3),
        ("where(x > 0, x * log(x), x)", -2.0, 1),
        ("sqrt(maximum(x, 0) * exp(x)) + x", -1.0, 1),
        ("sqrt(maximum(x, 0) * 2) + x", 0.0, 1),
        ("sqrt(clip(x, 0, 9)) + x", 0.0, 1),
        ("1 / x if x != 0 else 5 * x", 0.0, 5),
        ("1 / (1 + exp(x)) + x", 1000.0, 1),
        ("logsumexp(x * array([2, 2, -inf]))", 1.0, 2),
        ("hypot(x, 0) + x", 0.0, 1),
        ("sqrt(x)", 0.0, math.inf),
        ("x * x", math.nan, math.nan),
        ("maximum(x, 2)", 2.0, 0.5),
        ("max(array([x, 1, x, x]))", 2.0, 1),
        ("abs(x)", 0.0, 0),
        ("prod(array([x, 3, 5]))", 0.0, 15),
        ("prod(array([x, 3, x]))", 0.0, 0),
        ("sum(cumprod(array([2, x, 5])))", 0.0, 12),
        ("var(x * (1e9 + array([-1, 0, 1, 0])))", 3.0, 3),
        ("sum(where([True, False], array([[2, 3], [nan, 1]]) @ array([x, x]), 0))", 1.0, 5),
        ("sum(full(0, x)) + x", 1.0, 1),
        ("f64(f16(x) * f16(3e4) / f16(0.125))", 0.125, 240_000),
    ],
)
def test_a_derivative_at_an_edge(body: str, x: float, expected: float) -> None:
    assert slope(f"def main(x):\n  return {body}", x=x) == pytest.approx(expected, nan_ok=True)


def test_a_remark_names_each_parameter_that_reaches_the_jump() -> None:
    text = "def main(a, b, c, d):\n  return where(a * b > d, c, 0) + a + b + d"
    with pytest.warns(RuntimeWarning, match="'a', 'b' and 'd' reach a comparison"):
        run(text, dict.fromkeys("abcd", 2.0), grad="a,b,c,d")


@pytest.mark.parametrize("steps", [0, 1, 2, 255, 256, 1000])
def test_a_while_loop_is_reversed_from_checkpoints(steps: int) -> None:
    text = """
    def main(w, n):
        x, t = 1.0, 0
        while t < n:
            x *= w[t % 3]
            t += 1
        return x
    """
    w = np.array([1.001, 0.998, 1.002])
    uses = np.bincount(np.arange(steps) % 3, minlength=3)
    assert slope(text, w=w, n=steps) == pytest.approx(np.prod(w**uses) * uses / w, rel=1e-12)


def test_a_sort_and_a_roll_of_many_elements_take_no_time_for_each_pair() -> None:
    x = np.random.default_rng(0).normal(size=500_000)
    text = "def main(x):\n  return roll(sort(x), 3) @ f64(arange(len(x)))"
    ranks = np.argsort(np.argsort(x))
    assert np.array_equal(run(text, {"x": x}, grad="x", backend="llvm")[1], (ranks + 3) % len(x))


# Reverse mode, with a discount that the paths share, a gather, and a function of the mean.
DISCOUNTED = """
def main(paths, steps, rate=0.05, vols=linspace(0.1, 0.3, 7)):
    x, total, discount = zeros(paths), zeros(paths), 1.0
    for t in range(steps):
        x += vols[clip(i32(3 + 10 * x), 0, 6)] * vols[t] * randn(paths)
        discount *= exp(-rate)
        total += discount * exp(x)
    return {"utility": log(mean(total)), "spread": std(total)}
"""
SIMULATIONS = {
    "spread": ("def main(paths, steps, a=0.3):\n  return {'y': std(exp(a * randn(paths)))}", "a"),
    "heston": ((SOURCE / "examples/heston.ctn").read_text(), "v0,xi"),
    "grid": ((SOURCE / "examples/local_vol_grid.ctn").read_text(), "grid,spot"),
    "discounted": (DISCOUNTED, "rate,vols"),
}


@pytest.mark.parametrize("name", SIMULATIONS)
def test_gradients_have_the_same_bits_everywhere_and_change_no_other_result(name: str) -> None:
    text, grad = SIMULATIONS[name]
    sizes = {"paths": 9000, "steps": 3}
    expected = run(text, sizes, grad=grad, float="f32")
    plain = run(text, sizes, float="f32")
    assert_same({key: expected[key] for key in plain}, plain)
    for options in {"backend": "llvm", "threads": 3}, {"backend": "c"}:
        assert_same(run(text, sizes, grad=grad, float="f32", **options), expected)
    compiled = ct.compile(text, grad=grad, threads=1)
    for count in 1, 3:
        shards = compiled.shards(count, generator=ct.Generator(7), **sizes)
        assert_same(shards.combine([shard() for shard in shards]), expected)
    script = f"""
        import warnings
        warnings.simplefilter("ignore")
        program = ct.compile({text!r}, grad={grad!r}, backend="cuda")
        results = program(generator=ct.Generator(7), **{sizes!r})
        print(*(each.tobytes().hex() for each in results.values()))
    """
    on_gpu = python(script, LD_LIBRARY_PATH=str(built("tests/simulator")))
    assert on_gpu.split() == [each.tobytes().hex() for each in expected.values()]


def test_a_loss_over_many_means_keeps_no_tape_for_all_the_paths() -> None:
    text = """
def main(paths=4_000_000, vols=full(100, 0.02)):
    x = zeros(paths)
    for t in range(len(vols)):
        x += vols[t] * cos(x) * randn(paths)
    return sum(mean(maximum(x - linspace(-1, 1, 9)[:, None], 0), axis=1) ** 2)
"""
    plan = output_of(built("catenc"), "emit", "plan", "-e", text, "--grad", "vols")
    assert "f32[100, tile]" in plan and "[100, paths]" not in plan


def test_l_bfgs_b_recovers_hestons_parameters() -> None:
    lines = output_of(sys.executable, SOURCE / "examples/calibrate_heston.py", "2000").splitlines()
    fitted = [float(line.split()[1]) for line in lines]
    assert fitted == pytest.approx([0.03, 0.06, 1.5, 0.3, -0.7], rel=1e-4)
