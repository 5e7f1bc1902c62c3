"""A traced JAX function as a StableHLO module that catenc runs, from JAX's values to JAX's."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from catenc import _core, _jax_errors
from catenc._program import Options, read_options
from catenc._text import _Text

# A larger constant is passed as an argument: in the module's text it would only slow compiling.
_MAX_CONSTANT_SIZE = 256

# Up to this size, JAX copies an array sooner than it takes over its memory.
_MAX_COPIED_BYTES = 65_536

_key_data = jax.jit(jax.random.key_data)  # three times as fast as without


class _Lowered(_Text):
    """Makes no remarks: they would be about a text that the user never sees."""

    @staticmethod
    def _read_options(options: Options) -> _core.Options:
        read = read_options(options)
        read.drop_remarks()
        return read


class Module:
    def __init__(self, closed: Any, name: str, options: Options) -> None:
        jaxpr = closed.jaxpr
        _jax_errors.refuse_effects(jaxpr, name)
        variables = [*jaxpr.constvars, *jaxpr.invars]
        read = {id(v) for equation in jaxpr.eqns for v in equation.invars}
        read.update(map(id, jaxpr.outvars))
        large = [v.aval.size > _MAX_CONSTANT_SIZE for v in jaxpr.constvars]
        self._is_read = [id(v) in read for v in jaxpr.invars]
        passed = list(itertools.compress(variables, large + self._is_read))

        def function(*values: Any) -> Any:
            known = dict(zip(jaxpr.constvars, closed.consts, strict=True))
            known.update(zip(passed, values, strict=True))
            consts, arguments = map(known.get, jaxpr.constvars), map(known.get, jaxpr.invars)
            return jax.core.eval_jaxpr(jaxpr, list(consts), *arguments)

        traced = jax.jit(function, keep_unused=True).trace(*[v.aval for v in passed])
        self._name = name
        self._text = traced.lower(lowering_platforms=("cpu",)).as_text(debug_info=True)
        try:
            self._program = _Lowered(self._text, "stablehlo", name, options)
        except _core.Error as error:
            raise _jax_errors.in_users_terms(error, self._text, name) from None

        readers = [_reader(v.aval) for v in passed]
        consts = itertools.compress(closed.consts, large)
        self._constants = [read(value) for value, read in zip(consts, readers, strict=False)]
        self._readers = readers[len(self._constants) :]
        self._results = _Results(tuple(closed.out_avals))

    def run(self, arguments: Sequence[Any]) -> list[Any]:
        used = itertools.compress(arguments, self._is_read)
        arrays = [read(value) for read, value in zip(self._readers, used, strict=True)]
        try:
            results = self._program(*self._constants, *arrays)
        except _core.Error as error:
            raise _jax_errors.in_users_terms(error, self._text, self._name) from None
        is_single = isinstance(results, np.ndarray)
        return self._results.to_jax([results] if is_single else results or [])


def _is_key(aval: Any) -> bool:
    return bool(jax.dtypes.issubdtype(aval.dtype, jax.dtypes.prng_key))


def _reader(aval: Any) -> Callable[[Any], Any]:
    """What gives an argument as a NumPy array: a view, unless its type or device must change."""
    if _is_key(aval):
        return lambda key: np.asarray(_key_data(key))
    if aval.dtype == jax.dtypes.float0:  # the tangent of an integer, which JAX lowers as a bool
        return lambda _: np.zeros(aval.shape, bool)
    return functools.partial(np.asarray, dtype=aval.dtype)


class _Results:
    """Makes JAX's arrays of a module's results."""

    def __init__(self, avals: tuple[Any, ...]) -> None:
        self._avals = avals
        self._is_small = [a.size * a.dtype.itemsize <= _MAX_COPIED_BYTES for a in avals]
        self._small = tuple(itertools.compress(avals, self._is_small))
        self._copy = _copier(self._small)

    def to_jax(self, arrays: Sequence[Any]) -> list[Any]:
        small = map(np.asarray, itertools.compress(arrays, self._is_small))
        copies = self._copy(*small) if self._small else []
        if len(copies) == len(arrays):
            return copies
        copied = iter(copies)
        return [
            next(copied) if is_small else _with_type(jax.device_put(np.asarray(array)), aval)
            for array, aval, is_small in zip(arrays, self._avals, self._is_small, strict=True)
        ]


@functools.lru_cache(maxsize=256)
def _copier(avals: tuple[Any, ...]) -> Callable[..., list[Any]]:
    def results(*arrays: Any) -> list[Any]:
        return list(map(_with_type, arrays, avals))

    return jax.jit(results)  # type: ignore[no-any-return]


def _with_type(array: Any, aval: Any) -> Any:
    """Restores what StableHLO's types leave out."""
    if _is_key(aval):
        return jax.random.wrap_key_data(array, dtype=aval.dtype)
    if aval.dtype == jax.dtypes.float0:
        return np.zeros(aval.shape, aval.dtype)
    if aval.weak_type:
        return jax.lax.convert_element_type_p.bind(
            array, new_dtype=aval.dtype, weak_type=True, sharding=None
        )
    return array
