// Step t of the shuffle swaps place t with a partner from t on, and place t is then final. The
// array is never made. Each place finds its own value instead, by following its partner back
// through the earlier swaps: whatever step t left at its partner had been at place t.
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

// A vector of -1, after each value in turn has been written at its place, which is below `length`.
Tensor last_written(Value length, Value places, Value values, const Values& shape) {
  const Tensor target = front::make_tensor(front::i64(-1), {length});
  const Tensor index = front::make_tensor(places, shape);
  front::record_bounds(index, 0, front::make_tensor(length, {}, true));
  target.set({index}, front::make_tensor(values, shape));
  return target;
}

// Each place looks only at the steps that moved its value, which are few.
Value follow_swaps(const Tensor& partners, Value place) {
  const Values& shape = front::shape_of(partners);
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
  return aasm::loop_per_element(std::numeric_limits<std::int64_t>::max(),
                                {first >= 0, select(first >= 0, first, partner)}, back)[1];
}

}  // namespace

Tensor distinct_indices(Value population, Value count) {
  const Draw draw({count}, 2);
  const Value place = aasm::indices(draw.shape())[0];
  const Value is_wide = front::simplified(population > 0xFFFFFFFF);
  const Tensor partners = draw.result(
      place + index_below(draw.words(), max(population - place, 1), is_wide), DType::I64);
  const aasm::Bits known = count.constant_value().value_or(kMostSwapsUndone + 1);
  return draw.result(known <= kMostSwapsUndone
                         ? undo_each_swap(partners, place, static_cast<std::int64_t>(known))
                         : follow_swaps(partners, place),
                     DType::I64);
}

}  // namespace catenc::samplers
