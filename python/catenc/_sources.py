"""Finds the text of a Python function, and the names that it takes from outside."""

import ast
import dis
import functools
import linecache
import os
import re
import unicodedata
import warnings
import weakref
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from catenc import _core


class Source(NamedTuple):
    file: bytes
    line: int
    text: bytes  # one `def` without its decorators, or one `lambda`, in its own columns
    global_names: tuple[str, ...]
    attribute_names: frozenset[str]


# The parser's limit, which comes before the slow look at a function's instructions.
_MOST_BYTES = 1_000_000

# By id, since equal code objects may come from different texts.
_KNOWN: dict[int, tuple[weakref.ref[CodeType], Source]] = {}


def source_of(function: FunctionType) -> Source:
    code = function.__code__
    if (known := _KNOWN.get(id(code))) is not None:
        return known[1]
    source = _find(function)
    if source is None:
        linecache.checkcache(code.co_filename)
        source = _find(function)
    if source is None:
        has_file = bool(linecache.getlines(code.co_filename, function.__globals__))
        raise _core.Error(
            f"{code.co_filename} has changed since '{code.co_name}' was defined; load it again"
            if has_file
            else f"Python did not keep the source of '{code.co_name}'; define it in a file or a "
            "notebook's cell without %%time, or give its text to catenc.compile"
        )
    _KNOWN[id(code)] = weakref.ref(code, functools.partial(_KNOWN.pop, id(code))), source
    return source


def _find(function: FunctionType) -> Source | None:
    code = function.__code__
    lines = linecache.getlines(code.co_filename, function.__globals__)
    for node in _definitions("".join(lines)).get((code.co_firstlineno, code.co_name), ()):
        text = _text_of(node, lines)
        if len(text) > _MOST_BYTES:
            raise _core.Error(
                f"'{code.co_name}' has {len(text)} bytes, and the limit is 1 MB; repeat work with "
                "a loop, and pass data as an array"
            )
        if _is_source_of(node, code, "".join(lines)):
            instructions = [each for inner in _nested(code) for each in dis.get_instructions(inner)]
            names = [each.argval for each in instructions if each.opname == "LOAD_GLOBAL"]
            return Source(
                os.fsencode(code.co_filename),
                node.lineno,
                _with_normal_names(text.decode()).encode(),
                tuple(name for name in dict.fromkeys(names) if name.isidentifier()),
                frozenset(each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)),
            )
    return None


def _with_normal_names(text: str) -> str:
    """As Python reads them: a keyboard's micro sign is the Greek letter mu, except in a string."""
    return re.sub(
        r"""("[^"\n]*"|'[^'\n]*')|\w+""",
        lambda match: match[1] or unicodedata.normalize("NFKC", match[0]),
        text,
    )


_Definition = ast.FunctionDef | ast.Lambda


@functools.lru_cache(maxsize=8)
def _definitions(text: str) -> dict[tuple[int, str], list[_Definition]]:
    """The functions of a file, by the first line and the name that their code has."""
    found: dict[tuple[int, str], list[_Definition]] = {}
    tree = _compiled(text, ast.PyCF_ONLY_AST)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found.setdefault((first, node.name), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
    return found


@functools.lru_cache(maxsize=8)
def _compiled(text: str, flags: int) -> Any:
    with warnings.catch_warnings(action="ignore"):  # Python gave them when it read the file
        try:
            return compile(text, "", "exec", flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
        except (SyntaxError, ValueError):
            return None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _gist(code: CodeType) -> list[str]:
    """Its names, constants and operators. The rest may depend on how the file was compiled."""
    return [
        repr(each.argval)
        for inner in _nested(code)
        for each in dis.get_instructions(inner)
        if not isinstance(each.argval, CodeType) and each.opcode not in dis.hasjrel and each.argrepr
    ]


def _is_source_of(node: _Definition, code: CodeType, text: str) -> bool:
    if isinstance(node, ast.Lambda):  # a line may have several
        body = node.body
        end = body.end_lineno or 0, body.end_col_offset or 0
        places = [
            (line, column)
            for line, _, column, last in code.co_positions()
            if line is not None and column is not None and column != last
        ]
        inner = [each for each in ast.walk(body) if isinstance(each, ast.Lambda)]
        if places and not (
            all((body.lineno, body.col_offset) <= place < end for place in places)
            and len(inner) == sum(each.co_name == "<lambda>" for each in _nested(code)) - 1
        ):
            return False
    if any("@pytest_ar" in each.co_names for each in _nested(code)):
        return True  # pytest has rewritten its assertions
    module = _compiled(text, 0)
    return module is not None and any(
        (each.co_firstlineno, each.co_name) == (code.co_firstlineno, code.co_name)
        and _gist(each) == _gist(code)
        for each in _nested(module)
    )


def _text_of(node: _Definition, lines: list[str]) -> bytes:
    own = [line.encode(errors="replace") for line in lines[node.lineno - 1 : node.end_lineno]]
    if isinstance(node, ast.FunctionDef):
        return b"".join(own)
    own[-1] = own[-1][: node.end_col_offset]
    own[0] = b"(".rjust(node.col_offset) + own[0][node.col_offset :]
    return b"".join(own) + b")"
