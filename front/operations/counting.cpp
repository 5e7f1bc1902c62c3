// bincount and histogram, which add into bins by a scatter.
#include <catenc/statistics.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "front/algorithms/reducers.h"
#include "front/operations/edges.h"
#include "front/operations/matrices.h"
#include "front/trace/bounds.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {
namespace {

using namespace front;

// The sum of the weights in each bin. A bin that is out of range is skipped.
Value add_up(Value bin, Value weight, const Values& shape, Value bins) {
  const Value source = aasm::axis(0, element_count(shape));
  const Value target = aasm::axis(0, bins);
  const Values index = aasm::unravel(source, shape);
  const Value totals = aasm::scatter(target, source, like(weight, 0), element_at(bin, shape, index),
                                     element_at(weight, shape, index), aasm::ScatterMode::Add);
  return aasm::at(totals, {{{target, aasm::indices({bins})[0]}}});
}

// An end of the range, as an f64. One from a list keeps its digits, unless the data are f32 or
// narrower.
Value bound_of(Tensor x, const Tensor& data) {
  if (floating(type_of(data)).dtype == DType::F64) widen(x);
  if (x.ndim() != 0) fail("the range of a histogram is two numbers");
  return simplified(cast(value_of(x), DType::F64));
}

// The least or the greatest element, as an f64.
Value extreme_or(double if_empty, aasm::Op op, const Tensor& x) {
  const Values& shape = shape_of(x);
  const Flattening flat = flatten_axes(shape, std::vector(shape.size(), true));
  const DType type = x.dtype() == DType::Bool ? DType::U8 : x.dtype();
  const Value extreme = aasm::reduce(flat.axis, {flat.elements(value_of(x))},
                                     operator_reducer(op, x.dtype(), type), flat.order)[0];
  return simplified(select(simplified(flat.count > 0), cast(extreme, DType::F64), if_empty));
}

// Whether an element is beyond an end of the range, where both are integers. The edges cannot tell,
// since an f64 rounds integers above 2^53.
Value is_beyond(const Tensor& x, const std::pair<Tensor, Tensor>& range) {
  Value beyond = truth_value(false);
  if (aasm::width(x.dtype()) < 64 || !aasm::is_integer(x.dtype())) return beyond;
  if (aasm::is_integer(range.first.dtype())) beyond = beyond | value_of(x < range.first);
  if (aasm::is_integer(range.second.dtype())) beyond = beyond | value_of(x > range.second);
  return beyond;
}

struct Binned {
  Value bin;  // of each element, and out of range if it is in none
  Value count;
  Tensor edges;
};

Binned equal_bins(const Tensor& x, const Tensor& bins,
                  const std::optional<std::pair<Tensor, Tensor>>& range) {
  const Value count = extents_of(bins)[0];
  require(count > 0, "a histogram needs at least one bin");
  const Value from = range ? bound_of(range->first, x) : extreme_or(0, aasm::Op::Min, x);
  const Value to = range ? bound_of(range->second, x) : extreme_or(1, aasm::Op::Max, x);
  require((from <= to) & (abs(from) < INFINITY) & (abs(to) < INFINITY),
          range ? "the range of a histogram must be finite and rising, not ({}, {})"
                : "the data of a histogram must be finite, but lie in ({}, {}); give it a range",
          {from, to});
  require(to - from < INFINITY, "the range ({}, {}) of a histogram is too wide for f64",
          {from, to});
  const Value is_point = hold(from) == hold(to);
  const Value low = select(is_point, from - 0.5, from);
  const Value high = select(is_point, to + 0.5, to);

  Type type = floating(type_of(x));
  if (aasm::is_half(type.dtype)) type.dtype = DType::F32;
  const Value width = (high - low) / cast(count, DType::F64);
  const auto edge = [&](Value k) {
    return cast(select(k == count, high, cast(k, DType::F64) * width + low), type.dtype);
  };
  require(holds_for_each(count, [&](Value k) { return edge(k) < edge(k + 1); }),
          fmt::format("cannot cut the range ({{}}, {{}}) into {{}} bins whose edges differ in {}; "
                      "use fewer bins, or another range",
                      aasm::name(type.dtype)),
          {from, to, count});

  // Rounding may put the estimate one bin off, so the edges that are returned have the last word.
  const Value value = cast(value_of(x), type.dtype);
  const Value last = count - 1;
  const Value guess = aasm::min(cast((cast(value, DType::F64) - low) / width, DType::I64), last);
  const Value bin = select(value < edge(guess), aasm::max(guess - 1, 0),
                           select(value >= edge(guess + 1), aasm::min(guess + 1, last), guess));
  Value inside = (value >= edge(i64(0))) & (value <= edge(count));
  if (range) inside = inside & (is_point | ~is_beyond(x, *range));
  const Values edges{as_extent(count + 1)};
  return {select(inside, aasm::max(bin, 0), -1), count,
          make_tensor(edge(aasm::indices(edges)[0]), edges, type.weak)};
}

// Each bin holds its lower edge, and the last its upper one too.
Binned between_edges(const Tensor& x, const Tensor& edges) {
  require_vector(edges, "histogram: 'bins'");
  const Value count = as_extent(shape_of(edges)[0] - 1);
  require(count > 0, "a histogram needs at least two edges");
  require(never_falls(edges), "the edges of a histogram must rise, and hold no NaN");
  const Type type = comparing_type(x, edges);
  const Tensor values = convert(x, type);
  const Tensor ends = convert(edges, type);
  const Value last = element_at(value_of(ends), shape_of(ends), {count});
  const Value after = value_of(searchsorted(ends, values, true));
  return {select(value_of(values) == last, count, after) - 1, count, copy(edges)};
}

// The total weight in each bin, as an i64, u64 or f64.
Value weigh(const Binned& binned, const Tensor& x, const Tensor& weights) {
  const Values& shape = shape_of(x);
  const Values& own = shape_of(weights);
  Value is_alike = truth_value(own.size() == shape.size());
  for (std::size_t k = 0; k < std::min(own.size(), shape.size()); ++k) {
    is_alike = simplified(is_alike & simplified(own[k] == shape[k]));
  }
  require_of_shapes(is_alike, "a histogram needs weights in the shape of its data, {}, not {}",
                    {shape, own});
  const DType type = weights.dtype();
  const DType wide = aasm::is_float(type) ? DType::F64 : type == DType::U64 ? type : DType::I64;
  return add_up(binned.bin, cast(broadcast_value(weights, shape), wide), shape, binned.count);
}

}  // namespace

