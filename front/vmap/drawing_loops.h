// Prepares the loops that draw, so that their words are cheap to find.
//
// Where all steps but the last draw alike (front/vmap/steady_steps.h), the position advances by a
// constant, and another carry keeps the position at which the loop ends. A step that draws an odd
// number of words is unrolled by two, so that none is left over:
//
//   while go:                     while go:
//     x += f(word(p))               x += f(word(p));  end = p + 1
//     p += 1                        if go: x += f(word(p + 1));  end = p + 2
//                                   p += 2
#pragma once

#include <unordered_map>

#include "aasm/graph/nodes.h"
#include "front/vmap/positions.h"

namespace catenc::front {

// The Carried nodes from which a word's position is counted, each with its loop.
std::unordered_map<aasm::NodeId, aasm::LoopNode> carried_positions(
    const aasm::Graph& graph, const aasm::Nodes& nodes, const StreamPositions& positions);

// Only nodes later than `since` are looked at.
aasm::Nodes align_steps(aasm::Graph& graph, aasm::NodeSpan roots, aasm::NodeId since);

}  // namespace catenc::front
