// The reducers of one associative operation, as in sum, max and all, and of a sum of products.
#pragma once

#include "aasm/graph/reducer.h"

namespace catenc::aasm {

// One state, which Add, Mul, Min, Max, And, Or or Xor folds, starting from its identity.
Reducer operator_reducer(Op op, DType element, DType state);

// Takes (a, b) and adds their product to one state, by Fma if that is a float.
Reducer dot_reducer(DType element, DType state);

}  // namespace catenc::aasm