Tensor bincount(Tensor x, Tensor length, const std::optional<Tensor>& weights) {
  if (aasm::is_float(x.dtype())) {
    fail(fmt::format("bincount counts integers, not {}; use histogram", aasm::name(x.dtype())));
  }
  const Values& shape = shape_of(x);
  const Values bins = extents_of(length);
  const Value bin = cast(value_of(x), DType::I64);
  if (!is_within(bin, bins[0])) {
    require(cast(bin, DType::U64) < cast(bins[0], DType::U64),
            "bincount cannot count {} with a length of {}; clip the values or raise the length",
            {value_of(x), bins[0]}, shape);
  }
  if (!weights) return derived(make_tensor(add_up(bin, i64(1), shape, bins[0]), bins), {x});
  const Type type = floating(type_of(*weights));
  const Value weight = cast(broadcast_value(*weights, shape), DType::F64);
  return derived(
      make_tensor(cast(add_up(bin, weight, shape, bins[0]), type.dtype), bins, type.weak), {x});
}

std::array<Tensor, 2> histogram(Tensor x, Tensor bins,
                                const std::optional<std::pair<Tensor, Tensor>>& range) {
  return histogram(std::move(x), std::move(bins), range, false);
}

std::array<Tensor, 2> histogram(Tensor x, Tensor bins,
                                const std::optional<std::pair<Tensor, Tensor>>& range, bool density,
                                const std::optional<Tensor>& weights) {
  const JumpName named("histogram");
  const Binned binned = bins.ndim() == 0 ? equal_bins(x, bins, range) : between_edges(x, bins);
  const Tensor totals = make_tensor(
      weights ? weigh(binned, x, *weights) : add_up(binned.bin, i64(1), shape_of(x), binned.count),
      {binned.count});
  if (density) {
    const Tensor shares = in_f64(totals) / diff(in_f64(binned.edges)) / in_f64(sum(totals));
    return {convert(shares, {DType::F64, true}), binned.edges};
  }
  const bool is_rounded = weights && aasm::is_float(weights->dtype());
  return {is_rounded ? convert(totals, type_of(*weights)) : totals, binned.edges};
}

}  // namespace catenc
