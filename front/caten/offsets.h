// Analysis of a store's offset in a loop nest, which recovers the shape of the array
// (delinearisation):
//
//   for i < n:
//     for j < m:
//       y[i * m + j] = ...      y has the shape (n, m), and the nest writes each element once
#pragma once

#include <optional>
#include <vector>

#include "aasm/graph/value.h"

namespace catenc::front::caten {

// One loop of a nest. One whose count varies, as a triangular loop's does, is widened to the most
// iterations that it can have, and those past its own end are masked.
struct Level {
  aasm::Value index;   // the Axis; the Step if nothing bounds its iterations
  aasm::Value count;   // i64; below 0 if the bound is below the start
  aasm::Value extent;  // max(count, 0)
  // If it is widened: above every index that is not masked. It may vary with the outer levels.
  std::optional<aasm::Value> end = {};
  std::optional<aasm::Value> step = {};  // what stands for the index, while it is taken in order

  [[nodiscard]] aasm::Value current() const { return step.value_or(index); }
};

using Levels = std::vector<Level>;

// The offset with each level's index in the place of its step. Offsets in two loops over the same
// range are compared in this form, whichever of the loops are taken in order.
aasm::Value over_indices(aasm::Value offset, const Levels& levels);

bool is_same_offset(aasm::Value a, aasm::Value b);

// The levels that have an Axis, in the order in which `offset` is their row-major offset, if there
// is such an order.
std::optional<Levels> dense_order(aasm::Value offset, const Levels& levels);

// Whether the offset is known to differ between any two iterations of the levels.
bool is_one_to_one(aasm::Value offset, const Levels& levels);

}  // namespace catenc::front::caten
