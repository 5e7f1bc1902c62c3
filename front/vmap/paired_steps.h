// Unrolls by two a loop whose step draws an odd number of words, so that none is left over.
//
//   while go:                     while go:
//     x += f(word(p))               x += f(word(p))
//     p += 1                        if go: x += f(word(p + 1))
//                                   p += 2 if it went on, and otherwise 1
#pragma once

#include <unordered_map>

#include "aasm/graph/nodes.h"
#include "front/vmap/positions.h"

namespace catenc::front {

// The Carried nodes from which a word's position is counted, each with its loop.
std::unordered_map<aasm::NodeId, aasm::LoopNode> carried_positions(
    const aasm::Graph& graph, const aasm::Nodes& nodes, const StreamPositions& positions);

// Only nodes later than `since` are looked at.
aasm::Nodes pair_steps(aasm::Graph& graph, aasm::NodeSpan roots, aasm::NodeId since);

}  // namespace catenc::front
