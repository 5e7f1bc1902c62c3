// Writes a test of a sum as a comparison, with the terms that cancel and the common factors gone.
//
//   x + z < z + 40              x < 40
//   4 * x + y < 512             x < 128             if 0 <= y < 4
//   x / 5 < 3                   x < 15
#pragma once

#include "aasm/algebra/writer.h"

namespace catenc::aasm::algebra {

// Of an exact sum, whose atoms have that type: sum >= 0.
Written write_at_least_zero(SumWriter& writer, const Sum& sum, DType type);

// Likewise sum == 0, or sum != 0, as `op` says.
Written write_equation(SumWriter& writer, Op op, const Sum& sum, DType type);

// Another way to write a comparison of integers.
Written rewrite_comparison(SumWriter& writer, Value comparison);

}  // namespace catenc::aasm::algebra
