// NumPy's other functions that summarise, compare, integrate and smooth data.
#include <catenc/arrange.h>
#include <catenc/statistics.h>
#include <fmt/format.h>

#include <cmath>

#include "front/builtins/array_builtins.h"
#include "front/operations/arranging.h"
#include "front/operations/edges.h"
#include "front/operations/matrices.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc::front {
namespace {

using std::optional;

Tensor nan_as(const Tensor& x, double value) {
  return aasm::is_float(x.dtype()) ? where(isnan(x), value, x) : x;
}

Tensor count_numbers(const Tensor& x, const Axes& axes, bool keepdims) {
  return count_nonzero(x == x, axes, keepdims);
}

Tensor nan_sum(Tensor x, const Axes& axes, bool keepdims) {
  return sum(nan_as(x, 0), axes, keepdims);
}

Tensor nan_mean(Tensor x, const Axes& axes, bool keepdims) {
  return convert(nan_sum(in_f64(x), axes, keepdims) / count_numbers(x, axes, keepdims),
                 floating(type_of(x)));
}

template <bool IsRoot>
Tensor nan_spread(Tensor x, const Axes& axes, int ddof, bool keepdims) {
  const Tensor gaps = where(x == x, in_f64(x) - nan_mean(in_f64(x), axes, true), 0);
  const Tensor divisor = count_numbers(x, axes, keepdims) - ddof;
  const Tensor variance = where(divisor > 0, sum(gaps * gaps, axes, keepdims) / divisor, NAN);
  return convert(IsRoot ? sqrt(variance) : variance, floating(type_of(x)));
}

template <bool IsGreatest>
Tensor nan_extreme(Tensor x, const Axes& axes, bool keepdims) {
  const Tensor extreme = IsGreatest ? max(nan_as(x, -INFINITY), axes, keepdims)
                                    : min(nan_as(x, INFINITY), axes, keepdims);
  return aasm::is_float(x.dtype()) ? where(any(x == x, axes, keepdims), extreme, NAN) : extreme;
}

Tensor is_among(Tensor x, Tensor set, bool /*assume_unique*/, bool invert) {
  const JumpName named("isin");
  const Type type = comparing_type(x, set);
  const Tensor sought = convert(x, type);
  const Tensor sorted = sort(convert(set, type), std::nullopt);
  const Value place = value_of(searchsorted(sorted, sought));
  const Value found = (place < shape_of(sorted)[0]) & (item_of(sorted, place) == value_of(sought));
  return make_tensor(invert ? ~found : found, shape_of(x));
}

Tensor are_equal(Tensor a, Tensor b, bool equal_nan) {
  const Values& shape = shape_of(a);
  const Values& other = shape_of(b);
  Value is_alike = truth_value(shape.size() == other.size());
  if (is_false(is_alike)) return make_tensor(is_alike);
  Values source = aasm::indices(shape);
  for (std::size_t k = 0; k < shape.size(); ++k) {
    is_alike = is_alike & (shape[k] == other[k]);
    if (shape[k].id != other[k].id) source[k] = clamped(source[k], other[k]);
  }
  const Tensor aligned = make_tensor(element_at(value_of(b), other, source), shape, is_weak(b));
  const Tensor same = a == aligned;
  return make_tensor(is_alike) & all(equal_nan ? same | ((a != a) & (aligned != aligned)) : same);
}

Tensor trapezoid(Tensor y, const optional<Tensor>& x, Tensor dx, int axis) {
  const Tensor heights = move_axes(convert(y, floating(type_of(y))), {axis}, {-1});
  const Tensor widths = !x ? dx : diff(x->ndim() == 1 ? *x : move_axes(*x, {axis}, {-1}));
  const Tensor both =
      heights[{Ellipsis{}, Slice{.start = 1}}] + heights[{Ellipsis{}, Slice{.stop = -1}}];
  return sum(widths * both / 2, -1);
}

// Central differences, and one-sided ones at the ends.
Tensor slopes_along(const Tensor& f, const Tensor& spacing, int axis) {
  const Type type = floating(type_of(f));
  const Tensor y = move_axes(convert(f, type), {axis}, {-1});
  const Values& shape = shape_of(y);
  const Value count = shape.back();
  require(count >= 2, "gradient needs at least 2 elements along its axis, not {}", {count});
  const Value i = aasm::indices(shape).back();
  const Value before = max(i - 1, 0);
  const Value after = clamped(i + 1, count);
  const auto y_at = [&](Value place) {
    Values source = aasm::indices(shape);
    source.back() = place;
    return element_at(value_of(y), shape, source);
  };
  const Value rise = y_at(after) - y_at(before);
  Value slope;
  if (spacing.ndim() == 0) {
    slope = rise / (cast(after - before, type.dtype) * value_of(astype(spacing, type.dtype)));
  } else {
    require_vector(spacing, "gradient: the coordinates");
    require_of_shapes(shape_of(spacing)[0] == count,
                      "gradient: the coordinates have the shape {}, and the axis has {}",
                      {shape_of(spacing), {count}});
    const Tensor x = in_f64(spacing);
    const Value back = cast(item_of(x, i) - item_of(x, before), type.dtype);
    const Value ahead = cast(item_of(x, after) - item_of(x, i), type.dtype);
    const Value weighted =
        (y_at(after) - y_at(i)) * (back / ahead) + (y_at(i) - y_at(before)) * (ahead / back);
    slope = select(after - before == 2, weighted, rise) / (back + ahead);
  }
  return move_axes(make_tensor(slope, shape, type.weak), {-1}, {axis});
}

Object gradient(Tensor f, Tensor spacing, const Axes& axes) {
  Tensors slopes;
  for (const int axis : listed_axes(axes, shape_of(f).size())) {
    slopes.push_back(slopes_along(f, spacing, axis));
  }
  return slopes.size() == 1 ? Object(slopes[0]) : tuple_of(slopes);
}

Tensor convolve(Tensor a, Tensor v, const Given& mode) {
  const Type type = common_type({a, v});
  const Type wide = aasm::is_float(type.dtype) ? Type{DType::F64} : Type{DType::I64};
  const Tensor first = convert(convert(with_rank(a, 1), type), wide);
  const Tensor second = convert(convert(with_rank(v, 1), type), wide);
  require_vector(first, "convolve: 'a'");
  require_vector(second, "convolve: 'v'");
  const Value n = shape_of(first)[0];
  const Value m = shape_of(second)[0];
  const Value few = as_extent(min(n, m));
  const Value many = as_extent(max(n, m));
  require(few > 0, "convolve needs at least one element in each vector");
  const auto either = [&](Value is_first, Value count) {
    const Value k = aasm::indices({count})[0];
    return make_tensor(select(is_first, item_of(first, k), item_of(second, k)), {count});
  };
  const Tensor longer = either(n >= m, many);
  const Tensor shorter = either(n < m, few);

  const auto name = as<std::string>(mode);
  if (name != "full" && name != "same" && name != "valid") mode.refuse("'full', 'same' or 'valid'");
  const Value skipped = name == "full" ? i64(0) : name == "same" ? (few - 1) / 2 : few - 1;
  const Values shape{name == "same" ? many : as_extent(many + few - 1 - 2 * skipped)};
  const Value k = aasm::indices(shape)[0] + skipped;
  const Value total = over(aasm::Op::Add, few, [&](Value j) {
    return select((j <= k) & (k - j < many), item_of(longer, k - j) * item_of(shorter, j), 0);
  });
  return make_tensor(cast(total, type.dtype), shape, type.weak);
}

}  // namespace

