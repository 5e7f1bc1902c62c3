// bincount and histogram, which add into bins by a scatter.
#include <fmt/core.h>

#include <cmath>

#include "front/checks.h"
#include "front/elements.h"
#include "front/promotion.h"
#include "front/shapes.h"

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

Value bound_of(const Tensor& x) {
  if (x.ndim() != 0) fail("the range of a histogram is two numbers");
  return settled(cast(value_of(x), DType::F64));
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
  const Value count = extents_of(bins)[0];
  require(count > 0, "a histogram needs at least one bin");
  const Value from = bound_of(range ? range->first : min(x));
  const Value to = bound_of(range ? range->second : max(x));
  require((from <= to) & (to - from < INFINITY),
          "the range of a histogram must be finite and rising, not ({}, {})", {from, to});
  const Value low = select(from == to, from - 0.5, from);
  const Value high = select(from == to, to + 0.5, to);

  Type type = floating(type_of(x));
  if (aasm::is_half(type.dtype)) type.dtype = DType::F32;
  const Value width = (high - low) / cast(count, DType::F64);
  const auto edge = [&](Value k) {
    return cast(select(k == count, high, cast(k, DType::F64) * width + low), type.dtype);
  };

  // Rounding may put the estimate one bin off, so the edges that are returned have the last word.
  const Value value = cast(value_of(x), type.dtype);
  const Value last = count - 1;
  const Value guess = aasm::min(cast((cast(value, DType::F64) - low) / width, DType::I64), last);
  const Value bin = select(value < edge(guess), aasm::max(guess - 1, 0),
                           select(value >= edge(guess + 1), aasm::min(guess + 1, last), guess));
  const Value inside = (value >= edge(i64(0))) & (value <= edge(count));
  const Values edges{as_extent(count + 1)};
  return {make_tensor(add_up(select(inside, aasm::max(bin, 0), -1), i64(1), shape_of(x), count),
                      {count}),
          make_tensor(edge(aasm::indices(edges)[0]), edges, type.weak)};
}

}  // namespace catenc
