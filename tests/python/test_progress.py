"""`progress=`, as an option and on one call."""

import io
import pickle
import sys
import types
from typing import Any

import pytest

import catenc as ct
from catenc import _progress

TOTAL = "sum(rand(n))"


class Stop(Exception):
    pass


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


@pytest.mark.parametrize("backend", ["llvm", "c", "interp"])
def test_a_finished_call_reports_1_once(backend: Any) -> None:
    shares: list[float] = []
    ct.compile(TOTAL, backend=backend, progress=shares.append)(1000)
    assert shares[-1] == 1 and shares.count(1) == 1 and shares == sorted(shares)


def test_a_call_that_launches_nothing_reports_1() -> None:
    shares: list[float] = []
    ct.jit(lambda: None, progress=shares.append)()
    assert shares[-1] == 1


def test_the_share_rises_until_the_function_stops_the_call() -> None:
    shares: list[float] = []

    def watch(done: float) -> None:
        shares.append(done)
        if len(set(shares) - {0}) == 3:
            raise Stop

    generator = ct.Generator(0)
    with pytest.raises(Stop):
        ct.compile(TOTAL)(2**36, generator=generator, progress=watch)
    assert shares == sorted(shares) and shares[-1] < 1
    assert generator.counter == 0


def test_raising_at_the_very_end_leaves_the_generator_as_it_was() -> None:
    def watch(done: float) -> None:
        if done == 1:
            raise Stop

    generator = ct.Generator(0)
    with pytest.raises(Stop):
        ct.jit(lambda: ct.rand())(generator=generator, progress=watch)
    assert generator.counter == 0


def test_a_call_overrides_the_option_and_a_parameter_keeps_its_name() -> None:
    shares: list[float] = []
    ct.compile(TOTAL, progress=shares.append)(10, progress=False)
    assert shares == []
    assert ct.jit(lambda progress: progress + 1, progress=shares.append)(progress=2) == 3
    assert shares[-1] == 1


def test_a_function_that_draws_is_refused_and_does_not_wait_for_ever() -> None:
    generator = ct.Generator(0)
    with pytest.raises(ct.Error, match="progress function"):
        ct.compile(TOTAL)(10, generator=generator, progress=lambda _: generator.rand())


def test_anything_else_is_refused() -> None:
    with pytest.raises(TypeError, match="progress takes True"):
        ct.compile(TOTAL, progress="yes")  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="progress takes True"):
        ct.compile(TOTAL)(10, progress=1)
    with pytest.raises(TypeError, match="no progress"):
        ct.compile(TOTAL).shards(2, 10, progress=True)


@pytest.mark.parametrize("place", ["terminal", "notebook", "file"])
def test_the_bar_is_drawn_and_cleared_where_someone_watches(
    place: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    stream = Terminal() if place == "terminal" else io.StringIO()
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", types.ModuleType("ipykernel"))
    program = pickle.loads(pickle.dumps(ct.compile(TOTAL, progress=True)))

    monkeypatch.setattr(_progress, "_DELAY", 1e9)
    program(10)
    assert stream.getvalue() == ""

    monkeypatch.setattr(_progress, "_DELAY", 0)
    program(10)
    if place == "file":
        assert stream.getvalue() == ""
    else:
        *_, last, blank, end = stream.getvalue().split("\r")
        assert last.startswith(f"[{'#' * 30}] 100%")
        assert (blank, end) == (" " * len(last), "")
