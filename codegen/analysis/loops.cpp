#include "codegen/analysis/loops.h"

#include <algorithm>

namespace catenc::codegen {

using namespace aasm;

Nodes steps_around(const Graph& graph, NodeId id) {
  Nodes steps(graph.free(id).begin(), graph.free(id).end());
  std::erase_if(steps, [&](NodeId variable) { return graph.op(variable) != Op::Step; });
  return steps;
}

bool is_branch_in_loop(const Graph& graph, NodeId id) {
  return graph.op(id) == Op::Select && graph.axes(graph.operand(id, 0)).empty() &&
         lies_in_loop(graph, id);
}

bool is_counted(const Graph& graph, LoopNode loop) {
  const LoopCarry go = loop.go();
  const auto is_true = [&](NodeId id) { return graph.constant_value(id) == Bits{1}; };
  return is_true(go.init) && (is_true(go.next) || go.next == go.carried);
}

bool lies_within(const Graph& graph, NodeId carried, NodeSpan variables) {
  return std::ranges::all_of(CarriedNode(graph, carried).axes(), [&](NodeId axis) {
    return std::ranges::find(variables, axis) != variables.end();
  });
}

Nodes sources_of(const Graph& graph, ResultNode result) {
  if (const auto reduction = match<ReduceNode>(graph, result.tuple())) {
    return {reduction->elements().begin(), reduction->elements().end()};
  }
  Nodes sources;
  for (const LoopCarry carry : LoopNode(graph, result.tuple()).carries()) {
    if (lies_within(graph, carry.carried, graph.free(result.id()))) {
      sources.insert(sources.end(), {carry.init, carry.next});
    }
  }
  return sources;
}

}  // namespace catenc::codegen
