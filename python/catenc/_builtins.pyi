# Generated from the table in front/builtins by scripts/generate/write_stubs.py.
# fmt: off
# ruff: noqa
import builtins
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypeVar, overload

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
def zeros(shape: _Operand, dtype: _Type | None = None) -> Tensor:
    """All 0."""
def ones(shape: _Operand, dtype: _Type | None = None) -> Tensor:
    """All 1."""
def full(shape: _Operand, value: _Operand, dtype: _Type | None = None) -> Tensor:
    """All `value`: the default float for a float, and i64 for an integer."""
def empty(shape: _Operand, dtype: _Type | None = None) -> Tensor:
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
def linspace(start: _Operand, stop: _Operand, num: _Operand = 50, endpoint: _Flag = True, dtype: _Type | None = None) -> Tensor:
    """`num` evenly spaced values."""
def astype(x: _Operand, dtype: _Type) -> Tensor:
    """x converted; the same as `f32(x)` for the type f32."""
def bitcast(x: _Operand, dtype: _Type) -> Tensor:
    """The same bits in a type of the same width."""
pi: float
inf: float
nan: float
e: float
newaxis: None
float32: DType
float64: DType
int32: DType
int64: DType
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
def square(x: _Operand) -> Tensor:
    """x * x."""
def power(x1: _Operand, x2: _Operand) -> Tensor:
    """The same as `x1 ** x2`."""
def mod(x1: _Operand, x2: _Operand) -> Tensor:
    """The same as `x1 % x2`: the remainder, with the sign of x2."""
def exp2(x: _Operand) -> Tensor:
    """2 to the power x."""
def log2(x: _Operand) -> Tensor:
    """The logarithm to base 2."""
def log10(x: _Operand) -> Tensor:
    """The logarithm to base 10."""
def logaddexp(x1: _Operand, x2: _Operand) -> Tensor:
    """log(exp(x1) + exp(x2)), with no overflow on the way."""
def hypot(x1: _Operand, x2: _Operand) -> Tensor:
    """sqrt(x1 * x1 + x2 * x2), with no overflow or underflow on the way."""
def tan(x: _Operand) -> Tensor:
    """The tangent, of radians."""
def arcsin(x: _Operand) -> Tensor:
    """The inverse sine, in [-pi/2, pi/2]."""
def arccos(x: _Operand) -> Tensor:
    """The inverse cosine, in [0, pi]."""
def arctan(x: _Operand) -> Tensor:
    """The inverse tangent, in [-pi/2, pi/2]."""
def arctan2(x1: _Operand, x2: _Operand) -> Tensor:
    """The angle of the point (x2, x1), in [-pi, pi]."""
def sinh(x: _Operand) -> Tensor:
    """The hyperbolic sine."""
def cosh(x: _Operand) -> Tensor:
    """The hyperbolic cosine."""
def erfc(x: _Operand) -> Tensor:
    """1 - erf(x), accurate for large x."""
def ndtr(x: _Operand) -> Tensor:
    """The chance that a standard normal variable is below x."""
def log_ndtr(x: _Operand) -> Tensor:
    """log(ndtr(x)), accurate in both tails."""
def ndtri(p: _Operand) -> Tensor:
    """The standard normal quantile: the inverse of ndtr."""
def gammaln(x: _Operand) -> Tensor:
    """The logarithm of the gamma function's absolute value."""
def expit(x: _Operand) -> Tensor:
    """The logistic function, 1 / (1 + exp(-x))."""
def isinf(x: _Operand) -> Tensor:
    """Whether x is infinite."""
def isclose(a: _Operand, b: _Operand, rtol: _Operand = 1e-05, atol: _Operand = 1e-08, equal_nan: _Flag = False) -> Tensor:
    """Whether a is within `atol + rtol * abs(b)` of b."""
def nan_to_num(x: _Operand, copy: _Flag = True, nan: _Operand = 0.0, posinf: _Operand | None = None, neginf: _Operand | None = None) -> Tensor:
    """x with these in place of NaN and the infinities, which by default become the greatest finite floats. With `copy=False`, x is written in place."""
def logical_and(x1: _Operand, x2: _Operand) -> Tensor:
    """Whether neither is zero."""
def logical_or(x1: _Operand, x2: _Operand) -> Tensor:
    """Whether either is not zero."""
def logical_not(x: _Operand) -> Tensor:
    """Whether x is zero."""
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
def asarray(a: _Operand, dtype: _Type | None = None) -> Tensor:
    """The tensor itself if it has that type, and otherwise as `array`."""
def ravel(a: _Operand, order: str = 'C') -> Tensor:
    """The elements as a vector, by rows or with 'F' by columns: a view if they lie in that order."""
def squeeze(a: _Operand, axis: _Axes | None = None) -> Tensor:
    """A view without axes of one element. Name an axis whose size comes from a parameter."""
def expand_dims(a: _Operand, axis: _Axes) -> Tensor:
    """A view with new axes of one element."""
def swapaxes(a: _Operand, axis1: _Operand, axis2: _Operand) -> Tensor:
    """A view with two axes exchanged."""
def tile(A: _Operand, reps: _Operand) -> Tensor:
    """The whole tensor, that many times along each axis."""
def repeat(a: _Operand, repeats: _Operand, axis: _Axes | None = None) -> Tensor:
    """Each element that many times. A list gives each its own count."""
def meshgrid(*xi: _Operand, copy: _Flag = True, sparse: _Flag = False, indexing: str = 'xy') -> tuple[Tensor, ...]:
    """The coordinates of a grid, as a tuple. With 'xy', the first vector runs along the second axis; with 'ij', along the first."""
def vstack(tup: _Operand) -> Tensor:
    """Joined along the first axis, with vectors as rows."""
def hstack(tup: _Operand) -> Tensor:
    """Joined along the second axis, or vectors end to end."""
def column_stack(tup: _Operand) -> Tensor:
    """Joined along the second axis, with vectors as columns."""
def eye(N: _Operand, M: _Operand | None = None, k: _Operand = 0, dtype: _Type | None = None) -> Tensor:
    """1 on the diagonal k places above the main one, and 0 elsewhere."""
def diag(v: _Operand, k: _Operand = 0) -> Tensor:
    """The matrix with a vector on diagonal k, or a read-only view of that diagonal of a matrix."""
def tril(m: _Operand, k: _Operand = 0) -> Tensor:
    """A copy with 0 above diagonal k."""
def triu(m: _Operand, k: _Operand = 0) -> Tensor:
    """A copy with 0 below diagonal k."""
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
def diff(x: _Operand, *, axis: _Axes = -1, prepend: _Operand | None = None, append: _Operand | None = None) -> Tensor:
    """Each element less the one before it, once those ends are joined on."""
def logsumexp(a: _Operand, axis: _Axes | None = None, b: _Operand | None = None, keepdims: _Flag = False) -> Tensor:
    """log(sum(b * exp(a))), with no overflow on the way."""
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
def histogram(x: _Operand, bins: _Operand = 10, range: _Operand | None = None, density: _Flag = False, weights: _Operand | None = None) -> tuple[Tensor, ...]:
    """The counts, or the sums of the weights, and the edges. `bins` is a number of equal bins, or a vector of edges; `density` scales them to an area of 1. Equal bins so narrow that two edges round to one number are an error."""
