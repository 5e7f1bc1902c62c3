#include "codegen/blueprint.h"

#include <algorithm>

namespace catenc::codegen {
namespace {

// Calls `visit` on each field that names a node. `AnyBlock` is Block or const Block.
template <class AnyBlock, class Visit>
void each_reference(AnyBlock& block, const Visit& visit) {
  for (auto& statement : block) {
    if (auto* let = std::get_if<Let>(&statement.action)) {
      visit(let->node);
    } else if (auto* read = std::get_if<Read>(&statement.action)) {
      visit(read->index);
    } else if (auto* write = std::get_if<Write>(&statement.action)) {
      visit(write->index);
      visit(write->value);
    } else {
      auto& loop = std::get<For>(statement.action);
      visit(loop.step);
      for (auto& carry : loop.carries) {
        visit(carry.init);
        visit(carry.next);
      }
      each_reference(loop.body, visit);
    }
  }
}

}  // namespace

void each_statement(const Block& block, const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    if (const auto* loop = std::get_if<For>(&statement.action)) each_statement(loop->body, visit);
  }
}

Nodes nodes_of(const Block& block) {
  Nodes nodes;
  each_reference(block, [&](NodeId id) { nodes.push_back(id); });
  return nodes;
}

void transform(Block& block, const std::function<Nodes(const Nodes&)>& pass) {
  const Nodes replacements = pass(nodes_of(block));
  auto next = replacements.begin();
  each_reference(block, [&](NodeId& id) { id = *next++; });
}

std::size_t count_operations(const Block& block, bool in_a_loop) {
  std::size_t count = 0;
  for (const Statement& statement : block) {
    if (const auto* loop = std::get_if<For>(&statement.action)) {
      count += count_operations(loop->body, false);
    } else if (!in_a_loop && std::holds_alternative<Let>(statement.action)) {
      ++count;
    }
  }
  return count;
}

Nodes arguments_of(const LoweredPlan& lowered) {
  using aasm::Op;
  const aasm::Graph& graph = *lowered.plan.program.graph;
  const std::vector<aasm::Input>& inputs = lowered.plan.program.inputs;
  // Programs may share a graph, as the parts of a sharded one do, and have other inputs.
  const auto is_supplied = [&](NodeId id) {
    const Op op = graph.op(id);
    if (op == Op::Param) return graph.imm(id) < inputs.size();
    if (op != Op::Extent && op != Op::Stride) return op == Op::Seed || op == Op::Counter;
    const std::size_t input = aasm::field_input(graph.imm(id));
    return input < inputs.size() && aasm::field_axis(graph.imm(id)) < inputs[input].is_unit.size();
  };
  Nodes arguments;
  for (std::uint32_t k = 0; k < graph.size(); ++k) {
    if (is_supplied(NodeId{k})) arguments.push_back(NodeId{k});
  }
  return arguments;
}

}  // namespace catenc::codegen
