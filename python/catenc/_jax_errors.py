"""What catenc cannot run of a JAX function, reported at the line of Python that asked for it."""

import linecache
import os
import re
from collections.abc import Iterator
from typing import Any

import jax
from jax.extend import core, source_info_util

from catenc import _core

_CALLBACKS = {
    "debug_callback": "jax.debug.callback",
    "debug_print": "jax.debug.print",
    "io_callback": "jax.experimental.io_callback",
    "pure_callback": "jax.pure_callback",
}

_LIBRARIES = tuple(os.path.dirname(file) + os.sep for file in (jax.__file__, __file__))


def refuse_effects(jaxpr: Any, name: str) -> None:
    for variable in *jaxpr.constvars, *jaxpr.invars:
        if not isinstance(variable.aval, jax.core.ShapedArray):
            raise _core.Error(
                f"catenc.jax.jit cannot run {name}, which uses a {variable.aval} from outside; "
                "pass an array, and return its new value"
            )
    for equation in _equations(jaxpr):
        if callback := _CALLBACKS.get(equation.primitive.name):
            raise _core.Error(
                f"{source_info_util.summarize(equation.source_info)}: catenc.jax.jit cannot run "
                f"{name}, because {callback} calls back into Python; return the values and use "
                "them outside, or debug under jax.disable_jit()"
            )


def in_users_terms(error: _core.Error, module: str, name: str) -> _core.Error:
    """An error at a line of the module's text, moved to the line of Python that it came from."""
    if not error.line:
        return error
    lines = module.split("\n")
    reason = str(error).partition("\n")[0].partition(": error: ")[2]
    message = (
        f"catenc.jax.jit cannot run {name}: {reason}; compute that part outside the function, or "
        "use jax.jit"
    )
    places = (place for place in _places(lines, error.line) if not place[0].startswith(_LIBRARIES))
    file, line = next(places, (None, 0))
    if file is not None:
        message = f"{file}:{line}: {message}\n{linecache.getline(file, line)}".rstrip()
    moved = _core.Error(message)
    moved.line = line
    return moved


def _equations(jaxpr: Any) -> Iterator[Any]:
    pending, seen = [jaxpr], set()
    while pending:
        if (each := pending.pop()) not in seen:
            seen.add(each)
            yield from each.eqns
            pending.extend(core.subjaxprs(each))


def _places(lines: list[str], number: int) -> Iterator[tuple[str, int]]:
    """The stack of Python's lines behind a line of the module, from the innermost outwards."""
    aliases = dict(line.split(" = ", 1) for line in lines if line.startswith("#loc"))

    def resolve(location: str) -> Iterator[tuple[str, int]]:
        for file, line, alias in re.findall(r'"([^"]*)":(\d+)|(#loc\d*)', location):
            yield from resolve(aliases.get(alias, "")) if alias else [(file, int(line))]

    at: int | None = number - 1
    while at is not None:
        # An operation with regions has its location after them, at the same indentation.
        indent = len(lines[at]) - len(lines[at].lstrip())
        ends = (line for line in lines[at:] if line[indent : indent + 1].strip())
        located = (re.search(r"loc\(#loc\d*\)$", line[-40:]) for line in ends)
        yield from resolve(next((found[0] for found in located if found), ""))
        headers = (re.match(r"\s*func\.func \w+ (@.*?\()", line) for line in lines[at::-1])
        call = next((f"call {found[1]}" for found in headers if found), None)
        at = next((k for k, line in enumerate(lines) if call and call in line), None)
