// A binary search that each element makes on its own.
#pragma once

#include <functional>

#include "aasm/graph/structure.h"

namespace catenc::front {

inline constexpr aasm::Bits kLongestShortSearch = 64;

// The first index below `last` for which `is_past` holds, or else `last`. Once it holds, it must
// hold for every later index. It is asked about none outside [0, last].
inline aasm::Value bisect(aasm::Value last,
                          const std::function<aasm::Value(aasm::Value index)>& is_past) {
  // A short search of a known length has no loop, and half as many bits.
  const bool is_short =
      last.constant_value().value_or(kLongestShortSearch + 1) <= kLongestShortSearch;
  const aasm::Value end = cast(last, is_short ? DType::I32 : DType::I64);
  const auto body = [&](aasm::Value, const aasm::Values& state) {
    // The bounds keep it in range. The clamp says so, for a lane that has stopped too.
    const aasm::Value middle = min(max((state[1] + state[2]) >> 1, 0), end);
    const aasm::Value past = is_past(cast(middle, DType::I64));
    const aasm::Value low = select(past, state[1], middle + 1);
    const aasm::Value high = select(past, middle, state[2]);
    return aasm::Values{low < high, low, high};
  };
  aasm::Values state{end > 0, like(end, 0), end};
  if (!is_short) return aasm::loop_per_element(64, state, body)[2];
  // Once the two ends have met, further steps leave the upper one where it is.
  for (aasm::Bits left = last.constant_value().value(); left > 0; left /= 2)
    state = body({}, state);
  return cast(state[2], DType::I64);
}

}  // namespace catenc::front
