#include "codegen/schedule/loops.h"

#include <algorithm>

#include "aasm/graph/walk.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

// Matches `axis == index`, for a scalar index that moves with the step.
std::optional<AxisBinding> as_slice_index(const Graph& graph, NodeId term, NodeId step) {
  if (graph.op(term) != Op::Eq) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    const AxisBinding found{graph.operand(term, side), graph.operand(term, 1 - side)};
    if (graph.op(found.axis) == Op::Axis && graph.axes(found.index).empty() &&
        graph.varies_with(found.index, step)) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<AxisBinding> written_slice(const Graph& graph, LoopNode loop, const LoopCarry& carry) {
  const bool stops_as_one = graph.axes(loop.go().carried).empty();
  if (!stops_as_one || graph.op(carry.next) != Op::Select) return {};
  const NodeId condition = graph.operand(carry.next, 0);
  const NodeId written = graph.operand(carry.next, 1);
  const NodeId elsewhere = graph.operand(carry.next, 2);
  if (elsewhere != carry.carried) return {};

  std::vector<AxisBinding> slice;
  Nodes others{written};  // and the condition's other terms
  walk({&condition, 1}, [&](NodeId term, Worklist& next) {
    if (graph.op(term) == Op::And) return next.add(graph.operands(term));
    const auto found = as_slice_index(graph, term, loop.step());
    if (found && std::ranges::count(slice, found->axis, &AxisBinding::axis) == 0) {
      slice.push_back(*found);
    } else {
      others.push_back(term);
    }
  });
  std::erase_if(slice, [&](const AxisBinding& binding) {
    return std::ranges::any_of(others,
                               [&](NodeId id) { return graph.varies_with(id, binding.axis); });
  });
  return slice;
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
