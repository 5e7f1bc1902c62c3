// What the scheduler and lowering ask about a Loop node.
#pragma once

#include <unordered_set>

#include "aasm/graph/loops.h"
#include "aasm/graph/nodes.h"

namespace catenc::codegen {

// The Steps of the loops that a node lies in.
aasm::Nodes steps_around(const aasm::Graph& graph, aasm::NodeId id);

// Whether the node is a select on a scalar, as an `if` is traced, and lies in a loop.
bool is_branch_in_loop(const aasm::Graph& graph, aasm::NodeId id);

// Whether a loop's count is so great that only its `go` can end it, as a `while` loop's is.
bool is_endless(const aasm::Graph& graph, aasm::NodeId step);

// The Steps of the loops, among the nodes, whose elements stop on their own.
std::unordered_set<aasm::NodeId> per_element_steps(const aasm::Graph& graph, aasm::NodeSpan nodes);

// The nodes that are computed at each step of a loop, or of a loop in it, in ascending order.
aasm::Nodes body_of(const aasm::Graph& graph, aasm::LoopNode loop);

// Whether every axis of a Carried node is among `variables`. One element of a loop's result can
// depend only on the carried values that lie within its own axes.
bool lies_within(const aasm::Graph& graph, aasm::NodeId carried, aasm::NodeSpan variables);

// What a Result is computed from: a reduction's elements, or the inits and nexts of the carried
// values that lie within the result's axes.
aasm::Nodes sources_of(const aasm::Graph& graph, aasm::ResultNode result);

// The node's operands, but for a loop's result only those parts of the loop that it needs.
aasm::Nodes inputs_of(const aasm::Graph& graph, aasm::NodeId id);

}  // namespace catenc::codegen
