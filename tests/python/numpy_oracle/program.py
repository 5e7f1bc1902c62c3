"""A program as a tree of statements, which can be printed and made smaller."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass, replace

FUNCTIONS = {
    "bump": "def bump(v):\n    v += 1\n    return v\n",
    "doubled": "def doubled(v):\n    v = v * 2\n    v += 1\n    return v\n",
    "first_above": (
        "def first_above(items, least):\n    for k, item in enumerate(items):\n"
        "        if item > least:\n            return k\n    return -1\n"
    ),
    "tally": "def tally(d, counts, k):\n    d['hits'] += 1\n    counts[k % 3] += 1\n",
    "pick": "def pick(test, v, u):\n    if test:\n        return v\n    return u\n",
    "raised": "def raised(v, top):\n    for s in range(top):\n        v = v + 1\n    return v\n",
}

IMPORTS = {
    "np.": "import numpy as np\n",
    "math.": "import math\n",
    "special.": "from scipy import special\n",
    "stats.": "from scipy import stats\n",
    "vmap(": "from catenc import vmap\n",
}

# Stands for the program's last line, so that every `return` gives the same results.
RETURN = "return ..."


class Form(enum.Enum):
    """How catenc is given a program."""

    LANGUAGE = "a text with the language's own names"
    TEXT = "a text that imports NumPy"
    SCRIPT = "a function, through catenc.script"
    VMAP = "such a function, for each row of its arguments"


@dataclass(frozen=True)
class Statement:
    line: str
    body: tuple[Statement, ...] = ()
    otherwise: tuple[Statement, ...] = ()
    last: str = ""  # ends the body whatever is removed from it, so that a while loop ends
    first: str = ""  # likewise begins it, for a loop that may `continue`


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Program:
    parameters: tuple[str, ...]  # NAME or NAME=DEFAULT
    arguments: tuple[tuple[str, str], ...]  # a name, and Python's text for its value
    body: Block
    results: tuple[str, ...]
    form: Form = Form.LANGUAGE

    def text(self) -> str:
        parameters = ", ".join(self.parameters)
        lines = [f"def main({parameters}):", *_lines((*self.body, Statement(RETURN)), "    ")]
        if self.form is Form.VMAP:
            lines = [f"def path({parameters}):", *lines[1:], lines[0]]
            lines.append(f"    return vmap(path)({parameters})")
        main = "\n".join(lines).replace(RETURN, f"return ({', '.join(self.results)},)") + "\n"
        main = "".join(text for name, text in FUNCTIONS.items() if f"{name}(" in main) + main
        if self.form is Form.LANGUAGE:
            return main
        return "".join(text for use, text in IMPORTS.items() if use in f"np.{main}") + main

    def __str__(self) -> str:
        values = "".join(f"# {name} = {value}\n" for name, value in self.arguments)
        return f"# As {self.form.value}\n{values}{self.text()}"

    def simpler(self) -> Iterator[Program]:
        """Programs with one thing less. Some are not valid."""
        if len(self.results) > 1:
            yield from (replace(self, results=(result,)) for result in self.results)
        yield from (replace(self, body=body) for body in _simpler(self.body))
        for k, parameter in enumerate(self.parameters):
            name = parameter.partition("=")[0]
            if self.form is Form.VMAP and len(self.parameters) == 1:
                break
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
        if statement.first:
            yield f"{indent}    {statement.first}"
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
