// Reads the parts of a Loop node, and finds the scans that run along an axis.
#pragma once

#include "aasm/graph/nodes.h"

namespace catenc::codegen {

using aasm::LoopCarry;

std::vector<LoopCarry> carries_of(const aasm::Graph& graph, aasm::NodeId loop);

// An axis, and the one index along it at which a step changes a carried value. It may be out of
// range.
struct Pin {
  aasm::NodeId axis;
  aasm::NodeId index;
};

// The pins of a carry that changes one slice at each step, as `path[t] = x` does. Otherwise none.
std::vector<Pin> written_slice(const aasm::Graph& graph, aasm::NodeId loop, const LoopCarry& carry);

// Whether the loop's `go` is always true.
bool is_counted(const aasm::Graph& graph, aasm::NodeId loop);

// Whether every axis of the carried value is among `variables`. A Result needs only such values.
bool lies_within(const aasm::Graph& graph, aasm::NodeId carried, aasm::NodeSpan variables);

// What a Result is computed from: its tuple's operands, less those of any carried value that lies
// outside its axes.
aasm::Nodes sources_of(const aasm::Graph& graph, aasm::NodeId result);

// The Scan nodes along `axis` that the values read at their own index, operands first.
aasm::Nodes scans_along(const aasm::Graph& graph, aasm::NodeId axis, aasm::NodeSpan values);

}  // namespace catenc::codegen
