"""scripts/compare-release notices each kind of difference, and nothing else."""

import dataclasses
import itertools
import json
import os
import shlex
import signal
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from release_guard import corrections
from release_guard.case import Case
from release_guard.comparison import Comparison
from release_guard.outcome import Ending, Outcome, differences
from release_guard.runner import Runner, isolated, run_here
from release_guard.sources import random_cases
from support import built, output_of

TEXT = "def main(w, n=3):\n  w[0] = 1\n  return {'x': rand(n), 'y': zeros((2, 3))}\n"
CASE = Case("case", TEXT, {"w": np.zeros(2), "n": 4}, "philox", seed=7, counter=9)


class Edited(Runner):
    """Stands for a build that misreads programs: it is today's, with their text changed."""

    def __init__(self, old: str = "", new: str = "") -> None:
        super().__init__(built(""), seconds=60)
        self.edit = old, new

    def run(self, case: Case) -> Outcome:
        return run_here(dataclasses.replace(case, text=case.text.replace(*self.edit)))


def check(today: Runner, cases: Iterable[Case], kept: Path, count: int | None = None) -> bool:
    return Comparison(Edited(), today, kept).check("all", cases, count)


def outcome(returned: Any) -> Outcome:
    return Outcome.of(returned, {}, 0)


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("zeros(", "-zeros(", "6 of 6 elements changed; [0, 0] was 0.0 (0x0), and is -0.0"),
        ("(2, 3))", "(2, 3), i32)", "and is int32[2, 3]"),
        ("(2, 3)", "(3, 2)", "and is float32[3, 2]"),
        ("'y'", "'z'", "result 1 (z): was absent"),
        ("zeros((2, 3))", "0 * rand(2, 3)", "counter: was 10, and is 12"),
        ("w[0] = 1", "pass", "argument w: 1 of 2 elements changed; [0] was 1.0"),
        ("rand", "unknown", "today's build gave an error"),
        ("w[0] = 1", "assert n < 0", "today's build gave an error"),
    ],
)
def test_a_difference_fails_the_comparison_and_is_printed_with_its_text(
    old: str, new: str, reported: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    assert not check(Edited(old, new), [CASE], tmp_path)
    printed = capsys.readouterr().out
    assert reported in printed
    assert "w[0] = 1" in printed
    assert printed.endswith("all: 0 agreed, 1 differed\n")


def test_the_printed_command_repeats_the_call(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    check(Edited("zeros", "ones"), [CASE], tmp_path)
    command = next(line for line in capsys.readouterr().out.splitlines() if "--json" in line)
    shown = json.loads(output_of(*shlex.split(command)))
    called = run_here(CASE)
    assert shown["outputs"][0]["data"] == called.values["result 0 (x)"].bits.view("f4").tolist()
    assert shown["counter"] == called.counter


@pytest.mark.parametrize(
    ("dtype", "infinity"),
    [("f2", 0x7C00), ("V2", 0x7F80), ("f4", 0x7F80_0000), ("f8", 0x7FF0_0000_0000_0000)],
)
def test_only_a_nans_sign_and_payload_may_differ(dtype: str, infinity: int) -> None:
    def differ(a: int, b: int, viewed: str = dtype) -> bool:
        old, new = (outcome(np.array(x, f"u{dtype[1]}").view(viewed)) for x in (a, b))
        return bool(differences(old, new))

    sign = 1 << (8 * int(dtype[1]) - 1)
    assert not differ(infinity + 1, sign + infinity + 5)
    assert differ(infinity + 1, infinity)
    assert differ(infinity, sign + infinity)
    assert differ(infinity + 1, infinity + 5, viewed=f"i{dtype[1]}")


def test_the_form_of_the_results_counts_but_their_strides_do_not() -> None:
    x = np.arange(6).reshape(2, 3)
    assert not differences(outcome(x), outcome(np.asfortranarray(x)))
    forms = [None, x, (x,), {"0": x}, {"a": x, "b": x}, {"b": x, "a": x}]
    for a, b in itertools.permutations(forms, 2):
        assert differences(outcome(a), outcome(b))


def test_a_crash_and_a_hang_are_differences() -> None:
    def crash() -> Outcome:
        os.kill(os.getpid(), signal.SIGKILL)
        return outcome(None)

    def spin() -> Outcome:
        while True:
            pass

    assert "crashed" in differences(outcome(None), isolated(crash, 60))[0]
    assert "ran out of time" in differences(outcome(None), isolated(spin, 1))[0]


def test_programs_that_the_release_cannot_run_do_not_count(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    cases = [Case("later", "later(2)"), Case("wrong", "wrong(2)"), CASE]
    today = Edited("later", "rand")
    assert check(today, itertools.cycle(cases), tmp_path, count=2)
    tally = "all: 2 agreed, 0 differed, 2 run only in today's build, 2 run in neither\n"
    assert capsys.readouterr().out == tally
    assert not check(today, cases[:2], tmp_path)
    assert not check(today, itertools.repeat(cases[1]), tmp_path, count=1)


def test_a_correction_excuses_one_new_result_of_one_call(tmp_path: Path) -> None:
    corrected, other = Edited("zeros", "ones").run(CASE), Edited("zeros", "-ones").run(CASE)
    crashed = Outcome(Ending.CRASHED)
    listed = tmp_path / "corrections.txt"
    lines = [f"{corrections.fingerprint(CASE, x)} a reason\n" for x in (corrected, crashed)]
    listed.write_text("".join(lines))
    assert corrections.is_correction(CASE, corrected, listed)
    assert not corrections.is_correction(CASE, other, listed)
    assert not corrections.is_correction(CASE, crashed, listed)
    assert not corrections.is_correction(dataclasses.replace(CASE, seed=8), corrected, listed)


def test_a_build_agrees_with_itself_on_random_programs(tmp_path: Path) -> None:
    with Runner(built(""), seconds=60) as runner:
        assert Comparison(runner, runner, tmp_path).check("all", random_cases(built(""), 1), 3)


def test_a_folder_without_a_build_is_not_taken_for_one(tmp_path: Path) -> None:
    with Runner(tmp_path, seconds=60) as runner, pytest.raises(RuntimeError):
        runner.run(CASE)