// clang-format off
std::vector<Builtin> numpy_summaries() {
  return {
    {"np.nansum(a, axis=None, *, keepdims=False)", nan_sum, "`sum` of the elements that are not NaN."},
    {"np.nanmean(a, axis=None, *, keepdims=False)", nan_mean, "`mean`, likewise; NaN if there are none."},
    {"np.nanvar(a, axis=None, *, ddof=0, keepdims=False)", nan_spread<false>, "`var`, likewise."},
    {"np.nanstd(a, axis=None, *, ddof=0, keepdims=False)", nan_spread<true>, "`std`, likewise."},
    {"np.nanmin(a, axis=None, *, keepdims=False)", nan_extreme<false>, "`min`, likewise."},
    {"np.nanmax(a, axis=None, *, keepdims=False)", nan_extreme<true>, "`max`, likewise."},
    {"np.isin(element, test_elements, assume_unique=False, invert=False)", is_among, "Whether each element is among the others."},
    {"np.array_equal(a1, a2, equal_nan=False)", are_equal, "Whether the shapes and all the elements are equal."},
    {"np.trapezoid(y, x=None, dx=1.0, axis=-1)", trapezoid, "The integral, by the trapezoid rule."},
    {"np.gradient(f, spacing=1.0, *, axis=None)", gradient, "The slope along each axis, by central differences. `spacing` is one step, or the coordinates."},
    {"np.convolve(a, v, mode='full')", convolve, "The convolution of two vectors: 'full', 'same' or 'valid'."},
  };
}
// clang-format on

}  // namespace catenc::front
