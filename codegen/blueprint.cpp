#include "codegen/blueprint.h"

#include <algorithm>

namespace catenc::codegen {
namespace {

void find_references(Block& block, std::vector<NodeId*>& found) {
  for (Statement& statement : block) {
    std::visit(Match{[&](Let& let) { found.push_back(&let.node); },
                     [&](Read& read) { found.push_back(&read.index); },
                     [&](Write& write) { found.insert(found.end(), {&write.index, &write.value}); },
                     [&](For& loop) {
                       found.push_back(&loop.step);
                       for (Carry& carry : loop.carries) {
                         found.insert(found.end(), {&carry.init, &carry.next});
                       }
                       find_references(loop.body, found);
                     }},
               statement.action);
  }
}

}  // namespace

void each_statement(const Block& block, const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    if (const auto* loop = std::get_if<For>(&statement.action)) each_statement(loop->body, visit);
  }
}

void transform(Block& block, const std::function<Nodes(const Nodes&)>& pass) {
  std::vector<NodeId*> references;
  find_references(block, references);
  Nodes nodes;
  for (const NodeId* reference : references) nodes.push_back(*reference);
  nodes = pass(nodes);
  for (std::size_t k = 0; k < nodes.size(); ++k) *references[k] = nodes[k];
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
