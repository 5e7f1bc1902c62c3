# Generated from the table in front/builtins by scripts/generate/write_stubs.py.
# fmt: off
# ruff: noqa
import builtins
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from numpy.typing import NDArray

from catenc._tensor import DType, Tensor

class _Array(Protocol):
    def __array__(self) -> Any: ...

_Operand: TypeAlias = Tensor | float | _Array | Sequence[_Operand]
_Axes: TypeAlias = int | Sequence[int]
_Flag: TypeAlias = builtins.bool
_Type: TypeAlias = Any  # a DType, its name, or a type of Python's, NumPy's, PyTorch's or JAX's
_Filled = TypeVar("_Filled")

bool: DType
u8: DType
u16: DType
u32: DType
u64: DType
i8: DType
i16: DType
i32: DType
i64: DType
f16: DType
bf16: DType
f32: DType
f64: DType
def array(x: _Operand, dtype: _Type | None = None) -> Tensor:
    """A new tensor from a nested list, a number or a tensor."""
def copy(x: _Operand) -> Tensor:
    """A new tensor that shares nothing with x."""
def zeros(shape: _Operand, dtype: _Type = ...) -> Tensor:
    """All 0."""
def ones(shape: _Operand, dtype: _Type = ...) -> Tensor:
    """All 1."""
def full(shape: _Operand, value: _Operand, dtype: _Type | None = None) -> Tensor:
    """All `value`: f32 for a float, i64 for an integer."""
def empty(shape: _Operand, dtype: _Type = ...) -> Tensor:
    """Zeros, which are not written if they are filled later."""
def zeros_like(x: _Operand, dtype: _Type | None = None) -> Tensor:
    """All 0, in the shape and type of x."""
def ones_like(x: _Operand, dtype: _Type | None = None) -> Tensor:
    """All 1, likewise."""
def full_like(x: _Operand, value: _Operand, dtype: _Type | None = None) -> Tensor:
    """All `value`, likewise."""
def empty_like(x: _Operand, dtype: _Type | None = None) -> Tensor:
    """Zeros, likewise."""
def arange(start: _Operand, stop: _Operand | None = None, step: _Operand = 1, dtype: _Type | None = None) -> Tensor:
    """From start up to but without stop; `arange(n)` starts at 0."""
def linspace(start: _Operand, stop: _Operand, num: _Operand = 50, endpoint: _Flag = True, dtype: _Type = ...) -> Tensor:
    """`num` evenly spaced values."""
def astype(x: _Operand, dtype: _Type) -> Tensor:
    """x converted; the same as `f32(x)` for the type f32."""
def bitcast(x: _Operand, dtype: _Type) -> Tensor:
    """The same bits in a type of the same width."""
pi: float
inf: float
nan: float
def where(condition: _Operand, a: _Operand, b: _Operand) -> Tensor:
    """a where the condition holds, and b elsewhere."""
def minimum(a: _Operand, b: _Operand) -> Tensor:
    """The lesser; NaN propagates, and -0 is below +0."""
def maximum(a: _Operand, b: _Operand) -> Tensor:
    """The greater, likewise."""
def clip(x: _Operand, lo: _Operand | None = None, hi: _Operand | None = None) -> Tensor:
    """x held within [lo, hi]."""
def abs(x: _Operand) -> Tensor:
    """The absolute value."""
def sign(x: _Operand) -> Tensor:
    """-1, 0 or 1."""
def floor(x: _Operand) -> Tensor:
    """Rounded down."""
def ceil(x: _Operand) -> Tensor:
    """Rounded up."""
def round(x: _Operand) -> Tensor:
    """Rounded to the nearest whole number, ties to even."""
def sqrt(x: _Operand) -> Tensor:
    """The square root."""
def rsqrt(x: _Operand) -> Tensor:
    """1 / sqrt(x)."""
def fma(a: _Operand, b: _Operand, c: _Operand) -> Tensor:
    """a * b + c, rounded once."""
