"""For JAX's users: `jit`, and the values of jax.random for catenc's own traced functions.

Only `jit` needs JAX. The samplers here take a key, and not the generator.
"""

import functools as _functools
import typing as _typing
from collections import abc as _abc

from catenc import _program, _table

if _typing.TYPE_CHECKING:
    from catenc._jax_builtins import *  # noqa: F403
else:
    globals().update(_table.namespace("jax"))
    __all__ = list(_table.namespace("jax"))  # without jit, which would hide catenc's or JAX's


def jit(
    fun: _abc.Callable[..., _typing.Any] | None = None,
    /,
    *,
    static_argnums: int | _abc.Sequence[int] | None = None,
    static_argnames: str | _abc.Iterable[str] | None = None,
    donate_argnums: int | _abc.Sequence[int] | None = None,
    donate_argnames: str | _abc.Iterable[str] | None = None,
    keep_unused: bool = False,
    inline: bool = False,
    **options: _typing.Unpack[_program.Options],
) -> _typing.Any:
    """Is used as `jax.jit` is, but catenc compiles and runs what JAX traces.

    Donation, `keep_unused` and `inline` are accepted and change nothing: no argument is consumed.
    `options` are those of `catenc.compile`, such as `threads=1`.
    """
    from catenc._jax_function import JaxFunction

    _program.read_options(options)
    if _program.differentiated(options):
        raise TypeError("catenc.jax.jit takes no grad=; use jax.grad, inside it or around it")
    decorate = _functools.partial(
        JaxFunction, static_argnums=static_argnums, static_argnames=static_argnames, options=options
    )
    return decorate if fun is None else decorate(fun)
