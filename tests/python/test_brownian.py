"""brownian, whose values are linear in the normals that `randn` would have drawn."""

from typing import Any

import numpy as np
import pytest
from support import assert_same, language

import catenc as ct

BOTH = "brownian(n, m), brownian((n, 2), m, dtype=f64)"
COMPILED = ct.compile(BOTH)


def weights(call: str, steps: int, **arguments: Any) -> Any:
    """What each normal adds at each time."""
    paths = 2 * steps + 5
    normals = language("randn(m, n, dtype=f64)", m=steps, n=paths)
    motions = language(call, n=paths, **arguments)
    found = np.linalg.lstsq(normals.T, motions, rcond=None)[0]
    np.testing.assert_allclose(normals.T @ found, motions, atol=1e-12)
    return found


@pytest.mark.parametrize("steps", [1, 2, 3, 5, 8, 9, 16, 17, 31, 33, 65])
def test_the_covariance_is_the_lesser_time(steps: int) -> None:
    found = weights("brownian(n, m, dtype=f64)", steps, m=steps)
    times = np.arange(1, steps + 1) / steps
    np.testing.assert_allclose(found.T @ found, np.minimum.outer(times, times), atol=1e-12)
    np.testing.assert_allclose(found[0], times, atol=1e-12)


def test_times_may_be_uneven_equal_or_zero() -> None:
    gaps = np.random.default_rng(1).exponential(size=40)
    gaps[[0, 5, 6, *range(16, 25), 39]] = 0
    times = np.cumsum(gaps)
    found = weights("brownian(n, times=t)", 40, t=times)
    np.testing.assert_allclose(found.T @ found, np.minimum.outer(times, times), atol=1e-11)


@pytest.mark.parametrize("mode", ["forward", "reverse"])
def test_equal_times_have_the_derivative_of_moving_together(
    mode: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("CATENC_GRAD_MODE", mode)
    text = "mean(brownian(5, times=scale * t) ** 2)"
    levels, groups = np.array([0, 0.25, 0.5, 1, 2]), np.repeat(range(5), [2, 1, 15, 2, 2])

    def run(levels: Any, grad: str | None = None) -> Any:
        program = ct.compile(text, backend="interp", grad=grad)
        return program(scale=1.0, t=levels[groups], generator=ct.Generator(7))

    value, by_scale = run(levels, "scale")
    assert by_scale == pytest.approx(value)  # the square grows as the time does
    by_time = run(levels, "t")[1]
    assert abs(by_time).max() < 10
    for group, bump in list(enumerate(1e-6 * np.eye(5)))[1:]:
        slope = (run(levels + bump) - run(levels - bump)) / 2e-6
        assert by_time[groups == group].sum() == pytest.approx(slope, abs=1e-7)


def test_each_normal_halves_what_the_earlier_ones_leave() -> None:
    found = weights("brownian(n, 16, dtype=f64)", 16)
    assert (found.argmax(axis=1) + 1).tolist() == [16, 8, 4, 12, 2, 6, 10, 14, *range(1, 16, 2)]


def test_several_motions_interleave_their_dimensions() -> None:
    def run(text: str) -> Any:
        return ct.compile(text, backend="interp", sobol="n")(n=16, generator=ct.Generator(7))

    assert_same(run("brownian((n, 3), 10)[..., -1]"), run("randn(n, 3)"))
    assert_same(run("brownian((3, n), 10)").swapaxes(0, 1).copy(), run("brownian((n, 3), 10)"))


@pytest.mark.parametrize(("paths", "steps"), [(0, 4), (3, 0), (300, 1), (300, 37), (2, 300)])
def test_compiled_code_gives_the_interpreters_bits(paths: int, steps: int) -> None:
    actual = COMPILED(n=paths, m=steps, generator=ct.Generator(7))
    assert_same(actual, language(BOTH, n=paths, m=steps))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "needs steps or times"),
        ("3, times=[1.0, 2.0]", "2 times for 3 steps"),
        ("times=[1.0, 0.5]", "must not decrease, but 0.5 follows 1"),
        ("times=[-1.0, 0.5]", "brownian's times must be"),
        ("times=[1.0, nan]", "brownian's times must be"),
        ("4, 1.0", r"write sqrt\(T\) \* brownian"),
        ("[0.5, 1.0]", "times=t"),
        ("2.5", "whole number"),
    ],
)
def test_bad_times_are_refused(arguments: str, message: str) -> None:
    with pytest.raises(ct.Error, match=message):
        language(f"brownian(4, {arguments})")
