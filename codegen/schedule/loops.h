// What the scheduler and lowering ask about a Loop node.
#pragma once

#include <vector>

#include "aasm/graph/nodes.h"

namespace catenc::codegen {

// If each step changes only one slice of a carried value, the axes that pick the slice, each with
// its index, which may be out of range. Otherwise none. `path[t] = x` is traced as
//
//   next = select(axis == t, x, path)      which gives {axis, t}
std::vector<aasm::AxisBinding> written_slice(const aasm::Graph& graph, aasm::LoopNode loop,
                                             const aasm::LoopCarry& carry);

// Whether the loop's `go` is always true, so that it takes all of its steps.
bool is_counted(const aasm::Graph& graph, aasm::LoopNode loop);

// Whether every axis of a Carried node is among `variables`. One element of a loop's result can
// depend only on the carried values that lie within its own axes.
bool lies_within(const aasm::Graph& graph, aasm::NodeId carried, aasm::NodeSpan variables);

// What a Result is computed from: a reduction's elements, or the inits and nexts of the carried
// values that lie within the result's axes.
aasm::Nodes sources_of(const aasm::Graph& graph, aasm::ResultNode result);

}  // namespace catenc::codegen
