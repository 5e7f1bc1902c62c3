"""What `catenc.jax.jit` gives: it parts a call's arguments, and finds the computation for them."""

import functools
import inspect
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import jax
import numpy as np
from jax._src.config import trace_context  # every setting that a trace depends on, such as x64

from catenc._decorated import Decorated
from catenc._jax_computation import Computation
from catenc._program import Options

# JAX keeps a function's traces while the function lives, so `jit(f)(x)` in a loop compiles once.
_COMPUTATIONS: weakref.WeakKeyDictionary[Any, dict[Hashable, Computation]]
_COMPUTATIONS = weakref.WeakKeyDictionary()


class JaxFunction(Decorated):
    def __init__(
        self,
        function: Callable[..., Any],
        static_argnums: int | Sequence[int] | None,
        static_argnames: str | Iterable[str] | None,
        options: Options,
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._options = function, options
        self._numbers, self._names = _statics(function, static_argnums, static_argnames)
        self._jitted = jax.jit(function, static_argnums=self._numbers, static_argnames=self._names)
        self._known: dict[Hashable, tuple[Computation, Any]] = {}
        self.lower, self.trace = self._jitted.lower, self._jitted.trace
        self.eval_shape = self._jitted.eval_shape

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if jax.config.jax_disable_jit or jax.config.jax_debug_nans or jax.config.jax_debug_infs:
            return self._jitted(*args, **kwargs)  # these step through the function in Python
        dynamic, static = self._part(args, kwargs)
        leaves, structure = jax.tree_util.tree_flatten(dynamic)
        try:
            key = structure, static, trace_context(), *map(jax.typeof, leaves)
            known = self._known.get(key)
        except TypeError as error:
            unusable = error
        else:
            computation, result = known or self._trace(key, args, kwargs)
            if len(computation.jaxpr.in_avals) > len(leaves):
                return self._call_closure(args, kwargs)
            return result.unflatten(computation(leaves))
        self._jitted.trace(*args, **kwargs)  # raises JAX's own error, which names the argument
        raise unusable

    def clear_cache(self) -> None:
        """Forgets every trace, so that the next call reads the function's globals again."""
        self._known.clear()
        self._jitted.clear_cache()

    def _part(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
        """The arguments that are passed at run time, and a key for those that are compiled in."""
        if not self._numbers and not self._names:
            return (args, kwargs), None
        places = {k % len(args) for k in self._numbers if -len(args) <= k < len(args)}
        static: list[tuple[int | str, Any]] = [(k, args[k]) for k in places]
        static += [(name, kwargs[name]) for name in self._names if name in kwargs]
        dynamic = (
            [value for k, value in enumerate(args) if k not in places],
            {name: value for name, value in kwargs.items() if name not in self._names},
        )
        return dynamic, tuple([(place, type(value), value) for place, value in static])

    def _trace(
        self, key: Hashable, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Computation, Any]:
        traced = self._jitted.trace(*args, **kwargs)
        by_options = _COMPUTATIONS.setdefault(traced.jaxpr, {})
        options = frozenset(self._options.items())
        if options not in by_options:
            by_options[options] = Computation(traced.jaxpr, traced.fun_name, self._options)
        self._known[key] = found = by_options[options], traced.out_tree
        return found

    def _call_closure(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """For a function that closes over a transformation's tracers, which become arguments."""
        call = functools.partial(self._jitted, *args, **kwargs)
        closed, result = jax.make_jaxpr(call, return_shape=True)()
        opened = jax.make_jaxpr(functools.partial(jax.core.eval_jaxpr, closed.jaxpr))(closed.consts)
        computation = Computation(opened, getattr(self, "__name__", "function"), self._options)
        return jax.tree.structure(result).unflatten(computation(closed.consts))

    def _decorator(self) -> Callable[..., Any]:
        from catenc.jax import jit

        statics: Any = {"static_argnums": self._numbers, "static_argnames": self._names}
        return functools.partial(jit, **statics, **self._options)

    def __repr__(self) -> str:
        return f"<catenc.jax.jit of {self._function!r}>"


def _statics(
    function: Callable[..., Any],
    numbers: int | Sequence[int] | None,
    names: str | Iterable[str] | None,
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """As in JAX, if only the numbers or only the names are given, the signature gives the rest."""
    all_numbers = () if numbers is None else tuple(np.ravel(numbers).tolist())
    all_names = (names,) if isinstance(names, str) else tuple(names or ())
    if (numbers is None) == (names is None):
        return all_numbers, all_names
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # as for some built-in functions
        return all_numbers, all_names
    either = {k: p.name for k, p in enumerate(parameters) if p.kind is p.POSITIONAL_OR_KEYWORD}
    if names is None:
        return all_numbers, tuple(name for k, name in either.items() if k in all_numbers)
    return tuple(k for k, name in either.items() if name in all_names), all_names
