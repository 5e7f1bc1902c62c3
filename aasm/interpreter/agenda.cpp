#include "aasm/interpreter/agenda.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "aasm/graph/walk.h"

namespace catenc::aasm::interpreter {
namespace {

// What must have a value before the node is evaluated. For a loop, that is everything that its
// body takes from outside, so what a loop leaves unchanged is evaluated once.
Nodes needs(const Graph& graph, NodeId id) {
  const NodeSpan operands = graph.operands(id);
  if (graph.op(id) != Op::Loop) return {operands.begin(), operands.end()};
  const auto is_inner_step = [&](NodeId variable) {
    return graph.op(variable) == Op::Step && !graph.varies_with(id, variable);
  };
  Nodes outside;
  walk(operands, [&](NodeId used, Worklist& next) {
    if (std::ranges::any_of(graph.free(used), is_inner_step)) {
      next.add(graph.operands(used));
    } else {
      outside.push_back(used);
    }
  });
  return outside;
}

bool belongs(const Graph& graph, NodeId id, std::optional<NodeId> step) {
  if (graph.op(id) == Op::Step || graph.op(id) == Op::Carried) return false;
  return !step || graph.varies_with(id, *step);
}

}  // namespace

Agenda agenda_for(const Graph& graph, NodeSpan roots, std::optional<NodeId> step) {
  std::map<NodeId, Nodes> members;
  walk(roots, [&](NodeId id, Worklist& next) {
    if (belongs(graph, id, step)) next.add(members[id] = needs(graph, id));
  });

  Agenda agenda;
  std::unordered_set<NodeId> needed_later(roots.begin(), roots.end());
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    AgendaItem& item = agenda.emplace_back(AgendaItem{member->first, {}});
    for (const NodeId id : member->second) {
      // Scalars are kept, because an extent is read for every node that varies with its axis.
      if (members.contains(id) && !graph.axes(id).empty() && needed_later.insert(id).second) {
        item.last_uses.push_back(id);
      }
    }
  }
  std::ranges::reverse(agenda);
  return agenda;
}

}  // namespace catenc::aasm::interpreter
