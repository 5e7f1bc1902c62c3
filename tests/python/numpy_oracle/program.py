"""A program as a tree of statements, which can be printed and made smaller."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

FUNCTIONS = {
    "bump": "def bump(v):\n    v += 1\n    return v\n",
    "doubled": "def doubled(v):\n    v = v * 2\n    v += 1\n    return v\n",
    "pick": "def pick(test, v, u):\n    if test:\n        return v\n    return u\n",
    "raised": "def raised(v, top):\n    for s in range(top):\n        v = v + 1\n    return v\n",
}


@dataclass(frozen=True)
class Statement:
    line: str
    body: tuple[Statement, ...] = ()
    otherwise: tuple[Statement, ...] = ()
    last: str = ""  # ends the body whatever is removed from it, so that a while loop ends


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Program:
    parameters: tuple[str, ...]  # NAME or NAME=DEFAULT
    arguments: tuple[tuple[str, str], ...]  # a name, and Python's text for its value
    body: Block
    results: tuple[str, ...]

    def text(self) -> str:
        lines = [
            f"def main({', '.join(self.parameters)}):",
            *_lines(self.body, "    "),
            f"    return ({', '.join(self.results)},)",
        ]
        main = "\n".join(lines) + "\n"
        return "".join(text for name, text in FUNCTIONS.items() if f"{name}(" in main) + main

    def __str__(self) -> str:
        return "".join(f"# {name} = {value}\n" for name, value in self.arguments) + self.text()

    def simpler(self) -> Iterator[Program]:
        """Programs with one thing less. Some are not valid."""
        if len(self.results) > 1:
            yield from (replace(self, results=(result,)) for result in self.results)
        yield from (replace(self, body=body) for body in _simpler(self.body))
        for k, parameter in enumerate(self.parameters):
            name = parameter.partition("=")[0]
            yield replace(
                self,
                parameters=self.parameters[:k] + self.parameters[k + 1 :],
                arguments=tuple(each for each in self.arguments if each[0] != name),
            )


def _lines(block: Block, indent: str) -> Iterator[str]:
    for statement in block:
        yield indent + statement.line
        if not statement.line.endswith(":"):
            continue
        yield from _lines(statement.body, indent + "    ")
        if statement.last or not statement.body:
            yield f"{indent}    {statement.last or 'pass'}"
        if statement.otherwise:
            yield indent + "else:"
            yield from _lines(statement.otherwise, indent + "    ")


def _simpler(block: Block) -> Iterator[Block]:
    for k in reversed(range(len(block))):
        before, statement, after = block[:k], block[k], block[k + 1 :]
        yield before + after
        for inner in filter(None, (statement.body, statement.otherwise)):
            yield before + inner + after
        for body in _simpler(statement.body):
            yield (*before, replace(statement, body=body), *after)
        for otherwise in _simpler(statement.otherwise):
            yield (*before, replace(statement, otherwise=otherwise), *after)
