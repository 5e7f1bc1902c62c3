"""A JIT compiler for fused random kernels, with the same bits on every machine."""

from typing import TYPE_CHECKING

from catenc import _core, _table, jax
from catenc._control import branch, check, loop, while_loop
from catenc._core import Error
from catenc._estimate import Estimate
from catenc._generator import Generator, default_generator, seed
from catenc._gpu import GpuArray
from catenc._jit import jit
from catenc._program import Program
from catenc._samplers import add_samplers as _add_samplers
from catenc._script import script
from catenc._shards import Shard, Shards
from catenc._tensor import DType, Tensor
from catenc._text import compile, compile_file
from catenc._vmap import vmap

__version__ = _core.version

__all__ = [
    "DType",
    "Error",
    "Estimate",
    "Generator",
    "GpuArray",
    "Program",
    "Shard",
    "Shards",
    "Tensor",
    "branch",
    "check",
    "compile",
    "compile_file",
    "default_generator",
    "jax",
    "jit",
    "loop",
    "script",
    "seed",
    "vmap",
    "while_loop",
]

# Reprs and pickles name the public place, so that the private modules can change.
for _public in (
    DType,
    Estimate,
    Generator,
    GpuArray,
    Program,
    Shard,
    Shards,
    Tensor,
    compile,
    jit,
    script,
):
    _public.__module__ = __name__

_table.add_methods()
_add_samplers()

# The types and the built-ins are not in __all__: `import *` would hide Python's own sum and bool.
if TYPE_CHECKING:
    from catenc._builtins import *  # noqa: F403
else:
    globals().update(DType.__members__, **_table.namespace(""))

    def __getattr__(name: str) -> object:
        if name == "torch":  # on demand, since it imports PyTorch
            import importlib

            return importlib.import_module("catenc.torch")
        advice = "" if name.startswith("_") else _core.advice_for(name)
        raise AttributeError(f"module 'catenc' has no attribute '{name}'{advice}")


del TYPE_CHECKING
