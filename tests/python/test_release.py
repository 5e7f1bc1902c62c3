"""Today's build gives what the release gave. CONTRIBUTING.md says what to do if it does not."""

import sys

import pytest
from release_guard import corrections
from release_guard.results import PROGRAMS, Row, read_rows
from release_guard.runner import run_here
from release_guard.transcripts import Build, Transcript, needs_torch, transcripts
from support import built, output_of


@pytest.mark.parametrize("row", read_rows(), ids=str)
def test_a_program_gives_the_released_bits(row: Row) -> None:
    case = row.case()
    today = run_here(case)
    if not corrections.is_correction(case, today):
        assert today.summary() == row.summary, f"{today.message}\n{corrections.advice(case, today)}"


def test_every_kept_program_has_been_recorded() -> None:
    assert {row.program for row in read_rows()} == {path.stem for path in PROGRAMS.iterdir()}


@pytest.mark.parametrize("each", [x for x in transcripts() if not needs_torch(x.program)], ids=str)
def test_users_code_and_files_work_as_they_did(each: Transcript) -> None:
    assert each.output(Build(built(""), built("tests"))) == each.expected.read_text()


# These need no build folder, so they run on an installed wheel too.
@pytest.mark.parametrize("each", [x for x in transcripts() if needs_torch(x.program)], ids=str)
def test_pytorch_users_code_and_files_work_as_they_did(
    each: Transcript, monkeypatch: pytest.MonkeyPatch
) -> None:
    pytest.importorskip("torch")
    monkeypatch.chdir(each.expected.parent)
    assert output_of(sys.executable, each.program) == each.expected.read_text()
