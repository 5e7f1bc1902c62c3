"""A traced JAX function of flat arguments, and what JAX's transformations make of it.

To JAX a call is one primitive. Its rules trace the transformed function as another computation, so
that `jax.grad(f)` and `jax.vmap(f)` run in catenc if `f` does.
"""

import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import jax
import numpy as np
from jax.extend import core
from jax.interpreters import ad, batching, mlir

from catenc._jax_module import Module
from catenc._program import Options

with jax.core.eval_context():
    _UNTRANSFORMED = core.get_opaque_trace_state()


class Computation:
    def __init__(self, jaxpr: Any, name: str, options: Options) -> None:
        # As in JAX, a later write to a NumPy array that the function closed over is not seen.
        consts = [np.array(c) if isinstance(c, np.ndarray) else c for c in jaxpr.consts]
        self.jaxpr = core.ClosedJaxpr(jaxpr.jaxpr, consts)
        self.function = core.jaxpr_as_fun(self.jaxpr)
        self._name, self._options = name, options
        self._derived: dict[Hashable, tuple[Computation, Any]] = {}

    def __call__(self, arguments: Sequence[Any]) -> Any:
        if core.get_opaque_trace_state() == _UNTRANSFORMED:
            return self.module.run(arguments)
        # Whatever is compiling the caller compiles this too. Only JAX can order effects, or give
        # a meaning to the name of a mapped axis, which counts as one.
        if self.jaxpr.effects or isinstance(jax.lax.iota(np.int32, 1), jax.core.Tracer):
            return self.function(*arguments)
        return _CALL.bind(*arguments, computation=self)

    @functools.cached_property
    def module(self) -> Module:
        return Module(self.jaxpr, self._name, self._options)

    def call_derived(self, key: Hashable, function: Callable[..., Any], args: list[Any]) -> Any:
        """Calls a transformation of the function, which is traced once for each key."""
        types = tuple(map(jax.typeof, args))
        if (key, types) not in self._derived:
            jaxpr, shapes = jax.make_jaxpr(function, return_shape=True)(*types)
            computation = Computation(jaxpr, self._name, self._options)
            self._derived[key, types] = computation, jax.tree.structure(shapes)
        computation, structure = self._derived[key, types]
        return structure.unflatten(_CALL.bind(*args, computation=computation))

    def __repr__(self) -> str:
        return self._name


def _pick(items: Iterable[Any], marks: Iterable[bool]) -> list[Any]:
    return list(itertools.compress(items, marks))


def _place(picked: Iterable[Any], marks: Iterable[bool], others: Iterable[Any]) -> list[Any]:
    """`others`, with the picked items back in their marked places."""
    items = iter(picked)
    return [next(items) if mark else other for mark, other in zip(marks, others, strict=True)]


def _batch(
    arguments: list[Any], axes: list[int | None], *, computation: Computation
) -> tuple[Any, list[int | None]]:
    """As in JAX, a result that does not depend on the mapped arguments gets no axis."""

    def parted(*values: Any) -> tuple[dict[int, Any], dict[int, Any]]:
        results = dict(enumerate(computation.function(*values)))
        mapped = {k: y for k, y in results.items() if getattr(y, "batch_dim", None) is not None}
        return mapped, {k: y for k, y in results.items() if k not in mapped}

    function = jax.vmap(parted, tuple(axes), (0, None))
    mapped, others = computation.call_derived(("vmap", *axes), function, arguments)
    results = sorted((mapped | others).items())
    return [y for _, y in results], [0 if k in mapped else None for k, _ in results]


def _has_tangent(value: Any) -> bool:
    if not isinstance(value, ad.JVPTracer) or isinstance(value.tangent, ad.Zero):
        return False
    return bool(value.tangent.dtype != jax.dtypes.float0)


def _differentiate(
    primals: list[Any], tangents: list[Any], *, computation: Computation
) -> tuple[Any, list[Any]]:
    """The tangents come from a call of their own, which is linear in those that it is given.

    It computes the primal values again, so it fuses with them and nothing is stored in between.
    """
    varied = [not isinstance(tangent, ad.Zero) for tangent in tangents]

    def push_forward(*values: Any) -> Any:
        point, direction = values[: len(varied)], values[len(varied) :]

        def of_varied(*varying: Any) -> list[Any]:
            results = computation.function(*_place(varying, varied, point))
            return [y if _has_tangent(y) else None for y in results]

        return jax.jvp(of_varied, _pick(point, varied), list(direction))[1]

    arguments = [*primals, *_pick(tangents, varied)]
    results = _CALL.bind(*primals, computation=computation)
    moved = computation.call_derived(("jvp", *varied), push_forward, arguments)
    zeros = [ad.Zero(each.to_tangent_aval()) for each in computation.jaxpr.out_avals]
    return results, [zero if t is None else t for t, zero in zip(moved, zeros, strict=True)]


def _transpose(cotangents: list[Any], *arguments: Any, computation: Computation) -> list[Any]:
    linear = [ad.is_undefined_primal(argument) for argument in arguments]
    fixed = [not is_linear for is_linear in linear]
    given = [not isinstance(cotangent, ad.Zero) for cotangent in cotangents]
    nothing = [None] * len(arguments)
    if not any(given):
        return nothing

    def pull_back(*values: Any) -> Any:
        point = _place(values, fixed, nothing)

        def of_linear(*unknown: Any) -> list[Any]:
            return _pick(computation.function(*_place(unknown, linear, point)), given)

        types = _pick(computation.jaxpr.in_avals, linear)
        return jax.linear_transpose(of_linear, *types)(list(values[sum(fixed) :]))

    values = _pick(arguments, fixed) + _pick(cotangents, given)
    pulled = computation.call_derived(("transpose", *linear, *given), pull_back, values)
    return _place(pulled, linear, nothing)


def _inline(*arguments: Any, computation: Computation) -> Any:
    return computation.function(*arguments)


_CALL = core.Primitive("catenc_call")
_CALL.multiple_results = True
_CALL.def_impl(lambda *arguments, computation: computation.module.run(arguments))
_CALL.def_abstract_eval(lambda *types, computation: computation.jaxpr.out_avals)
mlir.register_lowering(_CALL, mlir.lower_fun(_inline, multiple_results=True))
batching.primitive_batchers[_CALL] = _batch
ad.primitive_jvps[_CALL] = _differentiate
ad.primitive_transposes[_CALL] = _transpose
