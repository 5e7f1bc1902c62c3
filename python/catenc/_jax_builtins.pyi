# Generated from the table in front/builtins by scripts/generate/write_stubs.py.
# fmt: off
# ruff: noqa
from catenc._builtins import _Axes, _Flag, _Operand, _Type
from catenc._tensor import Tensor

def key(seed: _Operand, x64: _Flag = False) -> Tensor:
    """A key; with `x64`, as in JAX's 64-bit mode."""
def key_data(key: _Operand) -> Tensor:
    """Its two u32 words."""
def split(key: _Operand, num: _Operand = 2) -> Tensor:
    """New keys; `num` is a count or a shape."""
def fold_in(key: _Operand, data: _Operand) -> Tensor:
    """A new key for a 32-bit integer."""
def bits(key: _Operand, shape: _Operand = (), dtype: _Type | None = None) -> Tensor:
    """Unsigned integers."""
def uniform(key: _Operand, shape: _Operand = (), dtype: _Type | None = None, minval: _Operand = 0.0, maxval: _Operand = 1.0) -> Tensor:
    """Uniform."""
def normal(key: _Operand, shape: _Operand = (), dtype: _Type | None = None) -> Tensor:
    """Standard normal."""
def truncated_normal(key: _Operand, lower: _Operand, upper: _Operand, shape: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Standard normal within the bounds."""
def exponential(key: _Operand, shape: _Operand = (), dtype: _Type | None = None) -> Tensor:
    """Standard exponential."""
def gumbel(key: _Operand, shape: _Operand = (), dtype: _Type | None = None) -> Tensor:
    """Standard Gumbel."""
def randint(key: _Operand, shape: _Operand, minval: _Operand, maxval: _Operand, dtype: _Type | None = None) -> Tensor:
    """Integers in [minval, maxval)."""
def bernoulli(key: _Operand, p: _Operand = 0.5, shape: _Operand | None = None) -> Tensor:
    """True with probability p."""
def categorical(key: _Operand, logits: _Operand, axis: _Axes = -1, shape: _Operand | None = None) -> Tensor:
    """An index along the axis."""
def permutation(key: _Operand, x: _Operand, axis: _Axes = 0) -> Tensor:
    """A shuffle of a tensor, or of `arange(x)`."""
