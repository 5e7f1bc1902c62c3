"""What jitted functions and compiled texts have in common: options, and how a call is made."""

import abc
from collections.abc import Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict

from catenc import _core
from catenc._estimate import Estimate, new_estimator
from catenc._generator import choose
from catenc._progress import Progress, checked
from catenc._shards import Shards


class Options(TypedDict, total=False):
    backend: Literal["llvm", "c", "interp", "cuda"]
    threads: int
    cpu: str
    fold: bool
    const_seed: bool
    float_shifts: Literal["exact", "intent"] | None
    float: Literal["f32", "f64"] | None
    progress: Progress
    sobol: str | None
    grad: str | Sequence[str] | None


def read_options(options: Options) -> _core.Options:
    kinds = {"threads": int, "cpu": str, "fold": bool, "const_seed": bool}
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(
                f"unknown option '{name}'; there are {', '.join(Options.__annotations__)}"
            )
        if not isinstance(value, kinds.get(name, object)):
            raise TypeError(f"the option '{name}' takes {kinds[name].__name__}, not {value!r}")
    checked(options.get("progress"))
    shifts, real = options.get("float_shifts"), options.get("float")
    if real not in (None, "f32", "f64"):
        raise _core.Error(f"unknown float {real!r}; choose from f32, f64")
    sobol = options.get("sobol")
    if not isinstance(sobol, str | None):
        raise TypeError(f"the option 'sobol' takes a parameter's name, not {sobol!r}")
    return _core.options(
        choose(_core.Backend, "back end", options.get("backend", "llvm")),
        options.get("threads", 0),
        options.get("cpu", ""),
        options.get("fold", True),
        options.get("const_seed", False),
        None if shifts is None else choose(_core.FloatShifts, "float_shifts", shifts),
        real,
        sobol or "",
        differentiated(options),
    )


def differentiated(options: Options) -> list[str]:
    """The names in the option `grad`."""
    grad = options.get("grad")
    names = [] if grad is None else grad.split(",") if isinstance(grad, str) else grad
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise TypeError(f"the option 'grad' takes the names of parameters, not {grad!r}")
    return [name.strip() for name in names]


def keyword_advice(keyword: str) -> str:
    """How the error ends, for a call with a keyword that is no parameter."""
    if keyword not in Options.__annotations__:
        return ""
    return f"; {keyword}= is an option of jit, script or compile, and not of a call"


class Program(abc.ABC):
    """What `jit` and `compile` give. Code is made at the first call with each kind of arguments."""

    parameters: tuple[str, ...]
    """Their names, in the order of positional arguments."""

    _progress: Progress = None  # the option, which the extension module reads at each call

    @abc.abstractmethod
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Runs the program, and gives NumPy arrays: one, a tuple or a dict of them, or None.

        `generator=` is what it draws from. `out=` takes an array, or a tuple of arrays, to write
        the results to, and is then what the call gives. If an argument is on a GPU, so are the
        results, as `GpuArray`s. `progress=` is True for a bar, or a function of the share done.
        """

    def estimate(
        self,
        /,
        *args: Any,
        error: SupportsFloat | None = None,
        repeat: SupportsIndex | None = None,
        **kwargs: Any,
    ) -> Estimate:
        """Makes this call again and again, and gives each result's mean and its standard error.

        It makes 16 calls, or `repeat`. With `error`, it goes on from 16 until the first result's
        standard error is below that, or until `repeat`. It takes `generator=` and `progress=`.
        Ctrl-C raises a KeyboardInterrupt whose `estimate` is that of the finished calls, or None.
        """
        if _core.is_tracing():
            raise _core.Error("estimate cannot be used inside a jit function")
        generator, out, progress = _core.take_call_options(self.parameters, kwargs)
        if out is not None:
            raise TypeError("an estimate takes no out")
        estimator = new_estimator(error, repeat)
        try:
            self._run_estimator(estimator, args, kwargs, generator, progress)
        except KeyboardInterrupt as interrupt:
            so_far = self._estimate_of(estimator) if estimator.calls > 0 else None
            vars(interrupt)["estimate"] = so_far
            interrupt.add_note(f"this exception's `estimate` is {so_far}")
            raise
        return self._estimate_of(estimator)

    def shards(self, count: SupportsIndex, /, *args: Any, **kwargs: Any) -> Shards:
        """The call with these arguments, divided into `count` shares of its paths.

        The results must come from reductions over the paths; if not, an Error gives the reason.
        """
        generator, out, progress = _core.take_call_options(self.parameters, kwargs)
        if out is not None or progress is not None:
            raise TypeError("a call in shards takes no out and no progress")
        return Shards(self, count, args, kwargs, _core.generator_of(generator))

    def _finished(self, results: Any) -> Any:
        """What a call gives, from what the extension module does."""
        return results

    def _finished_errors(self, errors: Any, means: Any) -> Any:
        return self._finished(errors)

    def _estimate_of(self, estimator: _core.Estimator) -> Estimate:
        means, errors = estimator.means_and_errors()
        error = self._finished_errors(errors, means)  # before `_finished` can take them apart
        return Estimate(self._finished(means), error, estimator.calls)

    def _run_estimator(
        self,
        estimator: _core.Estimator,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        generator: Any,
        progress: Progress,
    ) -> None:
        self._bind(args, kwargs, in_shards=False).estimate(
            estimator,
            _core.generator_of(generator)._state,
            self._progress if progress is None else progress,
        )

    @abc.abstractmethod
    def _bind(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], in_shards: bool
    ) -> _core.Call: ...
