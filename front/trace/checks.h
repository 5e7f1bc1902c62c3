// Run-time checks. A check is a condition with a message and a source position. It goes to the
// innermost body that is being traced, and each branch or loop that ends hands it outwards:
//
//   if c:
//       assert x > 0          the program fails where c & ~(x > 0)
#pragma once

#include <string>

#include "front/trace/trace.h"

namespace catenc::front {

// Fails the call unless the condition holds wherever control reaches this point. Each "{}" in the
// message stands for the next of `values` at the first element that fails, so they must broadcast
// to the condition's shape. A failure that is certain throws at once.
void require(const Tensor& condition, const std::string& message, const Tensors& values = {});

// The same for a bool and values that vary with no axes but indices(shape).
void require(Value condition, const std::string& message, const Values& values = {},
             const Values& shape = {});

// A check that the program does not have yet.
struct PendingCheck {
  Value failed;  // over indices(shape), as are the values
  Values shape;
  std::string message;
  Values values;
  aasm::Position position;
};

// Adds it to the innermost body, unless it cannot fail or is there already.
void add_check(PendingCheck check);

// The same check on scalars: those of the first element that fails.
PendingCheck to_scalar(const PendingCheck& check);

// A scalar check on extents. Unless it is under a branch or varies with a loop's step, it is
// hoisted out of every loop and made before launch. So it can fail even in a loop that takes no
// step.
void require_shape(Value condition, const std::string& message, const Values& values);

// For an index along one axis that is used along another, whose extent has been required to be
// equal. If that check comes before launch, the index needs nothing more. Otherwise it is clamped,
// so that a failing call stays within its arrays.
Value refit(Value index, Value extent);

// The nearest i64 in [0, max(extent, 1)), or the last of those for a negative index.
Value clamped(Value index, Value extent);

inline Value truth_value(bool holds) { return constant(DType::Bool, holds); }
inline bool is_true(Value condition) { return simplified(condition).constant_value() == 1U; }
inline bool is_false(Value condition) { return simplified(condition).constant_value() == 0U; }

}  // namespace catenc::front
