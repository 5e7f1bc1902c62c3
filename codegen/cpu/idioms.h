// Recognises groups of operations that vectors do more cheaply than one at a time.
#pragma once

#include <unordered_map>

#include "codegen/llvm/lanes.h"

namespace catenc::codegen {

// The 64-bit ramp of which the node is bits 32 to 63, if its lanes span less than 2^32.
std::optional<NodeId> high_words_of(const aasm::Graph& graph, const Lanes& lanes, NodeId id);

// Whether the node compares a constant with some low bits of a 64-bit ramp.
bool tests_low_bits(const aasm::Graph& graph, const Lanes& lanes, NodeId id);

// Pairs each of the loop's vectors that is one word of a product with the vector that is the other.
std::unordered_map<NodeId, NodeId> paired_products(const aasm::Graph& graph, const Lanes& lanes,
                                                   const For& loop);

}  // namespace catenc::codegen
