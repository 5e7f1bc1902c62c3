"""What jitted functions and compiled texts have in common: options, and how a call is made."""

import abc
from collections.abc import Callable
from typing import Any, Literal, TypedDict

from catenc import _arrays, _core
from catenc._arguments import Value
from catenc._generator import Generator, choose, default_generator


class Options(TypedDict, total=False):
    backend: Literal["llvm", "c", "interp"]
    threads: int
    cpu: str
    fold: bool
    const_seed: bool
    float_shifts: Literal["exact", "intent"] | None


def read_options(options: Options) -> _core.Options:
    kinds = {"threads": int, "cpu": str, "fold": bool, "const_seed": bool}
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(
                f"unknown option '{name}'; there are {', '.join(Options.__annotations__)}"
            )
        if not isinstance(value, kinds.get(name, object)):
            raise TypeError(f"the option '{name}' takes {kinds[name].__name__}, not {value!r}")
    shifts = options.get("float_shifts")
    return _core.options(
        choose(_core.Backend, "back end", options.get("backend", "llvm")),
        options.get("threads", 0),
        options.get("cpu", ""),
        options.get("fold", True),
        options.get("const_seed", False),
        None if shifts is None else choose(_core.FloatShifts, "float_shifts", shifts),
    )


class Program(abc.ABC):
    """What `jit` and `compile` give. Code is made at the first call with each kind of arguments."""

    parameters: tuple[str, ...]
    """Their names, in the order of positional arguments."""

    @abc.abstractmethod
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Runs the program, and gives NumPy arrays: one, a tuple or a dict of them, or None.

        `generator=` is what it draws from. `out=` takes an array, or a tuple of arrays, to write
        the results to, and is then what the call gives.
        """

    def _take_call_options(self, kwargs: dict[str, Any]) -> tuple[Any, Any]:
        """Removes `generator` and `out`, unless they are the program's own parameters."""
        own = self.parameters
        return (
            None if "generator" in own else kwargs.pop("generator", None),
            None if "out" in own else kwargs.pop("out", None),
        )


def run(
    program: _core.Program,
    values: list[Value],
    keywords: tuple[str, ...],
    generator: Generator | None,
    out: Any,
    tracer: Callable[..., Any] | None = None,
) -> Any:
    if generator is None:
        generator = default_generator()
    elif not isinstance(generator, Generator):
        kind = type(generator)
        raise TypeError(f"expected a catenc.Generator, not {kind.__module__}.{kind.__name__}")
    if out is None:
        return program.call(generator._state, values, keywords, None, tracer)
    outs = [_arrays.view(each) for each in (out if isinstance(out, tuple) else (out,))]
    program.call(generator._state, values, keywords, outs, tracer)
    return out
