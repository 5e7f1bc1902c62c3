// The order in which the interpreter evaluates nodes, and when it can forget each.
#pragma once

#include <optional>
#include <vector>

#include "aasm/graph/graph.h"

namespace catenc::aasm::interpreter {

struct AgendaItem {
  NodeId node;
  Nodes last_uses;  // the nodes of the same agenda that nothing needs after this one
};

// The nodes to evaluate, operands first, for the roots to have values. Without a step, those are
// the nodes outside every loop. With one, they are one pass of its loop's body: what varies with
// the step, less the step, its carried values, and the bodies of inner loops.
using Agenda = std::vector<AgendaItem>;
Agenda agenda_for(const Graph& graph, NodeSpan roots, std::optional<NodeId> step);

}  // namespace catenc::aasm::interpreter
