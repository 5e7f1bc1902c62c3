"""What jitted functions and compiled texts have in common: options, and how a call is made."""

import abc
import sys
from collections.abc import Callable
from typing import Any, Literal, SupportsIndex, TypedDict

from catenc import _arrays, _core, _pytorch
from catenc._arguments import Value
from catenc._generator import Generator, choose, default_generator
from catenc._shards import Shards

# A call as the extension module takes it: the values, the keywords of the last, and the tracer.
Bound = tuple[_core.Program, list[Value], tuple[str, ...], Callable[..., Any] | None]


class Options(TypedDict, total=False):
    backend: Literal["llvm", "c", "interp", "cuda"]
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
        the results to, and is then what the call gives. If an argument is on a GPU, so are the
        results, as `GpuArray`s.
        """

    def shards(self, count: SupportsIndex, /, *args: Any, **kwargs: Any) -> Shards:
        """The call with these arguments, divided into `count` shares of its paths.

        The results must come from reductions over the paths; if not, an Error gives the reason.
        """
        generator, out = self._take_call_options(kwargs)
        if out is not None:
            raise TypeError("a call in shards takes no out")
        return Shards(self, count, args, kwargs, _generator_of(generator))

    @abc.abstractmethod
    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Bound: ...

    def _take_call_options(self, kwargs: dict[str, Any]) -> tuple[Any, Any]:
        """Removes `generator` and `out`, unless they are the program's own parameters."""
        own = self.parameters
        return (
            None if "generator" in own else kwargs.pop("generator", None),
            None if "out" in own else kwargs.pop("out", None),
        )


def _generator_of(given: object) -> Generator:
    if given is None:
        return default_generator()
    if not isinstance(given, Generator):
        kind = type(given)
        raise TypeError(f"expected a catenc.Generator, not {kind.__module__}.{kind.__name__}")
    return given


def run(bound: Bound, generator: Generator | None, out: Any) -> Any:
    program, values, keywords, tracer = bound
    generator = _generator_of(generator)
    outs = None
    if out is not None:
        outs = list(map(_arrays.view, out)) if isinstance(out, tuple) else [_arrays.view(out)]
    if "torch" in sys.modules and _pytorch.is_concerned(values + outs if outs else values):
        results = _pytorch.call(bound, generator, outs)
    else:
        results = program.call(generator._state, values, keywords, outs, tracer)
    return results if out is None else out
