// Checks on their way from where they arise, through branches and loops, to the program.
#pragma once

#include <string>

#include "front/trace/trace.h"

namespace catenc::front {

struct PendingCheck {
  Value failed;  // over indices(shape), as are the values
  Values shape;
  std::string message;
  Values values;
  aasm::Position position;
};

// Adds it to the innermost frame, unless it cannot fail or is there already.
void add_check(PendingCheck check);

// The same check on scalars: those of the first element that fails.
PendingCheck to_scalar(const PendingCheck& check);

// A scalar check on extents. Outside branches it is made before launch, even from a loop that runs
// no step, unless it varies with the step.
void require_shape(Value condition, const std::string& message, const Values& values);

// An index that lies below the extent provided that the checks on extents pass. It is clamped
// wherever they do not come before launch.
Value refit(Value index, Value extent);

// The nearest i64 in [0, max(extent, 1)), or the last of those for a negative index.
Value clamped(Value index, Value extent);

inline Value truth_value(bool holds) { return constant(DType::Bool, holds); }
inline bool is_true(Value condition) { return settled(condition).constant_value() == 1U; }
inline bool is_false(Value condition) { return settled(condition).constant_value() == 0U; }

}  // namespace catenc::front
