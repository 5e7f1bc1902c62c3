// What a Call node calls. aasm/maths/functions.cpp has the table of these.
#pragma once

#include <string_view>

#include "aasm/graph/value.h"

namespace catenc::aasm {

// Both formulas build nodes in the graph of their arguments, and may call other functions.
struct MathsFunction {
  std::string_view name;

  // The function as the operations that processors have. This defines its bits.
  Value (*expansion)(const Values& arguments);

  // The partial derivative by each argument. Null if it has none that can be written.
  Values (*derivative)(const Values& arguments, Value result);
};

// A Call node. The function must outlive the graph.
inline Value call(const MathsFunction& function, DType result, const Values& arguments) {
  Graph& graph = *arguments.at(0).graph;
  return {&graph, graph.make(Op::Call, result, ids(arguments), graph.add_function(function))};
}

}  // namespace catenc::aasm