def median(a: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The quantile at 0.5."""
def percentile(a: _Operand, q: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The quantiles at q / 100."""
def average(a: _Operand, axis: _Axes | None = None, weights: _Operand | None = None, returned: _Flag = False, *, keepdims: _Flag = False) -> Any:
    """The weighted mean; with `returned`, the sum of the weights too."""
def ptp(a: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """The greatest element less the least."""
def count_nonzero(a: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
    """How many elements are not zero."""
def cov(m: _Operand, y: _Operand | None = None, rowvar: _Flag = True, bias: _Flag = False, ddof: int | None = None, fweights: _Operand | None = None, aweights: _Operand | None = None) -> Tensor:
    """The covariances of the rows, or without `rowvar` of the columns. The divisor is n - 1, or n with `bias`."""
def corrcoef(x: _Operand, y: _Operand | None = None, rowvar: _Flag = True) -> Tensor:
    """Their correlations."""
def digitize(x: _Operand, bins: _Operand, right: _Flag = False) -> Tensor:
    """The i for which bins[i - 1] <= x < bins[i]; with `right`, a bin holds its other edge. The edges rise or fall."""
def interp(x: _Operand, xp: _Operand, fp: _Operand, left: _Operand | None = None, right: _Operand | None = None, period: _Operand | None = None) -> Tensor:
    """The broken line through the points (xp, fp), at x. It is an error if xp falls."""
def dot(a: _Operand, b: _Operand) -> Tensor:
    """The sums of products along the last axis of a and the last but one of b. Two vectors are added up as by `sum`."""
def outer(a: _Operand, b: _Operand) -> Tensor:
    """Each element of a times each of b, as a matrix."""
def cross(a: _Operand, b: _Operand, axisa: _Operand = -1, axisb: _Operand = -1, axisc: _Operand = -1, axis: _Axes | None = None) -> Tensor:
    """The cross product of vectors of three elements."""
def norm(x: _Operand, ord: _Operand | None = None, axis: _Axes | None = None, keepdims: _Flag = False) -> Tensor:
    """The root of the sum of squares, or another norm of vectors or matrices."""
def cholesky(a: _Operand, *, upper: _Flag = False) -> Tensor:
    """The lower triangle L with L @ L.T == a. It is an error unless a is positive definite."""
def solve(a: _Operand, b: _Operand) -> Tensor:
    """The x with a @ x == b. It is an error if a is singular."""
def inv(a: _Operand) -> Tensor:
    """The inverse, likewise."""
def lstsq(a: _Operand, b: _Operand, rcond: _Operand | None = None) -> tuple[Tensor, ...]:
    """Least squares: the shortest best x, the sums of its squared residuals, the rank of a and its singular values."""
def threefry2x32(k0: _Operand, k1: _Operand, c0: _Operand, c1: _Operand) -> tuple[Tensor, ...]:
    """Threefry2x32-20 on u32 words; gives a tuple of 2."""
def philox4x32(k0: _Operand, k1: _Operand, c0: _Operand, c1: _Operand, c2: _Operand, c3: _Operand) -> tuple[Tensor, ...]:
    """Philox4x32-10 on u32 words; gives a tuple of 4."""
def rand(*size: _Operand, dtype: _Type | None = None) -> Tensor:
    """Uniform in [0, 1).

    size: the extents, one by one or as a tuple.
    dtype: f16, bf16, f32 or f64; None is the default float.
    """
def randn(*size: _Operand, dtype: _Type | None = None) -> Tensor:
    """Standard normal.

    size: the extents, one by one or as a tuple.
    dtype: f16, bf16, f32 or f64; None is the default float.
    """
def bits(size: _Operand | None = None, dtype: _Type = ...) -> Tensor:
    """The stream's own bits.

    size: the result's shape; by default it is one number.
    dtype: any integer type.
    """
def uniform(lo: _Operand = 0, hi: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Uniform in [lo, hi).

    lo: the least value; finite.
    hi: the bound above; finite and at least lo.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def normal(mean: _Operand = 0, std: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Normal.

    mean: the mean; finite.
    std: the standard deviation; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def truncated_normal(lo: _Operand, hi: _Operand, size: _Operand | None = None, *, mean: _Operand = 0, std: _Operand = 1, dtype: _Type | None = None) -> Tensor:
    """Normal, given that it lies in [lo, hi].

    lo: the least value, not a number of deviations; it may be -inf.
    hi: the greatest value; above lo, and it may be inf.
    size: the result's shape, to which the parameters broadcast; by default their own.
    mean: the mean before truncation; finite.
    std: the standard deviation before truncation; finite and above 0.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def exponential(scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Exponential, with a mean of `scale`.

    scale: the mean, which is 1 over the rate; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def gumbel(size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Standard Gumbel.

    size: the result's shape; by default it is one number.
    dtype: f16, bf16, f32 or f64; None is the default float.
    """
def gamma(shape: _Operand, scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Gamma, with a mean of shape * scale.

    shape: the shape, k; finite and at least 0.
    scale: 1 over the rate; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def beta(a: _Operand, b: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Beta, with a mean of a / (a + b).

    a: the weight towards 1; finite and above 0.
    b: the weight towards 0; finite and above 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def randint(lo: _Operand, hi: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ...) -> Tensor:
    """Integers in [lo, hi); `randint(n)` starts at 0.

    lo: the least value; whole. If hi is None, this is hi, and the least is 0.
    hi: one more than the greatest value; whole and above lo.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: any type that holds every value.
    """
def bernoulli(p: _Operand = 0.5, size: _Operand | None = None) -> Tensor:
    """True with probability p.

    p: the probability; from 0 to 1.
    size: the result's shape, to which the parameters broadcast; by default their own.
    """
def poisson(rate: _Operand = 1, size: _Operand | None = None) -> Tensor:
    """Poisson counts.

    rate: the mean; from 0 to 2**62.
    size: the result's shape, to which the parameters broadcast; by default their own.
    """
def binomial(n: _Operand, p: _Operand, size: _Operand | None = None) -> Tensor:
    """The successes in n trials.

    n: the trials; whole, from 0 to 2**63 - 1.
    p: the probability of success; from 0 to 1.
    size: the result's shape, to which the parameters broadcast; by default their own.
    """
def categorical(logits: _Operand, size: _Operand | None = None) -> Tensor:
    """An index along the last axis, by the softmax of the logits.

    logits: each class's log weight, along the last axis; finite or -inf, and not all -inf.
    size: the result's shape, to which the other axes broadcast; by default their own.
    """
def permutation(n: _Operand, size: _Operand | None = None) -> Tensor:
    """0 to n - 1 in a random order, along a new last axis.

    n: the length; whole and at least 0.
    size: the result's shape without its last axis.
    """
def brownian(paths: _Operand, steps: _Operand | None = None, times: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """A standard Brownian motion, along a new last axis, built as a bridge.

    paths: how many motions there are, or their shape.
    steps: how many times there are; they run evenly from 1 / steps to 1.
    times: a vector of other times; finite, at least 0, and never decreasing.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def dropout(x: _Operand, p: _Operand = 0.5) -> Tensor:
    """0 with probability p, and otherwise x / (1 - p).

    x: floats.
    p: the probability of 0; from 0 to 1.
    """
def stochastic_round(x: _Operand, dtype: _Type) -> Tensor:
    """x rounded up or down at random, without bias.

    x: floats.
    dtype: a narrower float type, or an integer type.
    """
def random(size: _Operand | None = None, dtype: _Type | None = None, out: _Operand | None = None) -> Tensor:
    """Uniform in [0, 1), as `rand`.

    size: the result's shape; by default it is one number.
    dtype: f16, bf16, f32 or f64; None is the default float.
    out: an array to fill and return, which gives the size and the type.
    """
def standard_normal(size: _Operand | None = None, dtype: _Type | None = None, out: _Operand | None = None) -> Tensor:
    """Standard normal, as `randn`.

    size: the result's shape; by default it is one number.
    dtype: f16, bf16, f32 or f64; None is the default float.
    out: an array to fill and return, which gives the size and the type.
    """
def standard_exponential(size: _Operand | None = None, dtype: _Type | None = None, method: str = 'zig', out: _Operand | None = None) -> Tensor:
    """Exponential, with a mean of 1.

    size: the result's shape; by default it is one number.
    dtype: f16, bf16, f32 or f64; None is the default float.
    method: 'zig' or 'inv'; both invert the distribution.
    out: an array to fill and return, which gives the size and the type.
    """
def standard_gamma(shape: _Operand, size: _Operand | None = None, dtype: _Type | None = None, out: _Operand | None = None) -> Tensor:
    """Gamma, with a scale of 1.

    shape: the mean; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    out: an array to fill and return, which gives the size and the type.
    """
def standard_cauchy(size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Cauchy, with quartiles of -1 and 1.

    size: the result's shape; by default it is one number.
    dtype: f16, bf16, f32 or f64; None is the default float.
    """
def standard_t(df: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Student's t.

    df: the degrees of freedom; finite and above 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def chisquare(df: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Chi-squared, with a mean of df.

    df: the degrees of freedom; finite and above 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def noncentral_chisquare(df: _Operand, nonc: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Noncentral chi-squared, with a mean of df + nonc.

    df: the degrees of freedom; finite and above 0.
    nonc: the noncentrality; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def noncentral_f(dfnum: _Operand, dfden: _Operand, nonc: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Noncentral F.

    dfnum: the numerator's degrees of freedom; finite and above 0.
    dfden: the denominator's degrees of freedom; finite and above 0.
    nonc: the numerator's noncentrality; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def laplace(loc: _Operand = 0.0, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Laplace, or double exponential.

    loc: the mean; finite.
    scale: the mean distance from loc; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def logistic(loc: _Operand = 0.0, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """The logistic distribution.

    loc: the mean; finite.
    scale: the standard deviation times sqrt(3) / pi; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def lognormal(mean: _Operand = 0.0, sigma: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """The exp of a normal.

    mean: the mean of the logarithm; finite.
    sigma: the standard deviation of the logarithm; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def pareto(a: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Pareto less 1, or Lomax: it exceeds x with probability (1 + x)**-a.

    a: the tail's index; finite and above 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def rayleigh(scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Rayleigh: the length of two normals.

    scale: their standard deviation, and the mode; finite and at least 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def triangular(left: _Operand, mode: _Operand, right: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Triangular, in [left, right].

    left: the least value; finite.
    mode: the likeliest value; from left to right.
    right: the greatest value; finite and above left.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def vonmises(mu: _Operand, kappa: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Von Mises: an angle in [-pi, pi].

    mu: the likeliest angle; finite.
    kappa: the concentration; finite and at least 0, which is uniform.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def wald(mean: _Operand, scale: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Wald, or inverse Gaussian, with a variance of mean**3 / scale.

    mean: the mean; finite and above 0.
    scale: the shape parameter, lambda; finite and above 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def weibull(a: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Weibull, with a scale of 1: it exceeds x with probability exp(-x**a).

    a: the shape; finite and at least 0, which gives 0.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def integers(low: _Operand, high: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ..., endpoint: _Flag = False) -> Tensor:
    """Integers in [low, high); `integers(n)` starts at 0.

    low: the least value; whole. If high is None, this is high, and the least is 0.
    high: one more than the greatest value; whole and above low.
    size: the result's shape, to which the parameters broadcast; by default their own.
    dtype: an integer type, or bool, that holds every value.
    endpoint: whether high is the greatest value itself.
    """
def geometric(p: _Operand, size: _Operand | None = None) -> Tensor:
    """The trials up to and including the first success.

    p: the probability of success; above 0 and at most 1.
    size: the result's shape, to which the parameters broadcast; by default their own.
    """
def negative_binomial(n: _Operand, p: _Operand, size: _Operand | None = None) -> Tensor:
    """The failures before n successes.

    n: the successes, which need not be whole; finite and above 0.
    p: the probability of success; above 0 and at most 1.
    size: the result's shape, to which the parameters broadcast; by default their own.
    """
def hypergeometric(ngood: _Operand, nbad: _Operand, nsample: _Operand, size: _Operand | None = None) -> Tensor:
    """The good items among some that are taken without replacement.

    ngood: how many items are good; whole, at least 0 and below 10**9.
    nbad: how many are bad; whole, at least 0 and below 10**9.
    nsample: how many are taken; whole, from 0 to ngood + nbad.
    size: the result's shape, to which the parameters broadcast; by default their own.
    """
def logseries(p: _Operand, size: _Operand | None = None) -> Tensor:
    """A count k from 1 up, in proportion to p**k / k.

    p: the shape; at least 0 and below 1.
    size: the result's shape, to which the parameters broadcast; by default their own.
    """
def zipf(a: _Operand, size: _Operand | None = None) -> Tensor:
    """A count k from 1 to 2**63 - 1, in proportion to k**-a.

    a: the exponent; finite and above 1.
    size: the result's shape, to which the parameters broadcast; by default their own.
    """
def dirichlet(alpha: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
    """Shares that add up to 1, along the last axis.

    alpha: each share's concentration, along the last axis; finite, at least 0, and not all 0.
    size: the result's shape without its last axis.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def multinomial(n: _Operand, pvals: _Operand, size: _Operand | None = None) -> Tensor:
    """How many of n trials fall in each class, along the last axis.

    n: the trials; whole, from 0 to 2**63 - 1.
    pvals: each class's probability, along the last axis; from 0 to 1. The last takes what the others leave.
    size: the result's shape without its last axis.
    """
def multivariate_hypergeometric(colors: _Operand, nsample: _Operand, size: _Operand | None = None, method: str = 'marginals') -> Tensor:
    """How many of each kind are among items taken without replacement.

    colors: a vector of how many there are of each kind; whole and at least 0, with a sum below 10**9.
    nsample: how many are taken; whole, from 0 to that sum.
    size: the result's shape without its last axis.
    method: 'marginals' or 'count'; both give the same values.
    """
def multivariate_normal(mean: _Operand, cov: _Operand, size: _Operand | None = None, check_valid: str = 'warn', tol: _Operand = 1e-08, *, method: str = 'svd', dtype: _Type | None = None) -> Tensor:
    """Correlated normals, along the last axis.

    mean: a vector of their means; finite.
    cov: their covariance matrix; symmetric and positive semi-definite, so it may be singular.
    size: the result's shape without its last axis.
    check_valid: 'warn' and 'raise' both fail the call for an invalid cov; 'ignore' draws anyway.
    tol: how far from valid cov may be, absolutely and relatively; at least 0.
    method: 'svd', 'eigh' or 'cholesky'; all give the same values.
    dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
    """
def choice(a: _Operand, size: _Operand | None = None, replace: _Flag = True, p: _Operand | None = None, axis: _Axes = 0, shuffle: _Flag = True) -> Tensor:
    """Items of `a`, or of `arange(a)` for a number.

    a: the items, or how many there are, up to 2**63 - 1.
    size: the shape that takes the place of the axis; by default one item is chosen.
    replace: whether an item can be chosen again.
    p: each item's probability; at least 0, with a sum of 1. By default they are equal.
    axis: the axis of a that holds the items.
    shuffle: has no effect, since the order is always random.
    """
def permuted(x: _Operand, axis: _Axes | None = None, out: _Operand | None = None) -> Tensor:
    """A copy in which each line along the axis has a random order of its own.

    x: the array.
    axis: the axis to shuffle along; None shuffles all the elements.
    out: an array of x's shape to fill and return, which may be x.
    """
def shuffle(x: _Operand, axis: _Axes = 0) -> Tensor:
    """Puts the slices along the axis in a random order, in place.

    x: an array with at least one axis.
    axis: the axis to shuffle along.
    """
def rand_(x: _Operand) -> Tensor:
    """Fills x as `rand` would, and gives x.

    x: an array of floats.
    """
def uniform_(x: _Operand, lo: _Operand = 0, hi: _Operand = 1) -> Tensor:
    """Likewise for `uniform`.

    x: an array of floats.
    lo: the least value; finite.
    hi: the bound above; finite and at least lo.
    """
def normal_(x: _Operand, mean: _Operand = 0, std: _Operand = 1) -> Tensor:
    """Likewise for `normal`.

    x: an array of floats.
    mean: the mean; finite.
    std: the standard deviation; finite and at least 0.
    """
def random_(x: _Operand, lo: _Operand, hi: _Operand | None = None) -> Tensor:
    """Likewise for `randint`; x may be a float tensor.

    x: an array whose type holds every value.
    lo: the least value; whole. If hi is None, this is hi, and the least is 0.
    hi: one more than the greatest value; whole and above lo.
    """
def bernoulli_(x: _Operand, p: _Operand = 0.5) -> Tensor:
    """Likewise for `bernoulli`, as 0 and 1.

    x: an array of any type.
    p: the probability of 1; from 0 to 1.
    """

class _TensorMethods:
    def array(self, dtype: _Type | None = None) -> Tensor:
        """A new tensor from a nested list, a number or a tensor."""
    def copy(self) -> Tensor:
        """A new tensor that shares nothing with x."""
    def zeros(self, dtype: _Type | None = None) -> Tensor:
        """All 0."""
    def ones(self, dtype: _Type | None = None) -> Tensor:
        """All 1."""
    def full(self, value: _Operand, dtype: _Type | None = None) -> Tensor:
        """All `value`: the default float for a float, and i64 for an integer."""
    def empty(self, dtype: _Type | None = None) -> Tensor:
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
    def linspace(self, stop: _Operand, num: _Operand = 50, endpoint: _Flag = True, dtype: _Type | None = None) -> Tensor:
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
    def square(self) -> Tensor:
        """x * x."""
    def power(self, x2: _Operand) -> Tensor:
        """The same as `x1 ** x2`."""
    def mod(self, x2: _Operand) -> Tensor:
        """The same as `x1 % x2`: the remainder, with the sign of x2."""
    def exp2(self) -> Tensor:
        """2 to the power x."""
    def log2(self) -> Tensor:
        """The logarithm to base 2."""
    def log10(self) -> Tensor:
        """The logarithm to base 10."""
    def logaddexp(self, x2: _Operand) -> Tensor:
        """log(exp(x1) + exp(x2)), with no overflow on the way."""
    def hypot(self, x2: _Operand) -> Tensor:
        """sqrt(x1 * x1 + x2 * x2), with no overflow or underflow on the way."""
    def tan(self) -> Tensor:
        """The tangent, of radians."""
    def arcsin(self) -> Tensor:
        """The inverse sine, in [-pi/2, pi/2]."""
    def arccos(self) -> Tensor:
        """The inverse cosine, in [0, pi]."""
    def arctan(self) -> Tensor:
        """The inverse tangent, in [-pi/2, pi/2]."""
    def arctan2(self, x2: _Operand) -> Tensor:
        """The angle of the point (x2, x1), in [-pi, pi]."""
    def sinh(self) -> Tensor:
        """The hyperbolic sine."""
    def cosh(self) -> Tensor:
        """The hyperbolic cosine."""
    def erfc(self) -> Tensor:
        """1 - erf(x), accurate for large x."""
    def ndtr(self) -> Tensor:
        """The chance that a standard normal variable is below x."""
    def log_ndtr(self) -> Tensor:
        """log(ndtr(x)), accurate in both tails."""
    def ndtri(self) -> Tensor:
        """The standard normal quantile: the inverse of ndtr."""
    def gammaln(self) -> Tensor:
        """The logarithm of the gamma function's absolute value."""
    def expit(self) -> Tensor:
        """The logistic function, 1 / (1 + exp(-x))."""
    def isinf(self) -> Tensor:
        """Whether x is infinite."""
    def isclose(self, b: _Operand, rtol: _Operand = 1e-05, atol: _Operand = 1e-08, equal_nan: _Flag = False) -> Tensor:
        """Whether a is within `atol + rtol * abs(b)` of b."""
    def nan_to_num(self, copy: _Flag = True, nan: _Operand = 0.0, posinf: _Operand | None = None, neginf: _Operand | None = None) -> Tensor:
        """x with these in place of NaN and the infinities, which by default become the greatest finite floats. With `copy=False`, x is written in place."""
    def logical_and(self, x2: _Operand) -> Tensor:
        """Whether neither is zero."""
    def logical_or(self, x2: _Operand) -> Tensor:
        """Whether either is not zero."""
    def logical_not(self) -> Tensor:
        """Whether x is zero."""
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
    def asarray(self, dtype: _Type | None = None) -> Tensor:
        """The tensor itself if it has that type, and otherwise as `array`."""
    def ravel(self, order: str = 'C') -> Tensor:
        """The elements as a vector, by rows or with 'F' by columns: a view if they lie in that order."""
    def squeeze(self, axis: _Axes | None = None) -> Tensor:
        """A view without axes of one element. Name an axis whose size comes from a parameter."""
    def expand_dims(self, axis: _Axes) -> Tensor:
        """A view with new axes of one element."""
    def swapaxes(self, axis1: _Operand, axis2: _Operand) -> Tensor:
        """A view with two axes exchanged."""
    def tile(self, reps: _Operand) -> Tensor:
        """The whole tensor, that many times along each axis."""
    def repeat(self, repeats: _Operand, axis: _Axes | None = None) -> Tensor:
        """Each element that many times. A list gives each its own count."""
    def meshgrid(self, *xi: _Operand, copy: _Flag = True, sparse: _Flag = False, indexing: str = 'xy') -> tuple[Tensor, ...]:
        """The coordinates of a grid, as a tuple. With 'xy', the first vector runs along the second axis; with 'ij', along the first."""
    def vstack(self) -> Tensor:
        """Joined along the first axis, with vectors as rows."""
    def hstack(self) -> Tensor:
        """Joined along the second axis, or vectors end to end."""
    def column_stack(self) -> Tensor:
        """Joined along the second axis, with vectors as columns."""
    def eye(self, M: _Operand | None = None, k: _Operand = 0, dtype: _Type | None = None) -> Tensor:
        """1 on the diagonal k places above the main one, and 0 elsewhere."""
    def diag(self, k: _Operand = 0) -> Tensor:
        """The matrix with a vector on diagonal k, or a read-only view of that diagonal of a matrix."""
    def tril(self, k: _Operand = 0) -> Tensor:
        """A copy with 0 above diagonal k."""
    def triu(self, k: _Operand = 0) -> Tensor:
        """A copy with 0 below diagonal k."""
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
    def diff(self, *, axis: _Axes = -1, prepend: _Operand | None = None, append: _Operand | None = None) -> Tensor:
        """Each element less the one before it, once those ends are joined on."""
    def logsumexp(self, axis: _Axes | None = None, b: _Operand | None = None, keepdims: _Flag = False) -> Tensor:
        """log(sum(b * exp(a))), with no overflow on the way."""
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
    def histogram(self, bins: _Operand = 10, range: _Operand | None = None, density: _Flag = False, weights: _Operand | None = None) -> tuple[Tensor, ...]:
        """The counts, or the sums of the weights, and the edges. `bins` is a number of equal bins, or a vector of edges; `density` scales them to an area of 1. Equal bins so narrow that two edges round to one number are an error."""
    def median(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The quantile at 0.5."""
    def percentile(self, q: _Operand, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The quantiles at q / 100."""
    def average(self, axis: _Axes | None = None, weights: _Operand | None = None, returned: _Flag = False, *, keepdims: _Flag = False) -> Any:
        """The weighted mean; with `returned`, the sum of the weights too."""
    def ptp(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """The greatest element less the least."""
    def count_nonzero(self, axis: _Axes | None = None, *, keepdims: _Flag = False) -> Tensor:
        """How many elements are not zero."""
    def cov(self, y: _Operand | None = None, rowvar: _Flag = True, bias: _Flag = False, ddof: int | None = None, fweights: _Operand | None = None, aweights: _Operand | None = None) -> Tensor:
        """The covariances of the rows, or without `rowvar` of the columns. The divisor is n - 1, or n with `bias`."""
    def corrcoef(self, y: _Operand | None = None, rowvar: _Flag = True) -> Tensor:
        """Their correlations."""
    def digitize(self, bins: _Operand, right: _Flag = False) -> Tensor:
        """The i for which bins[i - 1] <= x < bins[i]; with `right`, a bin holds its other edge. The edges rise or fall."""
    def interp(self, xp: _Operand, fp: _Operand, left: _Operand | None = None, right: _Operand | None = None, period: _Operand | None = None) -> Tensor:
        """The broken line through the points (xp, fp), at x. It is an error if xp falls."""
    def dot(self, b: _Operand) -> Tensor:
        """The sums of products along the last axis of a and the last but one of b. Two vectors are added up as by `sum`."""
    def outer(self, b: _Operand) -> Tensor:
        """Each element of a times each of b, as a matrix."""
    def cross(self, b: _Operand, axisa: _Operand = -1, axisb: _Operand = -1, axisc: _Operand = -1, axis: _Axes | None = None) -> Tensor:
        """The cross product of vectors of three elements."""
    def norm(self, ord: _Operand | None = None, axis: _Axes | None = None, keepdims: _Flag = False) -> Tensor:
        """The root of the sum of squares, or another norm of vectors or matrices."""
    def cholesky(self, *, upper: _Flag = False) -> Tensor:
        """The lower triangle L with L @ L.T == a. It is an error unless a is positive definite."""
    def solve(self, b: _Operand) -> Tensor:
        """The x with a @ x == b. It is an error if a is singular."""
    def inv(self) -> Tensor:
        """The inverse, likewise."""
    def lstsq(self, b: _Operand, rcond: _Operand | None = None) -> tuple[Tensor, ...]:
        """Least squares: the shortest best x, the sums of its squared residuals, the rank of a and its singular values."""
    def threefry2x32(self, k1: _Operand, c0: _Operand, c1: _Operand) -> tuple[Tensor, ...]:
        """Threefry2x32-20 on u32 words; gives a tuple of 2."""
    def philox4x32(self, k1: _Operand, c0: _Operand, c1: _Operand, c2: _Operand, c3: _Operand) -> tuple[Tensor, ...]:
        """Philox4x32-10 on u32 words; gives a tuple of 4."""
    def rand(self, *size: _Operand, dtype: _Type | None = None) -> Tensor:
        """Uniform in [0, 1).

        size: the extents, one by one or as a tuple.
        dtype: f16, bf16, f32 or f64; None is the default float.
        """
    def randn(self, *size: _Operand, dtype: _Type | None = None) -> Tensor:
        """Standard normal.

        size: the extents, one by one or as a tuple.
        dtype: f16, bf16, f32 or f64; None is the default float.
        """
    def bits(self, dtype: _Type = ...) -> Tensor:
        """The stream's own bits.

        size: the result's shape; by default it is one number.
        dtype: any integer type.
        """
    def uniform(self, hi: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Uniform in [lo, hi).

        lo: the least value; finite.
        hi: the bound above; finite and at least lo.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def normal(self, std: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Normal.

        mean: the mean; finite.
        std: the standard deviation; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def truncated_normal(self, hi: _Operand, size: _Operand | None = None, *, mean: _Operand = 0, std: _Operand = 1, dtype: _Type | None = None) -> Tensor:
        """Normal, given that it lies in [lo, hi].

        lo: the least value, not a number of deviations; it may be -inf.
        hi: the greatest value; above lo, and it may be inf.
        size: the result's shape, to which the parameters broadcast; by default their own.
        mean: the mean before truncation; finite.
        std: the standard deviation before truncation; finite and above 0.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def exponential(self, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Exponential, with a mean of `scale`.

        scale: the mean, which is 1 over the rate; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def gumbel(self, dtype: _Type | None = None) -> Tensor:
        """Standard Gumbel.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        """
    def gamma(self, scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Gamma, with a mean of shape * scale.

        shape: the shape, k; finite and at least 0.
        scale: 1 over the rate; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def beta(self, b: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Beta, with a mean of a / (a + b).

        a: the weight towards 1; finite and above 0.
        b: the weight towards 0; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def randint(self, hi: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ...) -> Tensor:
        """Integers in [lo, hi); `randint(n)` starts at 0.

        lo: the least value; whole. If hi is None, this is hi, and the least is 0.
        hi: one more than the greatest value; whole and above lo.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: any type that holds every value.
        """
    def bernoulli(self, size: _Operand | None = None) -> Tensor:
        """True with probability p.

        p: the probability; from 0 to 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def poisson(self, size: _Operand | None = None) -> Tensor:
        """Poisson counts.

        rate: the mean; from 0 to 2**62.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def binomial(self, p: _Operand, size: _Operand | None = None) -> Tensor:
        """The successes in n trials.

        n: the trials; whole, from 0 to 2**63 - 1.
        p: the probability of success; from 0 to 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def categorical(self, size: _Operand | None = None) -> Tensor:
        """An index along the last axis, by the softmax of the logits.

        logits: each class's log weight, along the last axis; finite or -inf, and not all -inf.
        size: the result's shape, to which the other axes broadcast; by default their own.
        """
    def permutation(self, size: _Operand | None = None) -> Tensor:
        """0 to n - 1 in a random order, along a new last axis.

        n: the length; whole and at least 0.
        size: the result's shape without its last axis.
        """
    def brownian(self, steps: _Operand | None = None, times: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """A standard Brownian motion, along a new last axis, built as a bridge.

        paths: how many motions there are, or their shape.
        steps: how many times there are; they run evenly from 1 / steps to 1.
        times: a vector of other times; finite, at least 0, and never decreasing.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def dropout(self, p: _Operand = 0.5) -> Tensor:
        """0 with probability p, and otherwise x / (1 - p).

        x: floats.
        p: the probability of 0; from 0 to 1.
        """
    def stochastic_round(self, dtype: _Type) -> Tensor:
        """x rounded up or down at random, without bias.

        x: floats.
        dtype: a narrower float type, or an integer type.
        """
    def random(self, dtype: _Type | None = None, out: _Operand | None = None) -> Tensor:
        """Uniform in [0, 1), as `rand`.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        out: an array to fill and return, which gives the size and the type.
        """
    def standard_normal(self, dtype: _Type | None = None, out: _Operand | None = None) -> Tensor:
        """Standard normal, as `randn`.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        out: an array to fill and return, which gives the size and the type.
        """
    def standard_exponential(self, dtype: _Type | None = None, method: str = 'zig', out: _Operand | None = None) -> Tensor:
        """Exponential, with a mean of 1.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        method: 'zig' or 'inv'; both invert the distribution.
        out: an array to fill and return, which gives the size and the type.
        """
    def standard_gamma(self, size: _Operand | None = None, dtype: _Type | None = None, out: _Operand | None = None) -> Tensor:
        """Gamma, with a scale of 1.

        shape: the mean; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        out: an array to fill and return, which gives the size and the type.
        """
    def standard_cauchy(self, dtype: _Type | None = None) -> Tensor:
        """Cauchy, with quartiles of -1 and 1.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        """
    def standard_t(self, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Student's t.

        df: the degrees of freedom; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def chisquare(self, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Chi-squared, with a mean of df.

        df: the degrees of freedom; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def noncentral_chisquare(self, nonc: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Noncentral chi-squared, with a mean of df + nonc.

        df: the degrees of freedom; finite and above 0.
        nonc: the noncentrality; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def noncentral_f(self, dfden: _Operand, nonc: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Noncentral F.

        dfnum: the numerator's degrees of freedom; finite and above 0.
        dfden: the denominator's degrees of freedom; finite and above 0.
        nonc: the numerator's noncentrality; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def laplace(self, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Laplace, or double exponential.

        loc: the mean; finite.
        scale: the mean distance from loc; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def logistic(self, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """The logistic distribution.

        loc: the mean; finite.
        scale: the standard deviation times sqrt(3) / pi; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def lognormal(self, sigma: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """The exp of a normal.

        mean: the mean of the logarithm; finite.
        sigma: the standard deviation of the logarithm; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def pareto(self, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Pareto less 1, or Lomax: it exceeds x with probability (1 + x)**-a.

        a: the tail's index; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def rayleigh(self, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Rayleigh: the length of two normals.

        scale: their standard deviation, and the mode; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def triangular(self, mode: _Operand, right: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Triangular, in [left, right].

        left: the least value; finite.
        mode: the likeliest value; from left to right.
        right: the greatest value; finite and above left.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def vonmises(self, kappa: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Von Mises: an angle in [-pi, pi].

        mu: the likeliest angle; finite.
        kappa: the concentration; finite and at least 0, which is uniform.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def wald(self, scale: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Wald, or inverse Gaussian, with a variance of mean**3 / scale.

        mean: the mean; finite and above 0.
        scale: the shape parameter, lambda; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def weibull(self, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Weibull, with a scale of 1: it exceeds x with probability exp(-x**a).

        a: the shape; finite and at least 0, which gives 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def integers(self, high: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ..., endpoint: _Flag = False) -> Tensor:
        """Integers in [low, high); `integers(n)` starts at 0.

        low: the least value; whole. If high is None, this is high, and the least is 0.
        high: one more than the greatest value; whole and above low.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: an integer type, or bool, that holds every value.
        endpoint: whether high is the greatest value itself.
        """
    def geometric(self, size: _Operand | None = None) -> Tensor:
        """The trials up to and including the first success.

        p: the probability of success; above 0 and at most 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def negative_binomial(self, p: _Operand, size: _Operand | None = None) -> Tensor:
        """The failures before n successes.

        n: the successes, which need not be whole; finite and above 0.
        p: the probability of success; above 0 and at most 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def hypergeometric(self, nbad: _Operand, nsample: _Operand, size: _Operand | None = None) -> Tensor:
        """The good items among some that are taken without replacement.

        ngood: how many items are good; whole, at least 0 and below 10**9.
        nbad: how many are bad; whole, at least 0 and below 10**9.
        nsample: how many are taken; whole, from 0 to ngood + nbad.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def logseries(self, size: _Operand | None = None) -> Tensor:
        """A count k from 1 up, in proportion to p**k / k.

        p: the shape; at least 0 and below 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def zipf(self, size: _Operand | None = None) -> Tensor:
        """A count k from 1 to 2**63 - 1, in proportion to k**-a.

        a: the exponent; finite and above 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def dirichlet(self, size: _Operand | None = None, dtype: _Type | None = None) -> Tensor:
        """Shares that add up to 1, along the last axis.

        alpha: each share's concentration, along the last axis; finite, at least 0, and not all 0.
        size: the result's shape without its last axis.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def multinomial(self, pvals: _Operand, size: _Operand | None = None) -> Tensor:
        """How many of n trials fall in each class, along the last axis.

        n: the trials; whole, from 0 to 2**63 - 1.
        pvals: each class's probability, along the last axis; from 0 to 1. The last takes what the others leave.
        size: the result's shape without its last axis.
        """
    def multivariate_hypergeometric(self, nsample: _Operand, size: _Operand | None = None, method: str = 'marginals') -> Tensor:
        """How many of each kind are among items taken without replacement.

        colors: a vector of how many there are of each kind; whole and at least 0, with a sum below 10**9.
        nsample: how many are taken; whole, from 0 to that sum.
        size: the result's shape without its last axis.
        method: 'marginals' or 'count'; both give the same values.
        """
    def multivariate_normal(self, cov: _Operand, size: _Operand | None = None, check_valid: str = 'warn', tol: _Operand = 1e-08, *, method: str = 'svd', dtype: _Type | None = None) -> Tensor:
        """Correlated normals, along the last axis.

        mean: a vector of their means; finite.
        cov: their covariance matrix; symmetric and positive semi-definite, so it may be singular.
        size: the result's shape without its last axis.
        check_valid: 'warn' and 'raise' both fail the call for an invalid cov; 'ignore' draws anyway.
        tol: how far from valid cov may be, absolutely and relatively; at least 0.
        method: 'svd', 'eigh' or 'cholesky'; all give the same values.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def choice(self, size: _Operand | None = None, replace: _Flag = True, p: _Operand | None = None, axis: _Axes = 0, shuffle: _Flag = True) -> Tensor:
        """Items of `a`, or of `arange(a)` for a number.

        a: the items, or how many there are, up to 2**63 - 1.
        size: the shape that takes the place of the axis; by default one item is chosen.
        replace: whether an item can be chosen again.
        p: each item's probability; at least 0, with a sum of 1. By default they are equal.
        axis: the axis of a that holds the items.
        shuffle: has no effect, since the order is always random.
        """
    def permuted(self, axis: _Axes | None = None, out: _Operand | None = None) -> Tensor:
        """A copy in which each line along the axis has a random order of its own.

        x: the array.
        axis: the axis to shuffle along; None shuffles all the elements.
        out: an array of x's shape to fill and return, which may be x.
        """
    def shuffle(self, axis: _Axes = 0) -> Tensor:
        """Puts the slices along the axis in a random order, in place.

        x: an array with at least one axis.
        axis: the axis to shuffle along.
        """
    def rand_(self) -> Tensor:
        """Fills x as `rand` would, and gives x.

        x: an array of floats.
        """
    def uniform_(self, lo: _Operand = 0, hi: _Operand = 1) -> Tensor:
        """Likewise for `uniform`.

        x: an array of floats.
        lo: the least value; finite.
        hi: the bound above; finite and at least lo.
        """
    def normal_(self, mean: _Operand = 0, std: _Operand = 1) -> Tensor:
        """Likewise for `normal`.

        x: an array of floats.
        mean: the mean; finite.
        std: the standard deviation; finite and at least 0.
        """
    def random_(self, lo: _Operand, hi: _Operand | None = None) -> Tensor:
        """Likewise for `randint`; x may be a float tensor.

        x: an array whose type holds every value.
        lo: the least value; whole. If hi is None, this is hi, and the least is 0.
        hi: one more than the greatest value; whole and above lo.
        """
    def bernoulli_(self, p: _Operand = 0.5) -> Tensor:
        """Likewise for `bernoulli`, as 0 and 1.

        x: an array of any type.
        p: the probability of 1; from 0 to 1.
        """

class _Fills:
    def rand_(self, x: _Filled) -> _Filled:
        """Fills x as `rand` would, and gives x.

        x: an array of floats.
        """
    def uniform_(self, x: _Filled, lo: _Operand = 0, hi: _Operand = 1) -> _Filled:
        """Likewise for `uniform`.

        x: an array of floats.
        lo: the least value; finite.
        hi: the bound above; finite and at least lo.
        """
    def normal_(self, x: _Filled, mean: _Operand = 0, std: _Operand = 1) -> _Filled:
        """Likewise for `normal`.

        x: an array of floats.
        mean: the mean; finite.
        std: the standard deviation; finite and at least 0.
        """
    def random_(self, x: _Filled, lo: _Operand, hi: _Operand | None = None) -> _Filled:
        """Likewise for `randint`; x may be a float tensor.

        x: an array whose type holds every value.
        lo: the least value; whole. If hi is None, this is hi, and the least is 0.
        hi: one more than the greatest value; whole and above lo.
        """
    def bernoulli_(self, x: _Filled, p: _Operand = 0.5) -> _Filled:
        """Likewise for `bernoulli`, as 0 and 1.

        x: an array of any type.
        p: the probability of 1; from 0 to 1.
        """

class _Samplers(_Fills):
    def rand(self, *size: _Operand, dtype: _Type | None = None) -> NDArray[Any]:
        """Uniform in [0, 1).

        size: the extents, one by one or as a tuple.
        dtype: f16, bf16, f32 or f64; None is the default float.
        """
    def randn(self, *size: _Operand, dtype: _Type | None = None) -> NDArray[Any]:
        """Standard normal.

        size: the extents, one by one or as a tuple.
        dtype: f16, bf16, f32 or f64; None is the default float.
        """
    def bits(self, size: _Operand | None = None, dtype: _Type = ...) -> NDArray[Any]:
        """The stream's own bits.

        size: the result's shape; by default it is one number.
        dtype: any integer type.
        """
    @overload
    def uniform(self, lo: _Operand = 0, hi: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Uniform in [lo, hi).

        lo: the least value; finite.
        hi: the bound above; finite and at least lo.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    @overload
    def uniform(self, low: _Operand = 0.0, high: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Uniform in [low, high).

        low: the least value; finite.
        high: the bound above; finite and at least low.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    @overload
    def normal(self, mean: _Operand = 0, std: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Normal.

        mean: the mean; finite.
        std: the standard deviation; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    @overload
    def normal(self, loc: _Operand = 0.0, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Normal.

        loc: the mean; finite.
        scale: the standard deviation; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def truncated_normal(self, lo: _Operand, hi: _Operand, size: _Operand | None = None, *, mean: _Operand = 0, std: _Operand = 1, dtype: _Type | None = None) -> NDArray[Any]:
        """Normal, given that it lies in [lo, hi].

        lo: the least value, not a number of deviations; it may be -inf.
        hi: the greatest value; above lo, and it may be inf.
        size: the result's shape, to which the parameters broadcast; by default their own.
        mean: the mean before truncation; finite.
        std: the standard deviation before truncation; finite and above 0.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def exponential(self, scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Exponential, with a mean of `scale`.

        scale: the mean, which is 1 over the rate; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    @overload
    def gumbel(self, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Standard Gumbel.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        """
    @overload
    def gumbel(self, loc: _Operand = 0.0, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Gumbel, for maxima.

        loc: the mode; finite.
        scale: the standard deviation times sqrt(6) / pi; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def gamma(self, shape: _Operand, scale: _Operand = 1, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Gamma, with a mean of shape * scale.

        shape: the shape, k; finite and at least 0.
        scale: 1 over the rate; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def beta(self, a: _Operand, b: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Beta, with a mean of a / (a + b).

        a: the weight towards 1; finite and above 0.
        b: the weight towards 0; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def randint(self, lo: _Operand, hi: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ...) -> NDArray[Any]:
        """Integers in [lo, hi); `randint(n)` starts at 0.

        lo: the least value; whole. If hi is None, this is hi, and the least is 0.
        hi: one more than the greatest value; whole and above lo.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: any type that holds every value.
        """
    def bernoulli(self, p: _Operand = 0.5, size: _Operand | None = None) -> NDArray[Any]:
        """True with probability p.

        p: the probability; from 0 to 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    @overload
    def poisson(self, rate: _Operand = 1, size: _Operand | None = None) -> NDArray[Any]:
        """Poisson counts.

        rate: the mean; from 0 to 2**62.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    @overload
    def poisson(self, lam: _Operand = 1.0, size: _Operand | None = None) -> NDArray[Any]:
        """Poisson counts.

        lam: the mean; from 0 to 2**62.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def binomial(self, n: _Operand, p: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """The successes in n trials.

        n: the trials; whole, from 0 to 2**63 - 1.
        p: the probability of success; from 0 to 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def categorical(self, logits: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """An index along the last axis, by the softmax of the logits.

        logits: each class's log weight, along the last axis; finite or -inf, and not all -inf.
        size: the result's shape, to which the other axes broadcast; by default their own.
        """
    @overload
    def permutation(self, n: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """0 to n - 1 in a random order, along a new last axis.

        n: the length; whole and at least 0.
        size: the result's shape without its last axis.
        """
    @overload
    def permutation(self, x: Any, axis: _Axes = 0) -> NDArray[Any]:
        """A copy with the slices along the axis in a random order.

        x: an array, or a length, which stands for arange(x).
        axis: the axis to shuffle along.
        """
    def brownian(self, paths: _Operand, steps: _Operand | None = None, times: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """A standard Brownian motion, along a new last axis, built as a bridge.

        paths: how many motions there are, or their shape.
        steps: how many times there are; they run evenly from 1 / steps to 1.
        times: a vector of other times; finite, at least 0, and never decreasing.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def dropout(self, x: _Operand, p: _Operand = 0.5) -> NDArray[Any]:
        """0 with probability p, and otherwise x / (1 - p).

        x: floats.
        p: the probability of 0; from 0 to 1.
        """
    def stochastic_round(self, x: _Operand, dtype: _Type) -> NDArray[Any]:
        """x rounded up or down at random, without bias.

        x: floats.
        dtype: a narrower float type, or an integer type.
        """
    def random(self, size: _Operand | None = None, dtype: _Type | None = None, out: _Operand | None = None) -> NDArray[Any]:
        """Uniform in [0, 1), as `rand`.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        out: an array to fill and return, which gives the size and the type.
        """
    def standard_normal(self, size: _Operand | None = None, dtype: _Type | None = None, out: _Operand | None = None) -> NDArray[Any]:
        """Standard normal, as `randn`.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        out: an array to fill and return, which gives the size and the type.
        """
    def standard_exponential(self, size: _Operand | None = None, dtype: _Type | None = None, method: str = 'zig', out: _Operand | None = None) -> NDArray[Any]:
        """Exponential, with a mean of 1.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        method: 'zig' or 'inv'; both invert the distribution.
        out: an array to fill and return, which gives the size and the type.
        """
    def standard_gamma(self, shape: _Operand, size: _Operand | None = None, dtype: _Type | None = None, out: _Operand | None = None) -> NDArray[Any]:
        """Gamma, with a scale of 1.

        shape: the mean; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        out: an array to fill and return, which gives the size and the type.
        """
    def standard_cauchy(self, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Cauchy, with quartiles of -1 and 1.

        size: the result's shape; by default it is one number.
        dtype: f16, bf16, f32 or f64; None is the default float.
        """
    def standard_t(self, df: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Student's t.

        df: the degrees of freedom; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def chisquare(self, df: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Chi-squared, with a mean of df.

        df: the degrees of freedom; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def noncentral_chisquare(self, df: _Operand, nonc: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Noncentral chi-squared, with a mean of df + nonc.

        df: the degrees of freedom; finite and above 0.
        nonc: the noncentrality; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def noncentral_f(self, dfnum: _Operand, dfden: _Operand, nonc: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Noncentral F.

        dfnum: the numerator's degrees of freedom; finite and above 0.
        dfden: the denominator's degrees of freedom; finite and above 0.
        nonc: the numerator's noncentrality; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def laplace(self, loc: _Operand = 0.0, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Laplace, or double exponential.

        loc: the mean; finite.
        scale: the mean distance from loc; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def logistic(self, loc: _Operand = 0.0, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """The logistic distribution.

        loc: the mean; finite.
        scale: the standard deviation times sqrt(3) / pi; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def lognormal(self, mean: _Operand = 0.0, sigma: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """The exp of a normal.

        mean: the mean of the logarithm; finite.
        sigma: the standard deviation of the logarithm; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def pareto(self, a: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Pareto less 1, or Lomax: it exceeds x with probability (1 + x)**-a.

        a: the tail's index; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def rayleigh(self, scale: _Operand = 1.0, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Rayleigh: the length of two normals.

        scale: their standard deviation, and the mode; finite and at least 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def triangular(self, left: _Operand, mode: _Operand, right: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Triangular, in [left, right].

        left: the least value; finite.
        mode: the likeliest value; from left to right.
        right: the greatest value; finite and above left.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def vonmises(self, mu: _Operand, kappa: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Von Mises: an angle in [-pi, pi].

        mu: the likeliest angle; finite.
        kappa: the concentration; finite and at least 0, which is uniform.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def wald(self, mean: _Operand, scale: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Wald, or inverse Gaussian, with a variance of mean**3 / scale.

        mean: the mean; finite and above 0.
        scale: the shape parameter, lambda; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def weibull(self, a: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Weibull, with a scale of 1: it exceeds x with probability exp(-x**a).

        a: the shape; finite and at least 0, which gives 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def integers(self, low: _Operand, high: _Operand | None = None, size: _Operand | None = None, dtype: _Type = ..., endpoint: _Flag = False) -> NDArray[Any]:
        """Integers in [low, high); `integers(n)` starts at 0.

        low: the least value; whole. If high is None, this is high, and the least is 0.
        high: one more than the greatest value; whole and above low.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: an integer type, or bool, that holds every value.
        endpoint: whether high is the greatest value itself.
        """
    def geometric(self, p: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """The trials up to and including the first success.

        p: the probability of success; above 0 and at most 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def negative_binomial(self, n: _Operand, p: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """The failures before n successes.

        n: the successes, which need not be whole; finite and above 0.
        p: the probability of success; above 0 and at most 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def hypergeometric(self, ngood: _Operand, nbad: _Operand, nsample: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """The good items among some that are taken without replacement.

        ngood: how many items are good; whole, at least 0 and below 10**9.
        nbad: how many are bad; whole, at least 0 and below 10**9.
        nsample: how many are taken; whole, from 0 to ngood + nbad.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def logseries(self, p: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """A count k from 1 up, in proportion to p**k / k.

        p: the shape; at least 0 and below 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def zipf(self, a: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """A count k from 1 to 2**63 - 1, in proportion to k**-a.

        a: the exponent; finite and above 1.
        size: the result's shape, to which the parameters broadcast; by default their own.
        """
    def dirichlet(self, alpha: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Shares that add up to 1, along the last axis.

        alpha: each share's concentration, along the last axis; finite, at least 0, and not all 0.
        size: the result's shape without its last axis.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def multinomial(self, n: _Operand, pvals: _Operand, size: _Operand | None = None) -> NDArray[Any]:
        """How many of n trials fall in each class, along the last axis.

        n: the trials; whole, from 0 to 2**63 - 1.
        pvals: each class's probability, along the last axis; from 0 to 1. The last takes what the others leave.
        size: the result's shape without its last axis.
        """
    def multivariate_hypergeometric(self, colors: _Operand, nsample: _Operand, size: _Operand | None = None, method: str = 'marginals') -> NDArray[Any]:
        """How many of each kind are among items taken without replacement.

        colors: a vector of how many there are of each kind; whole and at least 0, with a sum below 10**9.
        nsample: how many are taken; whole, from 0 to that sum.
        size: the result's shape without its last axis.
        method: 'marginals' or 'count'; both give the same values.
        """
    def multivariate_normal(self, mean: _Operand, cov: _Operand, size: _Operand | None = None, check_valid: str = 'warn', tol: _Operand = 1e-08, *, method: str = 'svd', dtype: _Type | None = None) -> NDArray[Any]:
        """Correlated normals, along the last axis.

        mean: a vector of their means; finite.
        cov: their covariance matrix; symmetric and positive semi-definite, so it may be singular.
        size: the result's shape without its last axis.
        check_valid: 'warn' and 'raise' both fail the call for an invalid cov; 'ignore' draws anyway.
        tol: how far from valid cov may be, absolutely and relatively; at least 0.
        method: 'svd', 'eigh' or 'cholesky'; all give the same values.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def choice(self, a: Any, size: _Operand | None = None, replace: _Flag = True, p: _Operand | None = None, axis: _Axes = 0, shuffle: _Flag = True) -> Any:
        """Items of `a`, or of `arange(a)` for a number.

        a: the items, or how many there are, up to 2**63 - 1.
        size: the shape that takes the place of the axis; by default one item is chosen.
        replace: whether an item can be chosen again.
        p: each item's probability; at least 0, with a sum of 1. By default they are equal.
        axis: the axis of a that holds the items.
        shuffle: has no effect, since the order is always random.
        """
    def permuted(self, x: Any, axis: _Axes | None = None, out: _Operand | None = None) -> NDArray[Any]:
        """A copy in which each line along the axis has a random order of its own.

        x: the array.
        axis: the axis to shuffle along; None shuffles all the elements.
        out: an array of x's shape to fill and return, which may be x.
        """
    def shuffle(self, x: Any, axis: _Axes = 0) -> None:
        """Puts the slices along the axis in a random order, in place.

        x: an array with at least one axis.
        axis: the axis to shuffle along.
        """
    def f(self, dfnum: _Operand, dfden: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """Fisher's F: the ratio of two chi-squareds, each over its degrees of freedom.

        dfnum: the numerator's degrees of freedom; finite and above 0.
        dfden: the denominator's degrees of freedom; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
    def power(self, a: _Operand, size: _Operand | None = None, dtype: _Type | None = None) -> NDArray[Any]:
        """In [0, 1], and below x with probability x**a.

        a: the exponent; finite and above 0.
        size: the result's shape, to which the parameters broadcast; by default their own.
        dtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or else the default float.
        """
