// Elementwise operations in SMT-LIB. Integers and bools are bit-vectors, and floats are IEEE
// floats.
#pragma once

#include <span>
#include <string>

#include "aasm/graph/graph.h"

namespace catenc::aasm {

std::string smt_sort(DType type);
std::string smt_constant(DType type, Bits bits);

// The counterpart of `evaluate`, except that there is one NaN, whose bits are quiet_nan.
std::string smt_operation(Op op, DType result, DType operand,
                          std::span<const std::string> operands);

}  // namespace catenc::aasm
