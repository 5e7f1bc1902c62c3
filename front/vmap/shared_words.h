// Computes the words that an element draws from as few blocks as it can.
//
// A word's position depends on the branches that the element has taken, so each word could be in a
// block of its own. But nearby draws lie at small offsets from one base (front/vmap/positions.h).
// They choose among the words of the same few blocks, as do draws on the two sides of a branch:
//
//   a = word(p)              w0, w1 = block(p / 2);  w2, w3 = block(p / 2 + 1)
//   b = word(p + 1)          a = w1 if p is odd else w0
//   c = word(p + 2)          b = w2 if p is odd else w1
//                            c = w3 if p is odd else w2
//
// A loop that may start a step in the middle of a block carries that block's second word, the
// spare, from the step before. So a step that draws up to 2k words encrypts k blocks.
#pragma once

#include "aasm/graph/graph.h"

namespace catenc::front {

// Replaces each word of aasm/random/element_stream.h among the nodes later than `since`.
aasm::Nodes share_words(aasm::Graph& graph, aasm::NodeSpan roots, aasm::NodeId since);

}  // namespace catenc::front