def exp(x: _Operand) -> Tensor:
    """e to the power x."""
def expm1(x: _Operand) -> Tensor:
    """exp(x) - 1, accurate near 0."""
def log(x: _Operand) -> Tensor:
    """The natural logarithm."""
def log1p(x: _Operand) -> Tensor:
    """log(1 + x), accurate near 0."""
def sin(x: _Operand) -> Tensor:
    """The sine, of radians."""
def cos(x: _Operand) -> Tensor:
    """The cosine, of radians."""
def tanh(x: _Operand) -> Tensor:
    """The hyperbolic tangent."""
def erf(x: _Operand) -> Tensor:
    """The error function."""
def erfinv(x: _Operand) -> Tensor:
    """Its inverse."""
def isnan(x: _Operand) -> Tensor:
    """Whether x is NaN."""
def isfinite(x: _Operand) -> Tensor:
    """Whether x is neither infinite nor NaN."""
def rotl(x: _Operand, count: _Operand) -> Tensor:
    """An integer's bits rotated left."""
def shape(x: _Operand) -> tuple[Tensor, ...]:
    """The extents, as a tuple; also `x.shape`."""
def ndim(x: _Operand) -> int:
    """The number of axes; also `x.ndim`."""
def size(x: _Operand) -> Tensor:
    """The number of elements; also `x.size`."""
def dtype(x: _Operand) -> DType:
    """The element type; also `x.dtype`."""
def len(x: _Operand) -> Tensor:
    """The first extent of a tensor, or the length of a tuple."""
def reshape(x: _Operand, *shape: _Operand) -> Tensor:
    """The elements in another shape: a view where NumPy's is. One extent may be -1."""
def transpose(x: _Operand, *axes: _Axes | None) -> Tensor:
    """A view with the axes reversed, or in the order given."""
def permute(x: _Operand, *axes: _Axes) -> Tensor:
    """A view with the axes in the order given."""
def T(x: _Operand) -> Tensor:
    """A view with the axes reversed; also `x.T`."""
def broadcast_to(x: _Operand, shape: _Operand) -> Tensor:
    """A read-only view that repeats x."""
def flip(x: _Operand, axis: _Axes | None = None) -> Tensor:
    """A view that runs backwards along the axes."""
def roll(x: _Operand, shift: _Operand, axis: _Axes | None = None) -> Tensor:
    """The elements moved along an axis, wrapping round. Tuples of shifts and axes are paired."""
def concatenate(tensors: _Operand, axis: _Axes | None = 0) -> Tensor:
    """Joined along an axis that they have; with `axis=None`, flattened first."""
def stack(tensors: _Operand, axis: _Axes = 0) -> Tensor:
    """Joined along a new axis."""
def take(x: _Operand, indices: _Operand, axis: _Axes | None = None) -> Tensor:
    """The slices at the indices."""
def take_along_axis(x: _Operand, indices: _Operand, axis: _Axes | None = -1) -> Tensor:
    """In each row, the elements at that row's indices; with `axis=None`, x is flattened first."""
