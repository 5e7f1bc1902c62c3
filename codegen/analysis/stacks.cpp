#include "codegen/analysis/stacks.h"

#include <algorithm>

#include "aasm/algebra/normal_form.h"
#include "aasm/facts/facts.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The x of max(x, 0).
NodeId unless_negative(const Graph& graph, NodeId id) {
  const bool is_clamped =
      graph.op(id) == Op::Max && graph.constant_value(graph.operand(id, 1)) == Bits{0};
  return is_clamped ? graph.operand(id, 0) : id;
}

}  // namespace

std::optional<Stack> as_stack(const Graph& graph, NodeId carried, NodeId next) {
  Nodes tests;
  for (; graph.op(next) == Op::Select && graph.operand(next, 2) == carried;
       next = graph.operand(next, 1)) {
    tests.push_back(graph.operand(next, 0));
  }
  Stack stack{.value = next};
  Nodes choices;
  walk(tests, [&](NodeId term, Worklist& more) {
    if (graph.op(term) == Op::And) return more.add(graph.operands(term));
    (graph.known_before_launch(term) ? stack.conditions : choices).push_back(term);
  });
  if (choices.size() != 1 || graph.op(choices[0]) != Op::Eq) return std::nullopt;
  for (std::size_t k = 0; k < 2; ++k) {
    stack.axis = graph.operand(choices[0], k);
    stack.row = graph.operand(choices[0], 1 - k);
    if (graph.op(stack.axis) == Op::Axis && graph.known_before_launch(stack.row) &&
        !graph.varies_with(stack.value, stack.axis)) {
      return stack;
    }
  }
  return std::nullopt;
}

bool is_read_in_body(const Graph& graph, LoopNode loop, NodeId carried, const Stack& stack) {
  Nodes roots{stack.value};
  for (const LoopCarry other : loop.carries()) {
    if (other.carried != carried) roots.push_back(other.next);
  }
  const auto is_in_body = [&](NodeId id) { return graph.varies_with(id, loop.step()); };
  return std::ranges::binary_search(reachable_while(graph, roots, is_in_body), carried);
}

bool fills_every_row(const Graph& graph, LoopNode loop, const Stack& stack) {
  const NodeId count = unless_negative(graph, loop.count());
  if (!stack.conditions.empty() || !is_counted(graph, loop) ||
      unless_negative(graph, AxisNode(graph, stack.axis).extent()) != count) {
    return false;
  }
  Facts facts(graph);
  algebra::NormalForms forms(graph, facts);
  const auto counts_down_from = [&](NodeId end) {
    return forms.of(unless_negative(graph, stack.row)) + forms.of(loop.step()) + 1 -
               forms.of(end) ==
           0;
  };
  return stack.row == loop.step() || counts_down_from(count) || counts_down_from(loop.count()) ||
         counts_down_from(AxisNode(graph, stack.axis).extent());
}

std::optional<Stack> stack_stored_as(const Graph& graph, NodeId value, const Nodes& domain) {
  const auto result = match<ResultNode>(graph, value);
  const auto loop = result ? match<LoopNode>(graph, result->tuple()) : std::nullopt;
  if (!result || !loop) return std::nullopt;
  const LoopCarry carry = loop->carries()[result->member()];
  const std::optional<Stack> stack = as_stack(graph, carry.carried, carry.next);
  return stack && std::ranges::count(domain, stack->axis) == 0 ? stack : std::nullopt;
}

}  // namespace catenc::codegen
