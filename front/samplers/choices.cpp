// The samplers of random.h that choose among items, or put them in an order.
#include <catenc/distributions.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "aasm/graph/operator_reducer.h"
#include "aasm/random/ciphers.h"
#include "front/algorithms/bisect.h"
#include "front/samplers/distinct.h"
#include "front/samplers/draw.h"
#include "front/samplers/formulas.h"
#include "front/samplers/numpy_forms.h"
#include "front/samplers/parameters.h"
#include "front/samplers/rounding.h"
#include "front/trace/bounds.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {

using namespace samplers;
using front::drawn;

namespace {

Tensor bounded_by(Tensor indices, Value count) {
  front::record_bounds(indices, 0, front::make_tensor(count, {}, true));
  return indices;
}

// The u64 of `bits`, which are never Sobol points.
Tensor sort_keys(const Values& shape) {
  const Draw draw(shape, 2, Method::Ordering);
  return draw.result(aasm::join_words(draw.words()[0], draw.words()[1]), DType::U64);
}

// Indices along the last axis of the f64 weights, in proportion to them.
Tensor by_weight(const Tensor& weights, const Shape& size) {
  const Values& shape = front::shape_of(weights);
  const Tensor cumulative = cumsum(weights, -1);

  // The row of weights that each element of the draw is from.
  const Values rows(shape.begin(), shape.end() - 1);
  const Draw draw(size.empty() ? rows : draw_shape(size), 2);
  Values index;
  for (const Value row : aasm::indices(rows))
    index.push_back(draw.of(front::make_tensor(row, rows)));
  const auto mass_up_to = [&](Value last) {
    Values place = index;
    place.push_back(last);
    return front::element_at(front::value_of(cumulative), shape, place);
  };

  // The target is below the total, and a class without mass never is the first to pass it.
  const Value last = front::simplified(max(shape.back() - 1, 0));
  const Value target = unit(draw.words()) * mass_up_to(last);
  return draw.result(front::bisect(last, [&](Value k) { return mass_up_to(k) > target; }),
                     DType::I64);
}

// choice's p as f64.
Tensor checked_chances(Tensor p, Value population) {
  front::jump({p}, "a draw of choice");
  require_axis(p, "choice's p", true);
  front::widen_probability(p);
  const Value length = front::shape_of(p)[0];
  front::require(length == population, "choice's p has {} probabilities for {} items",
                 {length, population});
  require_not_negative(p, DType::F64, "choice's p");
  Tensor chances = astype(p, DType::F64);
  const Value total = front::value_of(sum(chances));
  front::require(abs(total - 1) <= std::sqrt(epsilon(p.dtype())),
                 "choice's p must add up to 1, but adds up to {}; divide it by its sum", {total});
  return chances;
}

// The items in the order in which they arrive, each after an exponential time at its own rate. That
// is the law of choosing one after another from those that are left.
Tensor by_arrival(const Tensor& chances, Value count) {
  const Value possible = front::value_of(sum(chances > 0));
  front::require(count <= possible,
                 "choice cannot take {} items without replacement, since only {} have a p above 0",
                 {count, possible});
  const Draw draw(front::shape_of(chances), 2, Method::Ordering);
  const Value rate = draw.of(chances) * 0x1p512;  // so that no time overflows
  const Value time = select(rate > 0, samplers::standard_exponential(draw.words()) / rate,
                            std::numeric_limits<double>::infinity());
  // As a slice, so that only the first places are sorted.
  const Tensor first =
      argsort(draw.result(time, DType::F64))[Slice{{}, front::make_tensor(count, {}, true)}];
  const Values& kept = front::shape_of(first);
  const Value place = front::clamped(aasm::indices({count})[0], kept[0]);
  return front::make_tensor(front::element_at(front::value_of(first), kept, {place}), {count});
}

Tensor chosen_indices(Value population, const Shape& size, bool replace,
                      const std::optional<Tensor>& p) {
  const Values shape = draw_shape(size);
  const Value count = front::as_extent(front::element_count(shape));
  front::require((population > 0) | (count == 0),
                 "choice needs at least one item to choose from, but has {}", {population});
  if (replace && p) return by_weight(checked_chances(*p, population), size);
  if (replace) {
    const Draw draw(shape, 2);
    const Value is_wide = front::simplified(population > 0xFFFFFFFF);
    return draw.result(index_below(draw.words(), population, is_wide), DType::I64);
  }
  front::require((count <= population) | (count == 0),
                 "choice cannot take {} of {} items without replacement", {count, population});
  const Tensor flat =
      p ? by_arrival(checked_chances(*p, population), count) : distinct_indices(population, count);
  return front::make_tensor(
      front::element_at(front::value_of(flat), {count}, {front::flat_index(shape)}), shape);
}

// pick(items), where a list of numbers gives what an array of them would, and keeps its digits.
Tensor picked_from(const Tensor& items, const std::function<Tensor(const Tensor&)>& pick) {
  const bool is_list = front::is_weak(items) || front::has_digits(items);
  if (!is_list) return pick(items);
  if (!aasm::is_float(items.dtype())) return pick(front::convert(items, {items.dtype()}));
  Tensor wide = pick(front::convert(items, {DType::F64}));
  if (front::default_float() == DType::F64) return wide;
  return front::make_listed(front::value_of(pick(astype(items, DType::F32))), front::value_of(wide),
                            front::shape_of(wide));
}

Tensor shuffled_copy(std::string_view sampler, const Tensor& x, int axis) {
  require_axis(x, fmt::format("{}'s x", sampler), false);
  const Tensor order = permutation(x.shape()[front::axis_number(axis, x.shape().size())]);
  return picked_from(x, [&](const Tensor& items) { return take(items, order, axis); });
}

// A permutation for each row of random u64 keys: their ranks in a short row, and their argsort in a
// long one. A rank is counted on its own, so the first cards of a deck cost little. The way that is
// not taken gets rows of length 0.
Value order_of_each_row(const Tensor& keys) {
  constexpr std::int64_t kLongestRanked = 64;
  const Values& shape = front::shape_of(keys);
  const Value length = shape.back();
  const Value is_short = front::simplified(length <= kLongestRanked);
  const auto in_row = [](Value value, const Values& rows, const Values& index, Value place) {
    Values there = index;
    there.back() = place;
    return front::element_at(value, rows, there);
  };
  const Values index = aasm::indices(shape);

  const auto ranks = [&](Value count) {
    // The place, in the low bits, breaks ties.
    const Value key = (front::value_of(keys) & ~std::uint64_t{kLongestRanked - 1}) |
                      cast(index.back(), DType::U64);
    const Value other = aasm::axis(shape.size(), count);
    const Value is_less = in_row(key, shape, index, other) < key;
    const auto counter = aasm::operator_reducer(aasm::Op::Add, DType::Bool, DType::I32);
    const Value rank = aasm::reduce(other, {is_less}, counter, aasm::Order::Sequential)[0];
    return front::clamped(cast(rank, DType::I64), length);
  };
  if (front::is_true(is_short)) return ranks(length);
  if (front::is_false(is_short)) return front::value_of(argsort(keys));

  Values sorted = shape;
  sorted.back() = front::as_extent(select(is_short, 0, length));
  const Value key = front::element_at(front::value_of(keys), shape, aasm::indices(sorted));
  const Value order = front::value_of(argsort(front::make_tensor(key, sorted)));
  return select(is_short, ranks(front::as_extent(select(is_short, length, 0))),
                in_row(order, sorted, index, front::clamped(index.back(), sorted.back())));
}

}  // namespace

