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
// No value waits for another, so nothing is written in a loop. The coarse levels are straight
// between every eighth place, so they are summed only there. A point is then five terms: its two
// neighbours among those, and three fine tents. The weights are the same for all paths, and the
// scheduler stores them once, and the rest for a tile of paths at a time.
#include <catenc/distributions.h>

#include <array>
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
#include "front/trace/slopes.h"

namespace catenc {

using namespace samplers;

namespace {

// The f64 times of the places from 0 to `steps`.
class BridgeTimes {
 public:
  BridgeTimes(const std::optional<Tensor>& steps, std::optional<Tensor> times) {
    if (!steps && !times) front::fail("brownian needs steps or times, as in brownian(paths, 252)");
    if (steps && steps->ndim() > 0)
      front::fail(
          "brownian's steps is a count; name a vector of times, as in brownian(paths, times=t)");
    if (times && times->ndim() == 0)
      front::fail(
          "brownian's times must be a vector; for a motion up to time T, write sqrt(T) * "
          "brownian(paths, steps)");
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

// Equal times leave an interval of no length, and so a tent of next to no height.
Value nonzero_span(Value x) { return max(x, 1e-30); }

// How far along an interval a time is. In one of no length that is 0, and has no derivative.
Value share_of(Value way, Value span) {
  const Value share = way / nonzero_span(span);
  return front::differentiated_as(share, [&] { return select(front::hold(span) > 0, share, 0); });
}

struct Tent {
  Value normal;  // its number
  Value height;  // f64
};

// The tent over a place, in the level whose intervals are 2^shift long.
Tent tent_over(Value place, Value shift, Value is_ramp, const BridgeTimes& times) {
  const Value n = times.steps();
  const Value interval = (place - 1) >> shift;
  const Value left = interval << shift;
  const Value peak = min(left + (like(n, 1) << shift >> 1), n);
  const Value right = min(left + (like(n, 1) << shift), n);
  const Value has_peak = is_ramp | (peak < n);

  const Value rise = times.at(peak) - times.at(left);
  const Value fall = times.at(right) - times.at(peak);
  const Value variance = select(is_ramp, rise, rise * fall / nonzero_span(rise + fall));
  const Value is_rising = place <= peak;
  const Value way =
      select(is_rising, times.at(place) - times.at(left), times.at(right) - times.at(place));
  const Value height = share_of(way, select(is_rising, rise, fall)) * sqrt(nonzero_span(variance));
  return {front::clamped(select(is_ramp | ~has_peak, 0, 1 + ((n - 1) >> shift) + interval), n),
          select(has_peak, height, 0)};
}

// The shape or the index, with one more at its end.
Values ending_in(Values list, Value last) {
  list.push_back(last);
  return list;
}

class Bridge {
 public:
  // With the steps first in the draw, all of a path's motions come before any is refined.
  Bridge(const Values& paths, const BridgeTimes& times, DType type)
      : paths_(paths),
        times_(times),
        work_(working_type(type)),
        draw_(steps_first(paths), words_for(type)),
        normals_(samplers::standard_normal(draw_.words())) {}

  // Over the indices of the paths and the steps.
  [[nodiscard]] Value points() const {
    const Value n = times_.steps();
    const Value step = aasm::indices({n})[0];
    const Value knots = front::as_extent((n + (1 << kFineLevels) - 1) >> kFineLevels);
    const Value coarse = coarse_points(knots);
    const Values own = index_of_path(n);
    const auto at_knot = [&](Value knot) {
      return front::element_at(coarse, ending_in(paths_, knots),
                               ending_in(own, front::clamped(knot, knots)));
    };
    const Value after = step >> kFineLevels;
    const Value start = times_.at(after << kFineLevels);
    const Value end = times_.at(min((after + 1) << kFineLevels, n));
    const Value share = share_of(times_.at(step + 1) - start, end - start);
    Value total = at_knot(max(after - 1, 0)) * cast(select(after > 0, 1 - share, 0), work_);
    total = fma(at_knot(after), cast(share, work_), total);

    const Value level = aasm::axis(1, front::i64(kFineLevels));
    const Tent tent = tent_over(step + 1, kFineLevels - level, front::truth_value(false), times_);
    for (int k = 0; k < kFineLevels; ++k) {
      const std::array here{aasm::Binding{level, front::i64(k)}};
      total = fma(normal(aasm::at(tent.normal, here), own),
                  aasm::at(cast(tent.height, work_), here), total);
    }
    return total;
  }

 private:
  static constexpr int kFineLevels = 3;

  [[nodiscard]] Values steps_first(Values list) const {
    list.insert(list.begin(), times_.steps());
    return list;
  }

  // In a tensor that has one more axis, at the end.
  [[nodiscard]] Values index_of_path(Value last_extent) const {
    Values index = aasm::indices(ending_in(paths_, last_extent));
    index.pop_back();
    return index;
  }

  [[nodiscard]] Value normal(Value number, Values path) const {
    path.insert(path.begin(), number);
    return front::element_at(normals_, draw_.shape(), path);
  }

  // The sum of the other levels, at every eighth place and the last.
  [[nodiscard]] Value coarse_points(Value knots) const {
    const Value levels = front::as_extent(bit_length(max(knots - 1, 0)) + 1);
    const Value level = aasm::axis(paths_.size() + 1, levels);
    const Value place = min((aasm::indices({knots})[0] + 1) << kFineLevels, max(times_.steps(), 1));
    const Tent tent = tent_over(place, levels + kFineLevels - level, level == 0, times_);
    return aasm::reduce(level,
                        {normal(tent.normal, index_of_path(knots)), cast(tent.height, work_)},
                        front::dot_reducer(work_, work_), aasm::Order::Sequential)[0];
  }

  Values paths_;
  BridgeTimes times_;
  DType work_;
  Draw draw_;
  Value normals_;
};

}  // namespace

Tensor added::brownian(const Shape& paths, std::optional<Tensor> steps, std::optional<Tensor> times,
                       std::optional<DType> dtype) {
  const DType type = real_type("brownian", dtype, times ? Tensors{*times} : Tensors{});
  const Values motions = front::extents_of(paths);
  const BridgeTimes places(steps, times);
  const Values shape = ending_in(motions, places.steps());
  front::require_size(shape);
  Tensor motion = front::make_tensor(cast(Bridge(motions, places, type).points(), type), shape);
  return times ? front::drawn(std::move(motion), {*times}) : front::drawn(std::move(motion));
}

}  // namespace catenc
