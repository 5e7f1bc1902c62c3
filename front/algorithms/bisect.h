// A binary search that each element makes on its own.
#pragma once

#include <functional>

#include "aasm/graph/structure.h"

namespace catenc::front {

// The first index below `last` for which `is_past` holds, or else `last`. Once it holds, it must
// hold for every later index. It is asked about none outside [0, last].
inline aasm::Value bisect(aasm::Value last,
                          const std::function<aasm::Value(aasm::Value index)>& is_past) {
  const auto body = [&](aasm::Value, const aasm::Values& state) {
    // The bounds keep it in range. The clamp says so, for a lane that has stopped too.
    const aasm::Value middle = min(max((state[1] + state[2]) >> 1, 0), last);
    const aasm::Value past = is_past(middle);
    const aasm::Value low = select(past, state[1], middle + 1);
    const aasm::Value high = select(past, middle, state[2]);
    return aasm::Values{low < high, low, high};
  };
  return aasm::loop_per_element(64, {last > 0, like(last, 0), last}, body)[2];
}

}  // namespace catenc::front
