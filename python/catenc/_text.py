"""Programs from text."""

import functools
import os
from typing import Any, Literal, Unpack, cast

from catenc import _arrays, _core
from catenc._arguments import Value, value_of
from catenc._generator import choose, file_name
from catenc._gradients import with_decimal_points
from catenc._program import Options, Program, differentiated, read_options

Syntax = Literal["language", "stablehlo", "caten"]


class _Text(Program):
    _read_options = staticmethod(read_options)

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
            self._read_options(options),
        )
        self._progress = options.get("progress")
        self.parameters = tuple(self._program.parameters)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if _core.is_tracing():
            raise _core.Error("a compiled text cannot be called inside a jit function")
        return _core.call_text(self, self.parameters, args, kwargs)

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any], in_shards: bool) -> _core.Call:
        return _core.bind_text(self, self.parameters, args, kwargs, in_shards)

    def _value_of(self, name: str, argument: Any) -> Value:
        """The extension module asks this for all but Python's numbers and plain NumPy arrays."""
        if isinstance(argument, list | tuple):
            if name in differentiated(self._recipe[3]):
                argument = with_decimal_points(argument)
            return _arrays.from_list(list(argument), keeps_digits=self._recipe[1] == "language")
        return value_of(argument)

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
    """Reads a program in catenc's language, or in another syntax. Errors call it `name`.

    A StableHLO module or a Caten kernel is also found unnamed, and inside a prompt or prose.
    """
    return _Text(text, syntax, name, options)


def compile_file(path: str | os.PathLike[str], **options: Unpack[Options]) -> Program:
    """Reads a file: .mlir is StableHLO, .blueprint a Caten kernel, and any other the language."""
    text, syntax = _core.read_file(file_name(path))
    return _Text(text, cast(Syntax, syntax.name), os.fspath(path), options)
