// Elementwise operations in SMT-LIB. Every value is a bit-vector, floats and bools included.
#pragma once

#include <span>
#include <string>

#include "aasm/graph.h"

namespace catenc::aasm {

std::string smt_sort(DType type);
std::string smt_constant(DType type, Bits bits);

// The counterpart of `evaluate`, except that any NaN may stand for another.
std::string smt_operation(Op op, DType result, DType operand,
                          std::span<const std::string> operands);

}  // namespace catenc::aasm
