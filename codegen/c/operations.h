// Prints one elementwise operation as a C11 expression with no undefined behaviour.
//
//   x + y, on i32       (int32_t)((uint32_t)x + y), or x + y if the facts rule out overflow
//   x / y, on u32       div_u32(x, y), an inline function that tests for zero
#pragma once

#include <map>
#include <string>

#include "aasm/facts/facts.h"

namespace catenc::codegen {

struct CExpression {
  std::string text;
  bool is_atom = true;  // needs no brackets
  int size = 0;         // operations in it

  [[nodiscard]] std::string atom() const { return is_atom ? text : "(" + text + ")"; }
};

// The tables and small functions that the expressions so far need, by name.
using CDefinitions = std::map<std::string, std::string>;

// The operation is one that codegen/lower/legalize.h leaves.
CExpression c_operation(const aasm::Graph& graph, aasm::Facts& facts, aasm::NodeId id,
                        const std::vector<CExpression>& operands, CDefinitions& definitions);

}  // namespace catenc::codegen
