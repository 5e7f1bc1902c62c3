// A stack is a carried tensor that each step writes one row of, and that the body never reads, as
// a simulation's history or the tape of a gradient:
//
//   for t:  path[t] = S               next = select(axis == t, S, path)
//
// It need not be carried at all. The loop can stay inside its kernel, and store each row as it
// goes.
#pragma once

#include <optional>

#include "aasm/graph/nodes.h"

namespace catenc::codegen {

struct Stack {
  aasm::NodeId axis;
  aasm::NodeId row;        // the index along it, which may be out of range
  aasm::NodeId value;      // it does not vary with the axis
  aasm::Nodes conditions;  // the row is written only if all of these hold
};

// Matches a next value of that form, whose row and conditions are known before launch.
std::optional<Stack> as_stack(const aasm::Graph& graph, aasm::NodeId carried, aasm::NodeId next);

// Whether anything in the body but that next value reads the tensor, which is then no stack.
bool is_read_in_body(const aasm::Graph& graph, aasm::LoopNode loop, aasm::NodeId carried,
                     const Stack& stack);

// Whether the loop surely writes every row once, and no other, so that the init does not matter.
bool fills_every_row(const aasm::Graph& graph, aasm::LoopNode loop, const Stack& stack);

// If the value is a loop's result that has an axis outside the domain of its nest, that stack.
std::optional<Stack> stack_stored_as(const aasm::Graph& graph, aasm::NodeId value,
                                     const aasm::Nodes& domain);

}  // namespace catenc::codegen