def sum(x: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The sum; 64-bit for integers and bools."""
def mean(x: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The mean."""
def var(x: _Operand, axis: _Axes | None = None, *, ddof: int = 0, keepdims: _Flag = False) -> Tensor:
    """The variance, with the divisor n - ddof."""
def std(x: _Operand, axis: _Axes | None = None, *, ddof: int = 0, keepdims: _Flag = False) -> Tensor:
    """Its square root."""
def prod(x: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The product."""
def min(x: _Operand, *, axis: _Axes | None = None, keepdims: _Flag = False) -> Tensor:
    """The least element."""
def max(x: _Operand, *, axis: _Axes | None = None, keepdims: _Flag = False) -> Tensor:
    """The greatest element."""
def argmin(x: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The index of the first least element, or of the first NaN."""
def argmax(x: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The index of the first greatest element, or of the first NaN."""
def any(x: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """Whether some element is not zero."""
def all(x: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """Whether no element is zero."""
def cumsum(x: _Operand, axis: _Axes | None = None) -> Tensor:
    """The running sum."""
def cumprod(x: _Operand, axis: _Axes | None = None) -> Tensor:
    """The running product."""
def cummin(x: _Operand, axis: _Axes | None = None) -> Tensor:
    """The least so far, as NumPy's `minimum.accumulate`."""
def cummax(x: _Operand, axis: _Axes | None = None) -> Tensor:
    """The greatest so far, likewise."""
def diff(x: _Operand, *, axis: _Axes = -1) -> Tensor:
    """Each element less the one before it."""
def matmul(a: _Operand, b: _Operand) -> Tensor:
    """The matrix product; also `a @ b`."""
def softmax(x: _Operand, axis: _Axes = -1) -> Tensor:
    """exp(x), scaled to sum to 1 along the axis."""
def sort(x: _Operand, axis: _Axes | None = -1) -> Tensor:
    """A sorted copy: stable, with NaN last. With `axis=None`, x is flattened first."""
def argsort(x: _Operand, axis: _Axes | None = -1) -> Tensor:
    """The indices that sort x, likewise."""
def quantile(x: _Operand, q: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The quantiles q, interpolated linearly. Between a number and an infinity lies that infinity."""
def searchsorted(a: _Operand, v: _Operand, *, right: _Flag = False) -> Tensor:
    """How many elements of the sorted vector a are below each of v; with `right`, or equal to it."""
def bincount(x: _Operand, weights: _Operand | None = None, minlength: _Operand | None = None) -> Tensor:
    """How often each integer occurs. `minlength` is required, and is the exact length."""
def histogram(x: _Operand, bins: _Operand = 10, range: _Operand | None = None) -> tuple[Tensor, ...]:
    """The counts and the edges of equal bins. Bins so narrow that two edges round to one number are an error."""
def threefry2x32(k0: _Operand, k1: _Operand, c0: _Operand, c1: _Operand) -> tuple[Tensor, ...]:
    """Threefry2x32-20 on u32 words; gives a tuple of 2."""
def philox4x32(k0: _Operand, k1: _Operand, c0: _Operand, c1: _Operand, c2: _Operand, c3: _Operand) -> tuple[Tensor, ...]:
    """Philox4x32-10 on u32 words; gives a tuple of 4."""
def rand(*size: _Operand, dtype: _Type = ...) -> Tensor:
    """Uniform in [0, 1)."""
def randn(*size: _Operand, dtype: _Type = ...) -> Tensor:
    """Standard normal."""
def bits(size: _Operand | None = None, dtype: _Type = ...) -> Tensor:
    """The stream's own bits."""
def uniform(lo: _Operand = 0, hi: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Uniform in [lo, hi)."""
def normal(mean: _Operand = 0, std: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Normal."""
def truncated_normal(lo: _Operand, hi: _Operand, size: _Operand | None = None, *, mean: _Operand = 0, std: _Operand = 1, dtype: _Type | None = None) -> Tensor:
    """Normal, given that it lies in [lo, hi]."""
def exponential(scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Exponential, with a mean of `scale`."""
def gumbel(size: _Operand | None = None, dtype: _Type = ...) -> Tensor:
    """Standard Gumbel."""
def gamma(shape: _Operand, scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Gamma, with a mean of shape * scale."""
def beta(a: _Operand, b: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Beta, with a mean of a / (a + b)."""
def randint(lo: _Operand, hi: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ...) -> Tensor:
    """Integers in [lo, hi); `randint(n)` starts at 0."""
def bernoulli(p: _Operand = 0.5, size: _Operand | None = None) -> Tensor:
    """True with probability p."""
def poisson(rate: _Operand = 1, size: _Operand | None = None) -> Tensor:
    """Poisson counts."""
def binomial(n: _Operand, p: _Operand, size: _Operand | None = None) -> Tensor:
    """The successes in n trials."""
def categorical(logits: _Operand, size: _Operand | None = None) -> Tensor:
    """An index along the last axis, by the softmax of the logits."""
def permutation(n: _Operand, size: _Operand | None = None) -> Tensor:
    """0 to n - 1 in a random order, along a new last axis."""
def dropout(x: _Operand, p: _Operand = 0.5) -> Tensor:
    """0 with probability p, and otherwise x / (1 - p)."""
def stochastic_round(x: _Operand, dtype: _Type) -> Tensor:
    """x rounded up or down at random, without bias."""
def rand_(x: _Operand) -> Tensor:
    """Fills x as `rand` would, and gives x."""
def uniform_(x: _Operand, lo: _Operand = 0, hi: _Operand = 1) -> Tensor:
    """Likewise for `uniform`."""
def normal_(x: _Operand, mean: _Operand = 0, std: _Operand = 1) -> Tensor:
    """Likewise for `normal`."""
def random_(x: _Operand, lo: _Operand, hi: _Operand | None = None) -> Tensor:
    """Likewise for `randint`; x may be a float tensor."""
def bernoulli_(x: _Operand, p: _Operand = 0.5) -> Tensor:
    """Likewise for `bernoulli`, as 0 and 1."""

class _TensorMethods:
    def array(self, dtype: _Type | None = None) -> Tensor:
        """A new tensor from a nested list, a number or a tensor."""
    def copy(self) -> Tensor:
        """A new tensor that shares nothing with x."""
    def zeros(self, dtype: _Type = ...) -> Tensor:
        """All 0."""
    def ones(self, dtype: _Type = ...) -> Tensor:
        """All 1."""
    def full(self, value: _Operand, dtype: _Type | None = None) -> Tensor:
        """All `value`: f32 for a float, i64 for an integer."""
    def empty(self, dtype: _Type = ...) -> Tensor:
        """Zeros, which are not written if they are filled later."""
    def zeros_like(self, dtype: _Type | None = None) -> Tensor:
        """All 0, in the shape and type of x."""
    def ones_like(self, dtype: _Type | None = None) -> Tensor:
        """All 1, likewise."""
    def full_like(self, value: _Operand, dtype: _Type | None = None) -> Tensor:
        """All `value`, likewise."""
    def empty_like(self, dtype: _Type | None = None) -> Tensor:
        """Zeros, likewise."""
    def arange(self, stop: _Operand | None = None, step: _Operand = 1, dtype: _Type | None = None) -> Tensor:
        """From start up to but without stop; `arange(n)` starts at 0."""
    def linspace(self, stop: _Operand, num: _Operand = 50, endpoint: _Flag = True, dtype: _Type = ...) -> Tensor:
        """`num` evenly spaced values."""
    def astype(self, dtype: _Type) -> Tensor:
        """x converted; the same as `f32(x)` for the type f32."""
    def bitcast(self, dtype: _Type) -> Tensor:
        """The same bits in a type of the same width."""
    def where(self, a: _Operand, b: _Operand) -> Tensor:
        """a where the condition holds, and b elsewhere."""
    def minimum(self, b: _Operand) -> Tensor:
        """The lesser; NaN propagates, and -0 is below +0."""
    def maximum(self, b: _Operand) -> Tensor:
        """The greater, likewise."""
    def clip(self, lo: _Operand | None = None, hi: _Operand | None = None) -> Tensor:
        """x held within [lo, hi]."""
    def abs(self) -> Tensor:
        """The absolute value."""
    def sign(self) -> Tensor:
        """-1, 0 or 1."""
    def floor(self) -> Tensor:
        """Rounded down."""
    def ceil(self) -> Tensor:
        """Rounded up."""
    def round(self) -> Tensor:
        """Rounded to the nearest whole number, ties to even."""
    def sqrt(self) -> Tensor:
        """The square root."""
    def rsqrt(self) -> Tensor:
        """1 / sqrt(x)."""
    def fma(self, b: _Operand, c: _Operand) -> Tensor:
        """a * b + c, rounded once."""
    def exp(self) -> Tensor:
        """e to the power x."""
    def expm1(self) -> Tensor:
        """exp(x) - 1, accurate near 0."""
    def log(self) -> Tensor:
        """The natural logarithm."""
    def log1p(self) -> Tensor:
        """log(1 + x), accurate near 0."""
    def sin(self) -> Tensor:
        """The sine, of radians."""
    def cos(self) -> Tensor:
        """The cosine, of radians."""
    def tanh(self) -> Tensor:
        """The hyperbolic tangent."""
    def erf(self) -> Tensor:
        """The error function."""
    def erfinv(self) -> Tensor:
        """Its inverse."""
    def isnan(self) -> Tensor:
        """Whether x is NaN."""
    def isfinite(self) -> Tensor:
        """Whether x is neither infinite nor NaN."""
    def rotl(self, count: _Operand) -> Tensor:
        """An integer's bits rotated left."""
    @property
    def shape(self) -> tuple[Tensor, ...]:
        """The extents, as a tuple; also `x.shape`."""
    @property
    def ndim(self) -> int:
        """The number of axes; also `x.ndim`."""
    @property
    def size(self) -> Tensor:
        """The number of elements; also `x.size`."""
    @property
    def dtype(self) -> DType:
        """The element type; also `x.dtype`."""
    def len(self) -> Tensor:
        """The first extent of a tensor, or the length of a tuple."""
    def reshape(self, *shape: _Operand) -> Tensor:
        """The elements in another shape: a view where NumPy's is. One extent may be -1."""
    def transpose(self, *axes: _Axes | None) -> Tensor:
        """A view with the axes reversed, or in the order given."""
    def permute(self, *axes: _Axes) -> Tensor:
        """A view with the axes in the order given."""
    @property
    def T(self) -> Tensor:
        """A view with the axes reversed; also `x.T`."""
    def broadcast_to(self, shape: _Operand) -> Tensor:
        """A read-only view that repeats x."""
    def flip(self, axis: _Axes | None = None) -> Tensor:
        """A view that runs backwards along the axes."""
    def roll(self, shift: _Operand, axis: _Axes | None = None) -> Tensor:
        """The elements moved along an axis, wrapping round. Tuples of shifts and axes are paired."""
    def concatenate(self, axis: _Axes | None = 0) -> Tensor:
        """Joined along an axis that they have; with `axis=None`, flattened first."""
    def stack(self, axis: _Axes = 0) -> Tensor:
        """Joined along a new axis."""
    def take(self, indices: _Operand, axis: _Axes | None = None) -> Tensor:
        """The slices at the indices."""
    def take_along_axis(self, indices: _Operand, axis: _Axes | None = -1) -> Tensor:
        """In each row, the elements at that row's indices; with `axis=None`, x is flattened first."""
    def sum(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The sum; 64-bit for integers and bools."""
    def mean(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The mean."""
    def var(self, axis: _Axes | None = None, *, ddof: int = 0, keepdims: _Flag = False) -> Tensor:
        """The variance, with the divisor n - ddof."""
    def std(self, axis: _Axes | None = None, *, ddof: int = 0, keepdims: _Flag = False) -> Tensor:
        """Its square root."""
    def prod(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The product."""
    def min(self, *, axis: _Axes | None = None, keepdims: _Flag = False) -> Tensor:
        """The least element."""
    def max(self, *, axis: _Axes | None = None, keepdims: _Flag = False) -> Tensor:
        """The greatest element."""
    def argmin(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The index of the first least element, or of the first NaN."""
    def argmax(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The index of the first greatest element, or of the first NaN."""
    def any(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """Whether some element is not zero."""
    def all(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """Whether no element is zero."""
    def cumsum(self, axis: _Axes | None = None) -> Tensor:
        """The running sum."""
    def cumprod(self, axis: _Axes | None = None) -> Tensor:
        """The running product."""
    def cummin(self, axis: _Axes | None = None) -> Tensor:
        """The least so far, as NumPy's `minimum.accumulate`."""
    def cummax(self, axis: _Axes | None = None) -> Tensor:
        """The greatest so far, likewise."""
    def diff(self, *, axis: _Axes = -1) -> Tensor:
        """Each element less the one before it."""
    def matmul(self, b: _Operand) -> Tensor:
        """The matrix product; also `a @ b`."""
    def softmax(self, axis: _Axes = -1) -> Tensor:
        """exp(x), scaled to sum to 1 along the axis."""
    def sort(self, axis: _Axes | None = -1) -> Tensor:
        """A sorted copy: stable, with NaN last. With `axis=None`, x is flattened first."""
    def argsort(self, axis: _Axes | None = -1) -> Tensor:
        """The indices that sort x, likewise."""
    def quantile(self, q: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The quantiles q, interpolated linearly. Between a number and an infinity lies that infinity."""
    def searchsorted(self, v: _Operand, *, right: _Flag = False) -> Tensor:
        """How many elements of the sorted vector a are below each of v; with `right`, or equal to it."""
    def bincount(self, weights: _Operand | None = None, minlength: _Operand | None = None) -> Tensor:
        """How often each integer occurs. `minlength` is required, and is the exact length."""
    def histogram(self, bins: _Operand = 10, range: _Operand | None = None) -> tuple[Tensor, ...]:
        """The counts and the edges of equal bins. Bins so narrow that two edges round to one number are an error."""
    def threefry2x32(self, k1: _Operand, c0: _Operand, c1: _Operand) -> tuple[Tensor, ...]:
        """Threefry2x32-20 on u32 words; gives a tuple of 2."""
    def philox4x32(self, k1: _Operand, c0: _Operand, c1: _Operand, c2: _Operand, c3: _Operand) -> tuple[Tensor, ...]:
        """Philox4x32-10 on u32 words; gives a tuple of 4."""
    def rand(self, *size: _Operand, dtype: _Type = ...) -> Tensor:
        """Uniform in [0, 1)."""
    def randn(self, *size: _Operand, dtype: _Type = ...) -> Tensor:
        """Standard normal."""
    def bits(self, dtype: _Type = ...) -> Tensor:
        """The stream's own bits."""
    def uniform(self, hi: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Uniform in [lo, hi)."""
    def normal(self, std: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Normal."""
    def truncated_normal(self, hi: _Operand, size: _Operand | None = None, *, mean: _Operand = 0, std: _Operand = 1, dtype: _Type | None = None) -> Tensor:
        """Normal, given that it lies in [lo, hi]."""
    def exponential(self, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Exponential, with a mean of `scale`."""
    def gumbel(self, dtype: _Type = ...) -> Tensor:
        """Standard Gumbel."""
    def gamma(self, scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Gamma, with a mean of shape * scale."""
    def beta(self, b: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Beta, with a mean of a / (a + b)."""
    def randint(self, hi: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ...) -> Tensor:
        """Integers in [lo, hi); `randint(n)` starts at 0."""
    def bernoulli(self, size: _Operand | None = None) -> Tensor:
        """True with probability p."""
    def poisson(self, size: _Operand | None = None) -> Tensor:
        """Poisson counts."""
    def binomial(self, p: _Operand, size: _Operand | None = None) -> Tensor:
        """The successes in n trials."""
    def categorical(self, size: _Operand | None = None) -> Tensor:
        """An index along the last axis, by the softmax of the logits."""
    def permutation(self, size: _Operand | None = None) -> Tensor:
        """0 to n - 1 in a random order, along a new last axis."""
    def dropout(self, p: _Operand = 0.5) -> Tensor:
        """0 with probability p, and otherwise x / (1 - p)."""
    def stochastic_round(self, dtype: _Type) -> Tensor:
        """x rounded up or down at random, without bias."""
    def rand_(self) -> Tensor:
        """Fills x as `rand` would, and gives x."""
    def uniform_(self, lo: _Operand = 0, hi: _Operand = 1) -> Tensor:
        """Likewise for `uniform`."""
    def normal_(self, mean: _Operand = 0, std: _Operand = 1) -> Tensor:
        """Likewise for `normal`."""
    def random_(self, lo: _Operand, hi: _Operand | None = None) -> Tensor:
        """Likewise for `randint`; x may be a float tensor."""
    def bernoulli_(self, p: _Operand = 0.5) -> Tensor:
        """Likewise for `bernoulli`, as 0 and 1."""

class _Fills:
    def rand_(self, x: _Filled) -> _Filled:
        """Fills x as `rand` would, and gives x."""
    def uniform_(self, x: _Filled, lo: _Operand = 0, hi: _Operand = 1) -> _Filled:
        """Likewise for `uniform`."""
    def normal_(self, x: _Filled, mean: _Operand = 0, std: _Operand = 1) -> _Filled:
        """Likewise for `normal`."""
    def random_(self, x: _Filled, lo: _Operand, hi: _Operand | None = None) -> _Filled:
        """Likewise for `randint`; x may be a float tensor."""
    def bernoulli_(self, x: _Filled, p: _Operand = 0.5) -> _Filled:
        """Likewise for `bernoulli`, as 0 and 1."""

class _Samplers(_Fills):
    def rand(self, *size: _Operand, dtype: _Type = ...) -> NDArray[Any]:
        """Uniform in [0, 1)."""
    def randn(self, *size: _Operand, dtype: _Type = ...) -> NDArray[Any]:
        """Standard normal."""
    def bits(self, size: _Operand | None = None, dtype: _Type = ...) -> NDArray[Any]:
        """The stream's own bits."""
    def uniform(self, lo: _Operand = 0, hi: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Uniform in [lo, hi)."""
    def normal(self, mean: _Operand = 0, std: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Normal."""
    def truncated_normal(self, lo: _Operand, hi: _Operand, size: _Operand | None = None, *, mean: _Operand = 0, std: _Operand = 1, dtype: _Type | None = None) -> NDArray[Any]:
        """Normal, given that it lies in [lo, hi]."""
    def exponential(self, scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Exponential, with a mean of `scale`."""
    def gumbel(self, size: _Operand | None = None, dtype: _Type = ...) -> NDArray[Any]:
        """Standard Gumbel."""
    def gamma(self, shape: _Operand, scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Gamma, with a mean of shape * scale."""
    def beta(self, a: _Operand, b: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Beta, with a mean of a / (a + b)."""
    def randint(self, lo: _Operand, hi: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ...) -> NDArray[Any]:
        """Integers in [lo, hi); `randint(n)` starts at 0."""
    def bernoulli(self, p: _Operand = 0.5, size: _Operand | None = None) -> NDArray[Any]:
        """True with probability p."""
    def poisson(self, rate: _Operand = 1, size: _Operand | None = None) -> NDArray[Any]:
        """Poisson counts."""
    def binomial(self, n: _Operand, p: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """The successes in n trials."""
    def categorical(self, logits: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """An index along the last axis, by the softmax of the logits."""
    def permutation(self, n: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """0 to n - 1 in a random order, along a new last axis."""
    def dropout(self, x: _Operand, p: _Operand = 0.5) -> NDArray[Any]:
        """0 with probability p, and otherwise x / (1 - p)."""
    def stochastic_round(self, x: _Operand, dtype: _Type) -> NDArray[Any]:
        """x rounded up or down at random, without bias."""
