#include "aasm/interpreter/scope.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace catenc::aasm::interpreter {
namespace {

// What must have a value before the node is evaluated. For a loop, that is everything that its
// body takes from outside, so what a loop leaves unchanged is evaluated once.
Nodes needs(const Graph& graph, NodeId id) {
  Nodes pending(graph.operands(id).begin(), graph.operands(id).end());
  if (graph.op(id) != Op::Loop) return pending;
  const auto is_inner_step = [&](NodeId variable) {
    return graph.op(variable) == Op::Step && !graph.varies_with(id, variable);
  };
  std::unordered_set<NodeId> seen;
  Nodes outside;
  while (!pending.empty()) {
    const NodeId next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    if (std::ranges::any_of(graph.free(next), is_inner_step)) {
      pending.insert(pending.end(), graph.operands(next).begin(), graph.operands(next).end());
    } else {
      outside.push_back(next);
    }
  }
  return outside;
}

bool belongs(const Graph& graph, NodeId id, std::optional<NodeId> step) {
  if (graph.op(id) == Op::Step || graph.op(id) == Op::Carried) return false;
  return !step || graph.varies_with(id, *step);
}

}  // namespace

Scope plan_scope(const Graph& graph, NodeSpan roots, std::optional<NodeId> step) {
  std::map<NodeId, Nodes> members;
  Nodes pending(roots.begin(), roots.end());
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (members.contains(id) || !belongs(graph, id, step)) continue;
    const Nodes& needed = members[id] = needs(graph, id);
    pending.insert(pending.end(), needed.begin(), needed.end());
  }

  Scope scope;
  std::unordered_set<NodeId> needed_later(roots.begin(), roots.end());
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    Task& task = scope.emplace_back(Task{member->first, {}});
    for (const NodeId id : member->second) {
      // Scalars are kept, because an extent is read for every node that varies with its axis.
      if (members.contains(id) && !graph.axes(id).empty() && needed_later.insert(id).second) {
        task.last_uses.push_back(id);
      }
    }
  }
  std::ranges::reverse(scope);
  return scope;
}

}  // namespace catenc::aasm::interpreter
