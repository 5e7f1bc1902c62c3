"""Programs from text."""

import functools
import os
from typing import Any, Literal, Unpack, cast

from catenc import _arrays, _core
from catenc._arguments import Value, value_of
from catenc._generator import choose, file_name
from catenc._program import Bound, Options, Program, read_options, run

Syntax = Literal["language", "stablehlo", "caten"]


class _Text(Program):
    def __init__(self, text: str | bytes, syntax: Syntax, name: str, options: Options) -> None:
        if not isinstance(text, str | bytes):
            raise TypeError(
                f"compile takes a program's text, not {type(text).__name__}; a file goes to "
                "compile_file, and a function to jit"
            )
        self._recipe = text, syntax, name, options
        self._program = _core.from_text(
            file_name(name),
            text.encode(errors="surrogatepass") if isinstance(text, str) else text,
            choose(_core.Syntax, "syntax", syntax),
            read_options(options),
        )
        self.parameters = tuple(self._program.parameters)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if _core.is_tracing():
            raise _core.Error("a compiled text cannot be called inside a jit function")
        generator, out = self._take_call_options(kwargs)
        return run(self._bind(args, kwargs), generator, out)

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Bound:
        self._check_binding(len(args), kwargs)
        values = [*args, *kwargs.values()]
        if not _arrays.NUMBERS.issuperset(map(type, values)):
            values = list(map(self._value_of, values))
        return self._program, values, tuple(kwargs), None

    def _value_of(self, argument: Any) -> Value:
        if isinstance(argument, list | tuple):
            return _arrays.from_list(list(argument), keeps_digits=self._recipe[1] == "language")
        return value_of(argument)

    def _check_binding(self, count: int, kwargs: dict[str, Any]) -> None:
        names = self.parameters
        if count > len(names):
            problem = f"takes at most {len(names)} arguments, but got {count}"
        elif not kwargs or (left := kwargs.keys() - names[count:]) == set():
            return
        elif (name := min(left)) in names:
            problem = f"got two values for '{name}'"
        else:
            problem = f"has no parameter '{name}'"
        raise TypeError(f"program({', '.join(names)}) {problem}")

    def __reduce__(self) -> tuple[Any, ...]:
        text, syntax, name, options = self._recipe
        return functools.partial(compile, syntax=syntax, name=name, **options), (text,)

    def __repr__(self) -> str:
        return f"<catenc.Program: {self._recipe[2]}({', '.join(self.parameters)})>"


def compile(
    text: str | bytes,
    *,
    syntax: Syntax = "language",
    name: str = "<text>",
    **options: Unpack[Options],
) -> Program:
    """Reads a program in catenc's language, or in another syntax. Errors call it `name`."""
    return _Text(text, syntax, name, options)


def compile_file(path: str | os.PathLike[str], **options: Unpack[Options]) -> Program:
    """Reads a file: .mlir is StableHLO, .blueprint a Caten kernel, and any other the language."""
    text, syntax = _core.read_file(file_name(path))
    return _Text(text, cast(Syntax, syntax.name), os.fspath(path), options)
