"""Runs a program in Python, and in catenc. Each gives the results, and then the arrays that were
passed, as the call left them."""

import contextlib
import functools
import linecache
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import catenc as ct
from numpy_oracle.program import Form, Program

# The language's own names, for Python.
NUMPY = {
    **{name: getattr(np, name) for name in np.__all__},
    "i64": np.int64,
    "f64": np.float64,
    "argsort": functools.partial(np.argsort, kind="stable"),
}


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


def _arguments(program: Program) -> dict[str, Any]:
    return {name: eval(value, {**NUMPY, "np": np}) for name, value in program.arguments}


def _observed(results: Any, arguments: dict[str, Any]) -> list[Any]:
    return [*results, *(each for each in arguments.values() if isinstance(each, np.ndarray))]


def _defined(program: Program) -> dict[str, Any]:
    """The names of the program as a module, whose source can be found."""
    text, file = program.text(), "<random program>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    names = dict(NUMPY) if program.form is Form.LANGUAGE else {}
    exec(compile(text, file, "exec"), names)
    return names


def _row_by_row(function: Callable[..., Any]) -> Callable[..., Any]:
    def mapped(*arrays: Any) -> list[Any]:
        rows = [function(*(each.copy() for each in row)) for row in zip(*arrays, strict=True)]
        return [np.stack(results) for results in zip(*rows, strict=True)]

    return mapped


def in_python(program: Program) -> list[Any]:
    def as_array(value: Any) -> Any:
        return np.array(value) if isinstance(value, list) else value

    with quietly():
        names, arguments = _defined(program), _arguments(program)
        names["vmap"] = _row_by_row
        main = names["main"]
        main.__defaults__ = tuple(map(as_array, main.__defaults__ or ()))
        results = main(**{name: as_array(value) for name, value in arguments.items()})
    return _observed(results, arguments)


def in_catenc(program: Program, backend: Any) -> list[Any]:
    compiled: Callable[..., Any]
    if program.form is Form.LANGUAGE:
        compiled = ct.compile(program.text(), backend=backend, threads=1)
    elif program.form is Form.TEXT:
        compiled = ct.compile(program.text(), backend=backend, threads=1, float="f64")
    else:
        compiled = ct.script(_defined(program)["main"], backend=backend, threads=1, float="f64")
    arguments = _arguments(program)
    return _observed(compiled(**arguments), arguments)
