"""`program.estimate` and `--estimate`, against NumPy's mean and deviation of separate calls."""

import json
import math
import re
import signal
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import built, output_of

import catenc as ct

MIXED = "{'mean': mean(rand(n)), 'row': 1e8 + randn(2, 3, dtype=f64), 'hit': rand() < 0.5}"


def moments(values: Any) -> tuple[Any, Any]:
    wide = np.array(values, np.float64)
    return wide.mean(axis=0), wide.std(axis=0, ddof=1) / math.sqrt(len(wide))


def catenc(*words: str | Path) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([built("catenc"), *words], capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize(
    ("backend", "cipher", "repeat"), [("llvm", "threefry", None), ("interp", "ars", 5)]
)
def test_each_element_has_the_mean_and_error_of_its_calls(
    backend: Any, cipher: Any, repeat: int | None
) -> None:
    program = ct.compile(MIXED, backend=backend)
    own, other = ct.Generator(3, cipher), ct.Generator(3, cipher)
    calls = [program(10, generator=other) for _ in range(repeat or 16)]
    estimate = program.estimate(10, repeat=repeat, generator=own)
    assert (estimate.calls, own.counter) == (len(calls), other.counter)
    for name in calls[0]:
        mean, error = moments([call[name] for call in calls])
        assert estimate.mean[name].dtype == estimate.error[name].dtype == np.float64
        assert_allclose(estimate.mean[name], mean, rtol=1e-14)
        assert_allclose(estimate.error[name], error, rtol=1e-6)


def test_an_error_ends_the_calls_when_it_is_met_but_not_before_16() -> None:
    program, generator = ct.compile("rand()"), ct.Generator(1)
    values = [program(generator=generator) for _ in range(400)]
    needed = next(n for n in range(16, 400) if moments(values[:n])[1] < 0.02)
    assert program.estimate(error=0.02, generator=ct.Generator(1)).calls == needed
    assert program.estimate(error=10).calls == 16
    with pytest.warns(RuntimeWarning, match="after 20 calls the standard error is"):
        assert program.estimate(error=1e-30, repeat=20).calls == 20
    with pytest.raises(ct.Error, match="more calls than can be counted"):
        program.estimate(error=1e-300)
    with pytest.raises(ct.Error, match="2 or more"):
        program.estimate(repeat=-(10**30))
    with pytest.raises(ct.Error, match=r"years.*ask for a larger error"):
        program.estimate(error=1e-30)


def test_jitted_functions_and_scripts_give_their_own_forms() -> None:
    table = np.full(2**18 + 1, 3.0)  # large enough to be a hidden argument
    jitted = ct.jit(lambda scale: (scale * ct.rand(), ct.sum(ct.rand() * 0 + table)))
    (_, total), (spread, none), _ = jitted.estimate(scale=2.0)
    assert (total, none) == (table.sum(), 0) and spread > 0

    @ct.script
    def by_scale(rng: Any) -> Any:
        x = rng.random()
        return {2: 2 * x, 5: 5 * x}

    mean, error, _ = by_scale.estimate(ct.Generator(0), error=0.05)
    assert list(mean) == list(error) == [2, 5] and 0.04 < error[2] < 0.05
    assert mean[5] == pytest.approx(2.5 * mean[2]) and error[5] == pytest.approx(2.5 * error[2])


def test_every_call_gets_the_arguments_that_were_given() -> None:
    x = np.arange(6.0)
    estimate = ct.compile("x += 1; x + (rand() < 2), rand()").estimate
    with pytest.warns(RuntimeWarning, match="the same in all 16 calls"):
        assert list(estimate(x[::2]).mean[0]) == [2, 4, 6]
    assert list(x) == list(range(6))


def test_results_that_are_not_finite_have_no_error() -> None:
    text = "where(rand() < 0.5, inf, 1.0), log(rand() - 0.5), rand()"
    mean, error, _ = ct.compile(text).estimate(generator=ct.Generator(0))
    assert mean[0] == math.inf and np.isnan([mean[1], error[0], error[1]]).all() and error[2] > 0
    with pytest.raises(ct.Error, match="the first result was infinite in call"):
        ct.compile(text).estimate(error=0.1, generator=ct.Generator(0))


def test_a_program_that_draws_nothing_gets_a_remark() -> None:
    with pytest.warns(RuntimeWarning, match="draws nothing.*remove the seed"):
        assert ct.compile("x / 4").estimate(2, error=1e-9) == (0.5, 0, 16)


def test_an_error_below_the_results_rounding_gets_a_remark() -> None:
    def said(text: str, *words: str) -> str:
        return catenc("-e", text, "--backend=interp", "--estimate", *words).stderr

    assert re.search("rounding.*--float f64", said("1 + 2e-7 * rand()"))
    assert re.search("the same in all.*--float f64", said("1 + 1e-9 * rand()"))
    assert said("1 + 2e-7 * rand()", "--float=f64") == said("1 + 1e-4 * rand()") == ""
    assert "f64" not in said("rand() < 2")


def test_an_error_that_looks_like_a_count_gets_a_remark() -> None:
    assert "--estimate --repeat 32" in catenc("-e", "rand()", "--estimate", "32").stderr
    assert catenc("-e", "100 * rand()", "--estimate", "2").stderr == ""


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("1.02 + 1e-8 * randn()", r"1\.0[12]\d{8} ± \d\.\de-09"),
        ("1e-20 * (9 + randn())", r"\d\.\d\de-20 ± \d\.\de-21"),
        ("-log(-rand()), log(-rand())", r"nan ± nan\nnan ± nan"),
        ("rand(2, 2)", r"\[\[(0\.\d{3}±0\.0\d\d( |\]\n \[|\]\])){4}"),
        ("rand(2000)", r"\[(\S+±\S+\s+){3}\.\.\.(\s+\S+±\S+){3}"),
    ],
)
def test_a_mean_is_printed_to_the_digits_of_its_error(text: str, printed: str) -> None:
    done = catenc("-e", text, "--float=f64", "--backend=interp", "--estimate")
    assert re.fullmatch(printed + r"\n\(mean .*\)\n", done.stdout)


