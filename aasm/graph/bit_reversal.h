// Reverses the bits of a u32, in ordinary operations that a back end can recognise again.
#pragma once

#include <optional>

#include "aasm/graph/value.h"

namespace catenc::aasm {

Value bit_reversed(Value x);

// The x of a node that bit_reversed(x) has made.
std::optional<NodeId> match_bit_reversal(const Graph& graph, NodeId id);

}  // namespace catenc::aasm
