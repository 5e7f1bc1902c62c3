// Upper bounds over a loop nest, by Fourier-Motzkin elimination: from the innermost level out, each
// index is replaced by the end of its range at which the value is greater.
//
//   for i < n step 32:
//     for j from i, below min(i + 32, n):       j - i is at most 31, and j at most n - 1
#pragma once

#include <optional>

#include "front/caten/offsets.h"

namespace catenc::front::caten {

// Whether it follows from constants and parameters alone.
bool is_fixed(aasm::Value x);

// A fixed i64 that `x` passes in no iteration of the levels. Nothing unless `x` and the levels'
// ends are affine in the indices, but for min, max and ?:.
std::optional<aasm::Value> upper_bound(aasm::Value x, const Levels& levels);

// A fixed size for an array that is stored to at this offset: one more than its greatest value, or
// 0 if the levels have no iterations. It is a guess if the offset is not affine.
std::optional<aasm::Value> reach(aasm::Value offset, const Levels& levels);

}  // namespace catenc::front::caten
