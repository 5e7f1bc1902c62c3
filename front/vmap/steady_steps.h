// Finds whether every step of a loop that is followed by another draws the same number of words.
// Here the last step draws one or two, but all the others draw two:
//
//   while True:
//     x += randn()
//     if x < 0: break
//     x *= rand()
#pragma once

#include <optional>

#include "aasm/graph/nodes.h"

namespace catenc::front {

// `words` is what a step draws, and the result is its value wherever the loop goes on.
std::optional<aasm::Bits> steady_words(aasm::LoopNode loop, aasm::Value words);

}  // namespace catenc::front