Tensor categorical(Tensor logits, const Shape& size) {
  front::jump({logits}, "a draw of categorical");
  if (logits.ndim() == 0) front::fail("categorical's logits need an axis of classes");
  const Value classes = front::shape_of(logits).back();
  front::require(classes > 0, "categorical's logits need at least one class");

  const Tensor real =
      astype(logits, aasm::is_float(logits.dtype()) ? working_type(logits.dtype()) : DType::F64);
  const Tensor top = max(real, -1, true);
  require_that(top, is_finite(front::value_of(top)), "the greatest of categorical's logits",
               "finite");
  return drawn(bounded_by(by_weight(astype(exp(real - top), DType::F64), size), classes), {logits});
}

Tensor added::choice(Tensor a, const Shape& size, bool replace, std::optional<Tensor> p, int axis) {
  const bool is_count = a.ndim() == 0;
  const Value population = is_count
                               ? front::whole_number(a, "choice's a, if it is not an array,")
                               : front::shape_of(a)[front::axis_number(axis, a.shape().size())];
  const Tensor indices = bounded_by(chosen_indices(population, size, replace, p), population);
  Tensor result =
      is_count ? indices
               : picked_from(a, [&](const Tensor& items) { return take(items, indices, axis); });
  return p ? drawn(std::move(result), {a, *p}) : drawn(std::move(result), {a});
}

Tensor permutation(Tensor n, const Shape& size) {
  if (n.ndim() != 0) {
    front::fail("permutation takes a length; shuffle a tensor with x[permutation(x.shape[0])]");
  }
  Shape shape = size;
  shape.push_back(n);
  const Tensor keys = sort_keys(draw_shape(shape));
  return drawn(bounded_by(argsort(keys), front::shape_of(keys).back()), {n});
}

Tensor samplers::numpy_permutation(Tensor x, int axis) {
  if (x.ndim() == 0) return permutation(std::move(x));
  return drawn(shuffled_copy("permutation", x, axis), {x});
}

void added::shuffle(const Tensor& x, int axis) {
  front::write(x, shuffled_copy("shuffle", x, axis));
}

Tensor added::permuted(Tensor x, std::optional<int> axis) {
  if (!axis)
    return drawn(reshape(shuffled_copy("permuted", reshape(x, x.size()), 0), x.shape()), {x});
  const Values& shape = front::shape_of(x);
  const auto along = static_cast<std::ptrdiff_t>(front::axis_number(*axis, shape.size()));

  // The orders are drawn with the axis last, so that each line's words are neighbours.
  const auto moved_last = [&](auto list) {
    std::rotate(list.begin() + along, list.begin() + along + 1, list.end());
    return list;
  };
  const Value order = order_of_each_row(sort_keys(draw_shape(moved_last(x.shape()))));
  Values source = aasm::indices(shape);
  source.begin()[along] = front::element_at(order, moved_last(shape), moved_last(source));
  const auto pick = [&](const Tensor& items) {
    return front::make_tensor(front::element_at(front::value_of(items), shape, source), shape);
  };
  return drawn(picked_from(x, pick), {x});
}

}  // namespace catenc
