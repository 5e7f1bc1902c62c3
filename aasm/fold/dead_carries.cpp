#include "aasm/fold/dead_carries.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace catenc::aasm {
namespace {

// Loop nodes that have the same step share their Carried nodes, so they are pruned alike.
struct Carries {
  Nodes loops;
  std::vector<bool> used;
  std::vector<std::uint64_t> new_number;
};

using CarriesByStep = std::unordered_map<NodeId, Carries>;

std::size_t count_carries(const Graph& graph, NodeId loop) {
  return graph.operands(loop).size() / 3;
}

NodeSpan carry(const Graph& graph, NodeId loop, std::size_t number) {
  return graph.operands(loop).subspan(1 + 3 * number, 3);
}

// The carries that a node numbers, if it is the Carried or the Result of one of the loops.
Carries* numbered_by(const Graph& graph, NodeId id, CarriesByStep& by_step) {
  if (graph.op(id) != Op::Carried && graph.op(id) != Op::Result) return nullptr;
  const NodeId first = graph.operand(id, 0);
  const auto found = by_step.find(graph.op(first) == Op::Loop ? graph.operand(first, 0) : first);
  return found == by_step.end() ? nullptr : &found->second;
}

// Marks the carries that are used, and returns the nodes that are.
std::unordered_set<NodeId> find_used(const Graph& graph, NodeSpan roots, CarriesByStep& by_step) {
  std::unordered_set<NodeId> used;
  Nodes waiting(roots.begin(), roots.end());
  const auto visit = [&](NodeSpan nodes) {
    waiting.insert(waiting.end(), nodes.begin(), nodes.end());
  };
  const auto use = [&](Carries& carries, std::size_t number) {
    if (number >= carries.used.size() || carries.used[number]) return;
    carries.used[number] = true;
    for (const NodeId loop : carries.loops) {
      if (number < count_carries(graph, loop)) visit(carry(graph, loop, number));
    }
  };
  for (const NodeId root : roots) {
    if (graph.op(root) == Op::Loop) visit(graph.operands(root));
  }
  while (!waiting.empty()) {
    const NodeId id = waiting.back();
    waiting.pop_back();
    if (!used.insert(id).second) continue;
    if (Carries* carries = numbered_by(graph, id, by_step)) use(*carries, graph.imm(id));
    // Of a loop, only the step and the Carried node of `go` are needed for its own sake.
    visit(graph.op(id) == Op::Loop ? graph.operands(id).first(2) : graph.operands(id));
  }
  return used;
}

Nodes kept_operands(const Graph& graph, NodeId id, const CarriesByStep& by_step) {
  const NodeSpan all = graph.operands(id);
  if (graph.op(id) != Op::Loop) return {all.begin(), all.end()};
  Nodes kept{all[0]};
  const std::vector<bool>& used = by_step.at(all[0]).used;
  for (std::size_t k = 1; k < all.size(); ++k) {
    if (used[(k - 1) / 3]) kept.push_back(all[k]);
  }
  return kept;
}

}  // namespace

Nodes drop_unused_carries(Graph& graph, NodeSpan roots) {
  const Nodes nodes = reachable(graph, roots);
  CarriesByStep by_step;
  for (const NodeId id : nodes) {
    if (graph.op(id) != Op::Loop) continue;
    Carries& carries = by_step[graph.operand(id, 0)];
    carries.loops.push_back(id);
    carries.used.resize(std::max(carries.used.size(), count_carries(graph, id)));
  }
  const std::unordered_set<NodeId> used = find_used(graph, roots, by_step);
  for (auto& [step, carries] : by_step) {
    std::uint64_t number = 0;
    for (const bool is_used : carries.used) carries.new_number.push_back(is_used ? number++ : 0);
  }

  std::unordered_map<NodeId, NodeId> renamed;
  const auto rename = [&](Nodes old) {
    for (NodeId& id : old) id = renamed.at(id);
    return old;
  };
  for (const NodeId id : nodes) {
    if (!used.contains(id)) continue;
    const Carries* carries = numbered_by(graph, id, by_step);
    const std::uint64_t imm =
        carries != nullptr ? carries->new_number.at(graph.imm(id)) : graph.imm(id);
    renamed[id] =
        graph.make(graph.op(id), graph.type(id), rename(kept_operands(graph, id, by_step)), imm);
  }
  return rename({roots.begin(), roots.end()});
}

}  // namespace catenc::aasm
