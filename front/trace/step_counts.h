// In how many of a loop's steps a condition on its index holds, as a formula in the sizes.
//
//   for i in range(n):                     max(n - max(burn, 0), 0)
//       if i >= burn: ...
#pragma once

#include <optional>

#include "front/trace/trace.h"

namespace catenc::front {

// Whether the host knows it before a launch, and it is the same at every step and element.
inline bool is_settled(Value x) {
  return aasm::known_before_launch(x) && x.graph->free(x.id).empty();
}

// An i64 index that takes `count` values, from `first` up by ones.
struct CountingIndex {
  Value index;
  Value first;
  Value count;
};

// The condition is a conjunction of `given`, which is taken to hold; of what is settled; of bounds
// on the index; and of at most one test of its remainder. For any other there is no answer.
std::optional<Value> steps_where(Value condition, Value given, const CountingIndex& loop);

}  // namespace catenc::front
