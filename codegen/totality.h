// What the C and LLVM printers share for keeping operations total: defined for every operand.
//
// In both languages a shift by the width or more, a division by zero and the conversion of too
// large a float are undefined. So the printers guard them, unless the facts rule those cases out.
#pragma once

#include "aasm/facts/facts.h"

namespace catenc::codegen {

// For a shift, an unsigned Div or a Row: whether the second operand is always a count below the
// width, or a divisor other than zero.
inline bool has_safe_operand(const aasm::Graph& graph, aasm::Facts& facts, aasm::NodeId id) {
  const aasm::Fact fact = facts.of(graph.operand(id, 1));
  const DType type = graph.type(id);
  if (graph.op(id) == aasm::Op::Shl || graph.op(id) == aasm::Op::Shr) {
    return (fact.low | fact.high) < static_cast<aasm::Bits>(aasm::width(type));
  }
  return fact.low != 0 && (fact.low & aasm::lowest(type)) == 0;
}

// The least value, as a float, that is too large for an integer type. It is a power of two.
inline double overflow_threshold(DType integer) {
  return 2 * static_cast<double>((aasm::highest(integer) >> 1) + 1);
}

}  // namespace catenc::codegen
