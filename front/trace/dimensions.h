// Counts the Sobol dimensions that a stretch of a program takes, as the counter does its blocks. No
// path may take a dimension twice, since a dimension is scrambled to be uniform, not to be new.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::front {

// Both are null if there is no Sobol draw, so that such a program gains no node.
struct Dimensions {
  aasm::Value count{};  // u64
  aasm::Value most{};   // f64, known before launch; up to aasm::kUnboundedDimensions

  explicit operator bool() const { return count.graph != nullptr; }

  // An integer that is known before launch.
  static Dimensions exactly(aasm::Value count);
};

Dimensions operator+(const Dimensions& a, const Dimensions& b);

// Those of a branch. The elements of a vmap all take the greater side's, and so stay in step.
Dimensions either_dimensions(aasm::Value condition, const Dimensions& a, const Dimensions& b);

// Adds them to the innermost body's, and gives those that the program took before.
Dimensions take_dimensions(const Dimensions& more);

}  // namespace catenc::front
