// The integers of Python's range, which serve `for`, `arange` and slices.
#pragma once

#include <string_view>

#include "front/trace/trace.h"

namespace catenc::front {

// Every member is a scalar i64. The step is never 0, and the count never negative.
struct Progression {
  Value start;
  Value stop;
  Value step;
  Value count;

  [[nodiscard]] Value at(Value index) const;

  // Records the bounds of a tensor that holds members of the progression.
  void bound(const Tensor& members) const;
};

// `function` names the caller in errors.
Progression progression(const Tensor& start, const Tensor& stop, const Tensor& step,
                        std::string_view function);

// A step that the user gave: checked, and 1 in a call that fails the check.
Value checked_step(const Tensor& step, std::string_view function);

Progression progression(Value start, Value stop, Value step);

}  // namespace catenc::front
