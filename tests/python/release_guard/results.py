"""The programs of tests/release/programs, and the table of what the release gave for them."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from release_guard import RECORDED
from release_guard.case import Case, arrays_in_comments

PROGRAMS = RECORDED / "programs"
TABLE = RECORDED / "results.jsonl"


class Row(NamedTuple):
    program: str
    numbers: dict[str, int | float]  # its arguments; an array is in a comment of its text
    generator: dict[str, int | str]
    summary: dict[str, str]

    def __str__(self) -> str:
        return f"{self.program}_{self.generator['cipher']}"

    def case(self) -> Case:
        text = (PROGRAMS / f"{self.program}.ctn").read_text()
        arguments = self.numbers | arrays_in_comments(text)
        return Case(str(self), text, arguments, **self.generator)  # type: ignore[arg-type]


def read_rows() -> list[Row]:
    return [Row(**json.loads(line)) for line in TABLE.read_text().splitlines()]


def write_rows(rows: Iterable[Row]) -> None:
    TABLE.write_text("".join(json.dumps(row._asdict()) + "\n" for row in rows))
