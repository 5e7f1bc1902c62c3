#include "codegen/analysis/loops.h"

#include <algorithm>

#include "aasm/graph/walk.h"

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

bool is_endless(const Graph& graph, NodeId step) {
  const Bits count = graph.constant_value(StepNode(graph, step).count()).value_or(0);
  return to_int(DType::I64, count) >= std::int64_t{1} << 62;
}

std::unordered_set<NodeId> per_element_steps(const Graph& graph, NodeSpan nodes) {
  std::unordered_set<NodeId> steps;
  for (const NodeId id : nodes) {
    const auto loop = match<LoopNode>(graph, id);
    if (loop && !graph.axes(loop->go().carried).empty()) steps.insert(loop->step());
  }
  return steps;
}

Nodes body_of(const Graph& graph, LoopNode loop) {
  const auto is_inner_step = [&](NodeId variable) {
    return graph.op(variable) == Op::Step && !graph.varies_with(loop.id(), variable);
  };
  return reachable_while(graph, graph.operands(loop.id()), [&](NodeId id) {
    return std::ranges::any_of(graph.free(id), is_inner_step);
  });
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

Nodes inputs_of(const Graph& graph, NodeId id) {
  const auto result = match<ResultNode>(graph, id);
  if (!result || graph.op(result->tuple()) != Op::Loop)
    return {graph.operands(id).begin(), graph.operands(id).end()};
  Nodes inputs = sources_of(graph, *result);
  inputs.push_back(LoopNode(graph, result->tuple()).step());
  return inputs;
}

}  // namespace catenc::codegen