@pytest.mark.parametrize(
    ("text", "keywords", "kind", "message"),
    [
        ("rand(3)", {"error": 1}, ct.Error, r"must be one number, but has the shape \(3,\)"),
        ("def main(x):\n    x += 1", {"x": np.ones(2)}, ct.Error, "returns nothing"),
        ("rand()", {"error": 0}, ct.Error, "above 0"),
        ("rand()", {"error": math.nan}, ct.Error, "above 0"),
        ("rand()", {"repeat": 1}, ct.Error, "2 or more calls"),
        ("rand()", {"repeat": 2.5}, TypeError, "whole number"),
        ("rand()", {"error": "1e-3"}, TypeError, "a number"),
        ("rand()", {"out": np.zeros(())}, TypeError, "no out"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(
    text: str, keywords: Any, kind: type[Exception], message: str
) -> None:
    with pytest.raises(kind, match=message):
        ct.compile(text, backend="interp").estimate(**keywords)


def test_progress_is_the_share_of_all_the_calls_and_an_interrupt_holds_those_finished() -> None:
    program, shares = ct.compile("mean(rand(1000))"), list[float]()
    program.estimate(progress=shares.append)
    assert shares[-1] == 1 and shares.count(1) == 1

    def watch(done: float) -> None:
        if done > 0:
            shares.append(done)
            raise KeyboardInterrupt

    generator = ct.Generator(0)
    with pytest.raises(KeyboardInterrupt) as caught:
        program.estimate(repeat=10**12, generator=generator, progress=watch)
    so_far = vars(caught.value)["estimate"]
    assert shares[-1] * 10**12 == pytest.approx(so_far.calls, abs=1.01)
    assert generator.counter == 500 * so_far.calls
    assert so_far == program.estimate(repeat=so_far.calls, generator=ct.Generator(0))


def test_the_command_prints_one_line_and_writes_the_means_and_then_the_errors(
    tmp_path: Path,
) -> None:
    (tmp_path / "p.ctn").write_text("rand(n)")
    files = tmp_path / "mean.npy", tmp_path / "error.npy"
    calls = output_of(built("catenc"), tmp_path / "p.ctn", "n=3", "--repeat", "16", "--json")
    lines = [json.loads(line) for line in calls.splitlines()]
    mean, error = moments([line["outputs"][0]["data"] for line in lines])
    for words in ([f"{tmp_path}/p.ctn", "n=3"], ["n=3", f"{tmp_path}/p.ctn"]):
        done = catenc("--estimate", *words, "--json", "-o", files[0], "-o", files[1])
        line = json.loads(done.stdout)
        assert (line["calls"], line["counter"]) == (16, lines[-1]["counter"])
        (output,) = line["outputs"]
        assert_allclose([output["data"], output["error"]], [mean, error], rtol=1e-14)
        assert [list(np.load(file)) for file in files] == [output["data"], output["error"]]


@pytest.mark.parametrize("words", ["0", "-1", "inf", "1%", "--repeat 1", "1e-3x"])
def test_the_command_refuses_a_bad_goal(words: str) -> None:
    done = catenc("-e", "rand()", "--estimate", *words.split())
    assert done.returncode == 2 and "--estimate" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_delivers_its_finished_calls(
    stop: signal.Signals, tmp_path: Path
) -> None:
    words = ["-e", "mean(rand(100_000))", "--json", "--estimate"]
    # Its remark on the time that this would take shows that 16 calls are over.
    with subprocess.Popen(
        [built("catenc"), *words, "1e-9", "--repeat", "1e15", "--state", tmp_path / "state"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        assert process.stderr is not None
        remark = process.stderr.readline()
        process.send_signal(stop)
        printed, said = process.communicate(timeout=300)
    line = json.loads(printed)
    assert "needs about" in remark and f"interrupted after {line['calls']} calls" in said
    assert process.returncode == -stop
    assert printed == catenc(*words, "--repeat", str(line["calls"])).stdout
    assert ct.Generator.load(tmp_path / "state").counter == line["counter"]


def geometric_asian(steps: int) -> float:
    """The call of examples/asian.ctn, whose geometric average is lognormal."""
    times = np.arange(1, steps + 1) / steps
    centre, spread = 0.03 * times.mean(), 0.2 * math.sqrt(np.minimum.outer(times, times).mean())
    above = stats.norm.cdf([centre / spread + spread, centre / spread])
    return float(100 * math.exp(-0.05) * (math.exp(centre + spread**2 / 2) * above[0] - above[1]))


@pytest.mark.parametrize(("sobol", "error"), [(None, 0.09), ("paths", 0.005)])
def test_the_95_percent_interval_holds_the_exact_price(sobol: str | None, error: float) -> None:
    assert geometric_asian(252) == pytest.approx(5.5655088, abs=1e-7)
    text = """def main(paths=256, steps=8):
        log_return = 0.03 * arange(1, steps + 1) / steps + 0.2 * brownian(paths, steps)
        return exp(-0.05) * mean(maximum(100 * exp(mean(log_return, axis=1)) - 100, 0))"""
    program, generator = ct.compile(text, sobol=sobol, threads=1), ct.Generator(0)
    for goal in (None, error):
        runs = [program.estimate(error=goal, generator=generator) for _ in range(200)]
        means, errors, calls = np.array(runs).T
        held = abs(means - geometric_asian(8)) <= stats.t.ppf(0.975, calls - 1) * errors
        assert 180 <= held.sum() <= 198  # 190, within three deviations
        assert goal is None or 20 < calls.mean() < 60  # where stopping early matters most
