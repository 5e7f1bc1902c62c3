// Brownian motion as a bridge, in Levy's form: a sum of one tent function from each level.
//
// Count the times from 1 to n, with time 0 at place 0. Level 0 is a ramp up to place n. Each later
// level halves the intervals of the one before, which are aligned to powers of two, and has a tent
// on each with a normal of its own. For n = 6, with the normals' numbers at their peaks:
//
//   place      0  1  2  3  4  5  6
//   level 0    .  .  .  .  .  .  0
//   level 1    .  .  .  .  1  .  .
//   level 2    .  .  2  .  .  .  .
//   level 3    .  3  .  4  .  5  .
//
// No value waits for another, so nothing is written in a loop. The tents are the same for all
// paths, and the scheduler stores them once, and the normals for a tile of paths at a time.
#include <catenc/distributions.h>

#include <optional>

#include "front/algorithms/reducers.h"
#include "front/samplers/draw.h"
#include "front/samplers/formulas.h"
#include "front/samplers/parameters.h"
#include "front/samplers/rounding.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc {

using namespace samplers;

namespace {

// The f64 times of the places from 0 to `steps`.
class BridgeTimes {
 public:
  BridgeTimes(const std::optional<Tensor>& steps, std::optional<Tensor> times) {
    if (!steps && !times) front::fail("brownian needs steps or times, as in brownian(paths, 252)");
    if (steps) steps_ = front::extent_of(*steps);
    if (!times) return;
    require_axis(*times, "brownian's times", true);
    front::widen(*times);
    require_not_negative(*times, DType::F64, "brownian's times");
    const Value length = front::shape_of(*times)[0];
    if (steps)
      front::require(length == steps_, "brownian has {} times for {} steps", {length, steps_});
    steps_ = length;
    given_ = cast(front::value_of(*times), DType::F64);
    const Value earlier = at(aasm::indices({steps_})[0]);
    front::require(earlier <= *given_, "brownian's times must not decrease, but {} follows {}",
                   {*given_, earlier}, {steps_});
  }

  [[nodiscard]] Value steps() const { return steps_; }

  [[nodiscard]] Value at(Value place) const {
    if (!given_) return cast(place, DType::F64) / cast(steps_, DType::F64);
    return select(place > 0, front::element_at(*given_, {steps_}, {max(place - 1, 0)}), 0);
  }

 private:
  Value steps_;
  std::optional<Value> given_;
};

// The bits that an i64 from 0 to 2^53 needs, by its exponent as a float.
Value bit_length(Value x) {
  return max((bitcast(cast(x, DType::F64), DType::I64) >> 52) - 1022, 0);
}

struct Tent {
  Value normal;  // its number
  Value height;  // f64
};

// The tent of a level that lies over a place, among levels from 0 to `last`.
Tent tent_over(Value place, Value level, Value last, const BridgeTimes& times) {
  const Value n = times.steps();
  const Value shift = last + 1 - level;
  const Value interval = (place - 1) >> shift;
  const Value left = interval << shift;
  const Value peak = min(left + (like(n, 1) << shift >> 1), n);
  const Value right = min(left + (like(n, 1) << shift), n);
  const Value is_ramp = level == 0;
  const Value has_peak = is_ramp | (peak < n);

  // Equal times leave an interval of no length, and so a tent of next to no height.
  const auto not_zero = [](Value x) { return max(x, 1e-30); };
  const Value rise = times.at(peak) - times.at(left);
  const Value fall = times.at(right) - times.at(peak);
  const Value variance = select(is_ramp, rise, rise * fall / not_zero(rise + fall));
  const Value is_rising = place <= peak;
  const Value way =
      select(is_rising, times.at(place) - times.at(left), times.at(right) - times.at(place));
  const Value height = way / not_zero(select(is_rising, rise, fall)) * sqrt(not_zero(variance));
  return {select(is_ramp | ~has_peak, 0, 1 + ((n - 1) >> shift) + interval),
          select(has_peak, height, 0)};
}

Tensor bridge(const Values& paths, const BridgeTimes& times, DType type) {
  const DType work = working_type(type);
  const Value steps = times.steps();
  Values shape = paths;
  shape.push_back(steps);
  front::require_size(shape);

  // With the steps first, all of a path's motions come before any is refined.
  Values drawn = paths;
  drawn.insert(drawn.begin(), steps);
  const Draw draw(drawn, words_for(type));

  const Value last = bit_length(max(steps - 1, 0));
  const Value level = aasm::axis(shape.size(), front::as_extent(last + 1));
  Values index = aasm::indices(shape);
  const Tent tent = tent_over(index.back() + 1, level, last, times);
  index.pop_back();
  index.insert(index.begin(), front::clamped(tent.normal, steps));
  const Value normal = front::element_at(samplers::standard_normal(draw.words()), drawn, index);
  const Value total = aasm::reduce(level, {normal, cast(tent.height, work)},
                                   front::dot_reducer(work, work), aasm::Order::Sequential)[0];
  return front::make_tensor(cast(total, type), shape);
}

}  // namespace

Tensor added::brownian(const Shape& paths, std::optional<Tensor> steps, std::optional<Tensor> times,
                       std::optional<DType> dtype) {
  const DType type = real_type("brownian", dtype, times ? Tensors{*times} : Tensors{});
  const Values shape = front::extents_of(paths);
  Tensor motion = bridge(shape, BridgeTimes(steps, times), type);
  return times ? front::drawn(std::move(motion), {*times}) : front::drawn(std::move(motion));
}

}  // namespace catenc
