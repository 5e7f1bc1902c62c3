// The rows of the table for include/catenc/tensor.h.
#include <catenc/statistics.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <numbers>

#include "front/builtins/array_builtins.h"
#include "front/builtins/builtins.h"
#include "front/trace/trace.h"

namespace catenc::front {
namespace {

using Limits = std::numeric_limits<double>;
using std::optional;

Tensor arange_from(Tensor start, optional<Tensor> stop, Tensor step, optional<DType> dtype) {
  return stop ? arange(start, *stop, step, dtype) : arange(0, start, step, dtype);
}

Tensor clip_sides(Tensor x, const optional<Tensor>& lo, const optional<Tensor>& hi) {
  if (lo && hi) return clip(x, *lo, *hi);
  return lo ? maximum(x, *lo) : hi ? minimum(x, *hi) : copy(x);
}

Tensor diff_with_ends(Tensor x, int axis, const optional<Tensor>& prepend,
                      const optional<Tensor>& append) {
  return diff(with_ends(x, axis, prepend, append), axis);
}

Tensor length(const Given& x) {
  if (const auto* tuple = x.object.get<Tuple>()) return tuple->items().size();
  if (const auto* list = x.object.get<List>()) return list->length;
  if (const auto* items = x.object.get<Iterable>()) return items->count;
  if (const auto* dict = x.object.get<Dict>()) return dict->keys.items().size();
  const Tensor* tensor = x.object.get<Tensor>();
  if (!tensor || tensor->ndim() == 0) x.refuse("a tuple or a tensor with an axis");
  return tensor->shape()[0];
}

Tensor transpose_to(Tensor x, const Given& order) {
  const Tuple* tuple = order.object.get<Tuple>();
  const bool is_alone = tuple != nullptr && tuple->items().size() == 1;
  if (is_alone && tuple->items()[0].get<None>()) return transpose(x);
  const std::vector<int> axes = as<Axes>(order).list.value_or(std::vector<int>{});
  return axes.empty() ? transpose(x) : permute(x, axes);
}

// The shifts of a tuple keep their own types, which one tensor of them would not.
Tensor roll_by(Tensor x, const Given& shift, const Axes& axes) {
  return roll(x, shift.object.get<Tuple>() ? as<Tensors>(shift) : Tensors{as<Tensor>(shift)}, axes);
}

// The type of the overload whose last parameter is an axis that may be None.
template <class... Leading>
using OrFlattened = Tensor (*)(Leading..., optional<int>);

template <Tensor (*Spread)(Tensor, const Axes&, bool, int)>
Tensor with_ddof(Tensor x, const Axes& axes, int ddof, bool keepdims) {
  return Spread(x, axes, keepdims, ddof);
}

Tensor count_values(Tensor x, const optional<Tensor>& weights, const optional<Tensor>& minlength) {
  if (!minlength) {
    fail("a shape cannot depend on data, so bincount needs its length: bincount(x, minlength=n)");
  }
  return bincount(x, *minlength, weights);
}

std::array<Tensor, 2> count_bins(Tensor x, const Given& bins, const Given& range,
                                 optional<bool> density, const optional<Tensor>& weights) {
  if (bins.object.get<std::string>()) {
    bins.refuse("a number of bins or their edges, since a shape cannot depend on data");
  }
  const auto ends = as<optional<Tensors>>(range);
  if (ends && ends->size() != 2) range.refuse("a pair (low, high)");
  return histogram(x, as<Tensor>(bins),
                   ends ? optional(std::pair((*ends)[0], (*ends)[1])) : std::nullopt,
                   density.value_or(false), weights);
}

// clang-format off
std::vector<Builtin> making() {
  return {
    {"array(x, dtype=None)", array_of, "A new tensor from a nested list, a number or a tensor."},
    {"copy(x)", catenc::copy, "A new tensor that shares nothing with x."},
    {"zeros(shape, dtype=None)", zeros, "All 0."},
    {"ones(shape, dtype=None)", ones, "All 1."},
    {"full(shape, value, dtype=None)", full, "All `value`: the default float for a float, and i64 for an integer."},
    {"empty(shape, dtype=None)", catenc::empty, "Zeros, which are not written if they are filled later."},
    {"zeros_like(x, dtype=None)", zeros_like, "All 0, in the shape and type of x."},
    {"ones_like(x, dtype=None)", ones_like, "All 1, likewise."},
    {"full_like(x, value, dtype=None)", full_like, "All `value`, likewise."},
    {"empty_like(x, dtype=None)", empty_like, "Zeros, likewise."},
    {"arange(start, stop=None, step=1, dtype=None)", arange_from, "From start up to but without stop; `arange(n)` starts at 0."},
    {"linspace(start, stop, num=50, endpoint=True, dtype=None)", linspace, "`num` evenly spaced values."},
    {"astype(x, dtype)", astype, "x converted; the same as `f32(x)` for the type f32."},
    {"bitcast(x, dtype)", catenc::bitcast, "The same bits in a type of the same width."},
    {"pi", +[] { return Tensor(std::numbers::pi); }, "3.14159..., as a weak float."},
    {"inf", +[] { return Tensor(Limits::infinity()); }, "Positive infinity."},
    {"nan", +[] { return Tensor(Limits::quiet_NaN()); }, "Not a number."},
  };
}

std::vector<Builtin> elementwise() {
  return {
    {"where(condition, a, b)", where, "a where the condition holds, and b elsewhere."},
    {"minimum(a, b)", minimum, "The lesser; NaN propagates, and -0 is below +0."},
    {"maximum(a, b)", maximum, "The greater, likewise."},
    {"clip(x, lo=None, hi=None)", clip_sides, "x held within [lo, hi]."},
    {"abs(x)", catenc::abs, "The absolute value."},
    {"sign(x)", sign, "-1, 0 or 1."},
    {"floor(x)", catenc::floor, "Rounded down."},
    {"ceil(x)", catenc::ceil, "Rounded up."},
    {"round(x)", catenc::round, "Rounded to the nearest whole number, ties to even."},
    {"sqrt(x)", catenc::sqrt, "The square root."},
    {"rsqrt(x)", rsqrt, "1 / sqrt(x)."},
    {"fma(a, b, c)", catenc::fma, "a * b + c, rounded once."},
    {"exp(x)", catenc::exp, "e to the power x."},
    {"expm1(x)", catenc::expm1, "exp(x) - 1, accurate near 0."},
    {"log(x)", catenc::log, "The natural logarithm."},
    {"log1p(x)", catenc::log1p, "log(1 + x), accurate near 0."},
    {"sin(x)", catenc::sin, "The sine, of radians."},
    {"cos(x)", catenc::cos, "The cosine, of radians."},
    {"tanh(x)", catenc::tanh, "The hyperbolic tangent."},
    {"erf(x)", catenc::erf, "The error function."},
    {"erfinv(x)", erfinv, "Its inverse."},
    {"isnan(x)", catenc::isnan, "Whether x is NaN."},
    {"isfinite(x)", catenc::isfinite, "Whether x is neither infinite nor NaN."},
    {"rotl(x, count)", catenc::rotl, "An integer's bits rotated left."},
  };
}

std::vector<Builtin> shapes() {
  return {
    {"shape(x)", +[](Tensor x) { return x.shape(); }, "The extents, as a tuple; also `x.shape`."},
    {"ndim(x)", +[](Tensor x) { return Tensor(x.ndim()); }, "The number of axes; also `x.ndim`."},
    {"size(x)", +[](Tensor x) { return x.size(); }, "The number of elements; also `x.size`."},
    {"dtype(x)", +[](Tensor x) { return x.dtype(); }, "The element type; also `x.dtype`."},
    {"len(x)", length, "The first extent of a tensor, or the length of a tuple."},
    {"reshape(x, *shape)", reshape, "The elements in another shape: a view where NumPy's is. One extent may be -1."},
    {"transpose(x, *axes)", transpose_to, "A view with the axes reversed, or in the order given."},
    {"permute(x, *axes)", permute, "A view with the axes in the order given."},
    {"T(x)", transpose, "A view with the axes reversed; also `x.T`."},
    {"broadcast_to(x, shape)", broadcast_to, "A read-only view that repeats x."},
    {"flip(x, axis=None)", flip, "A view that runs backwards along the axes."},
    {"roll(x, shift, axis=None)", roll_by, "The elements moved along an axis, wrapping round. Tuples of shifts and axes are paired."},
    {"concatenate(tensors, axis=0)", OrFlattened<const Tensors&>{concatenate}, "Joined along an axis that they have; with `axis=None`, flattened first."},
    {"stack(tensors, axis=0)", stack, "Joined along a new axis."},
    {"take(x, indices, axis=None)", take, "The slices at the indices."},
    {"take_along_axis(x, indices, axis=-1)", OrFlattened<Tensor, Tensor>{take_along_axis}, "In each row, the elements at that row's indices; with `axis=None`, x is flattened first."},
  };
}

std::vector<Builtin> reductions() {
  return {
    {"sum(x, axis=None, *, keepdims=False)", sum, "The sum; 64-bit for integers and bools."},
    {"mean(x, axis=None, *, keepdims=False)", mean, "The mean."},
    {"var(x, axis=None, *, ddof=0, keepdims=False)", with_ddof<var>, "The variance, with the divisor n - ddof."},
    {"std(x, axis=None, *, ddof=0, keepdims=False)", with_ddof<stddev>, "Its square root."},
    {"prod(x, axis=None, *, keepdims=False)", prod, "The product."},
    {"min(x, *, axis=None, keepdims=False)", catenc::min, "The least element.",
     "write minimum(a, b) for the lesser of two values, or min(x, axis=0) along an axis"},
    {"max(x, *, axis=None, keepdims=False)", catenc::max, "The greatest element.",
     "write maximum(a, b) for the greater of two values, or max(x, axis=0) along an axis"},
    {"argmin(x, axis=None, *, keepdims=False)", argmin, "The index of the first least element, or of the first NaN."},
    {"argmax(x, axis=None, *, keepdims=False)", argmax, "The index of the first greatest element, or of the first NaN."},
    {"any(x, axis=None, *, keepdims=False)", any, "Whether some element is not zero."},
    {"all(x, axis=None, *, keepdims=False)", all, "Whether no element is zero."},
    {"cumsum(x, axis=None)", cumsum, "The running sum."},
    {"cumprod(x, axis=None)", cumprod, "The running product."},
    {"cummin(x, axis=None)", cummin, "The least so far, as NumPy's `minimum.accumulate`."},
    {"cummax(x, axis=None)", cummax, "The greatest so far, likewise."},
    {"diff(x, *, axis=-1, prepend=None, append=None)", diff_with_ends, "Each element less the one before it, once those ends are joined on."},
  };
}

std::vector<Builtin> whole_tensor() {
  return {
    {"matmul(a, b)", matmul, "The matrix product; also `a @ b`."},
    {"softmax(x, axis=-1)", softmax, "exp(x), scaled to sum to 1 along the axis."},
    {"sort(x, axis=-1)", OrFlattened<Tensor>{catenc::sort}, "A sorted copy: stable, with NaN last. With `axis=None`, x is flattened first."},
    {"argsort(x, axis=-1)", OrFlattened<Tensor>{argsort}, "The indices that sort x, likewise."},
    {"quantile(x, q, axis=None, *, keepdims=False)", quantile, "The quantiles q, interpolated linearly. Between a number and an infinity lies that infinity."},
    {"searchsorted(a, v, *, right=False)", searchsorted, "How many elements of the sorted vector a are below each of v; with `right`, or equal to it."},
    {"bincount(x, weights=None, minlength=None)", count_values, "How often each integer occurs. `minlength` is required, and is the exact length."},
    {"histogram(x, bins=10, range=None, density=False, weights=None)", count_bins, "The counts, or the sums of the weights, and the edges. `bins` is a number of equal bins, or a vector of edges; `density` scales them to an area of 1. Equal bins so narrow that two edges round to one number are an error."},
  };
}

std::vector<Builtin> ciphers() {
  return {
    {"threefry2x32(k0, k1, c0, c1)", threefry2x32, "Threefry2x32-20 on u32 words; gives a tuple of 2."},
    {"philox4x32(k0, k1, c0, c1, c2, c3)", philox4x32, "Philox4x32-10 on u32 words; gives a tuple of 4."},
  };
}
// clang-format on

std::vector<Builtin> numpys_others() {
  std::vector<Builtin> rows;
  for (const auto part : {numpy_editing, numpy_summaries, numpy_algebra})
    std::ranges::move(part(), std::back_inserter(rows));
  return rows;
}

}  // namespace

std::vector<BuiltinGroup> tensor_builtins() {
  return {{"Making tensors", making()},
          {"Elementwise", elementwise()},
          {"Shapes", shapes()},
          {"Arranging", arranging_builtins()},
          {"Reductions and scans", reductions()},
          {"Products, sorts and counts", whole_tensor()},
          {"Statistics", statistics_builtins()},
          {"Linear algebra", linalg_builtins()},
          {"Ciphers", ciphers()},
          {"NumPy's other functions", numpys_others()}};
}

}  // namespace catenc::front
