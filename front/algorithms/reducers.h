// The reducers behind sum, var, argmax and their kin. Each takes its elements in their own narrow
// type and widens them as it steps.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "aasm/graph/operator_reducer.h"

namespace catenc::front {

using aasm::dot_reducer;
using aasm::operator_reducer;

// Ends as three f64: the count, the mean and the sum of squared deviations from it.
aasm::Reducer moments_reducer(DType element);

// Takes (value, i64 index) and ends as the pair that Min or Max prefers: the first NaN, or else the
// first extreme.
aasm::Reducer extreme_reducer(aasm::Op op, DType element);

// Takes (bool, i64 index, values...) and ends as (index, values...) at the first true, or with the
// index kNoIndex.
inline constexpr std::int64_t kNoIndex = std::numeric_limits<std::int64_t>::max();
aasm::Reducer first_true_reducer(const std::vector<DType>& values);

}  // namespace catenc::front
