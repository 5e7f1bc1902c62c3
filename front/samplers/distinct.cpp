// Step t of the shuffle swaps place t with a partner from t on, and place t is then final. Three
// methods give those same values. Only one makes the array. In the others each place follows its
// partner back through the earlier swaps: whatever step t left at its partner had been at place t.
#include "front/samplers/distinct.h"

#include <limits>

#include "front/samplers/draw.h"
#include "front/samplers/formulas.h"
#include "front/trace/bounds.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::samplers {
namespace {

// Up to this many, a count that is a constant needs no sort.
constexpr aasm::Bits kMostSwapsUndone = 16;

// The array is made if it is about this many times as long as the sample, or shorter.
constexpr std::int64_t kSparsestArray = 4;

Value item_of(const Tensor& vector, Value place) {
  const Values& shape = front::shape_of(vector);
  return front::element_at(front::value_of(vector), shape, {front::clamped(place, shape[0])});
}

// Each place looks at every earlier step.
Value undo_each_swap(const Tensor& partners, Value place, std::int64_t count) {
  Value source = front::value_of(partners);
  for (std::int64_t step = count - 2; step >= 0; --step)
    source = select((place > step) & (source == item_of(partners, front::i64(step))), step, source);
  return source;
}

// Makes the swaps, in an array of the whole population.
Tensor make_each_swap(const Tensor& partners, Value population) {
  const Tensor length = front::make_tensor(population, {}, true);
  const Tensor items = arange(length);
  const auto checked = [&](Value place) {
    Tensor index = front::make_tensor(front::clamped(place, population));
    front::record_bounds(index, 0, length);
    return index;
  };
  loop(partners.size(), [&](const Tensor& step) {
    const Tensor here = checked(front::value_of(step));
    const Tensor there = checked(item_of(partners, front::value_of(step)));
    const Tensor mine = items[here];
    items.set({here}, items[there]);
    items.set({there}, mine);
  });
  return items;
}

// A vector of -1, after each value in turn has been written at its place, which is below `length`.
Tensor last_written(Value length, Value places, Value values, const Values& shape) {
  const Tensor target = front::make_tensor(front::i64(-1), {length});
  const Tensor index = front::make_tensor(places, shape);
  front::record_bounds(index, 0, front::make_tensor(length, {}, true));
  target.set({index}, front::make_tensor(values, shape));
  return target;
}

// Each place looks only at the steps that moved its value, which are few.
Tensor follow_swaps(const Tensor& partners) {
  const Values& shape = front::shape_of(partners);
  const Value place = aasm::indices(shape)[0];
  const Value count = shape[0];
  const Value partner = front::value_of(partners);

  // For each step, the latest before it with the same partner. A stable sort makes them neighbours.
  const Tensor order = argsort(partners);
  const Value step = front::value_of(order);
  const Value before = item_of(order, max(place - 1, 0));
  const Value repeats = (place > 0) & (item_of(partners, before) == item_of(partners, step));
  const Tensor earlier = last_written(count, step, select(repeats, before, -1), shape);

  // For each step, the latest before it whose partner was its place. One more item takes the rest.
  const Tensor filler =
      last_written(front::as_extent(count + 1),
                   select(partner == place, count, min(partner, count)), place, shape);

  const Value first = front::value_of(earlier);
  const auto back = [&](Value /*step*/, const Values& state) {
    const Value next = item_of(filler, state[1]);
    return Values{next >= 0, select(next >= 0, next, state[1])};
  };
  const Values start{first >= 0, select(first >= 0, first, partner)};
  return front::make_tensor(
      aasm::loop_per_element(std::numeric_limits<std::int64_t>::max(), start, back)[1], shape);
}

}  // namespace

Tensor distinct_indices(Value population, Value count) {
  const Draw draw({count}, 2, Method::Ordering);
  const Value place = aasm::indices(draw.shape())[0];
  const Value is_wide = front::simplified(population > 0xFFFFFFFF);
  const Tensor partners = draw.result(
      place + index_below(draw.words(), max(population - place, 1), is_wide), DType::I64);
  const aasm::Bits known = count.constant_value().value_or(kMostSwapsUndone + 1);
  if (known <= kMostSwapsUndone)
    return draw.result(undo_each_swap(partners, place, static_cast<std::int64_t>(known)),
                       DType::I64);
  if (!aasm::known_before_launch(population)) return follow_swaps(partners);

  // The sizes may be known only at the call, so the method that is not taken gets sizes of 0.
  const Value is_dense = front::simplified(population / kSparsestArray <= count);
  const auto partners_if = [&](Value taken) {
    const Values shape{front::as_extent(select(taken, count, 0))};
    return front::make_tensor(item_of(partners, aasm::indices(shape)[0]), shape);
  };
  const auto dense = [&] {
    return item_of(
        make_each_swap(partners_if(is_dense), front::as_extent(select(is_dense, population, 0))),
        place);
  };
  if (front::is_false(is_dense)) return follow_swaps(partners);
  if (front::is_true(is_dense)) return draw.result(dense(), DType::I64);
  const Value sparse = item_of(follow_swaps(partners_if(~is_dense)), place);
  return draw.result(select(is_dense, dense(), sparse), DType::I64);
}

}  // namespace catenc::samplers
