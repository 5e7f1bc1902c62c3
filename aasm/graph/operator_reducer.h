// The reducer of one associative operation, as in sum, max and all.
#pragma once

#include "aasm/graph/reducer.h"

namespace catenc::aasm {

// One state, which Add, Mul, Min, Max, And, Or or Xor folds, starting from its identity.
Reducer operator_reducer(Op op, DType element, DType state);

}  // namespace catenc::aasm
