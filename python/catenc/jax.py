"""The values of jax.random, for traced functions. These take a key, and not the generator."""

from typing import TYPE_CHECKING

from catenc import _table

if TYPE_CHECKING:
    from catenc._jax_builtins import *  # noqa: F403
else:
    globals().update(_table.namespace("jax"))
del TYPE_CHECKING
