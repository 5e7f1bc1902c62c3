// The stream of one element of a vmap. It is Threefry's, whichever cipher the generator has, and is
// read a word at a time. All of this is frozen.
#pragma once

#include <array>

#include "aasm/graph/nodes.h"

namespace catenc::aasm {

struct ElementStream {
  Value key;    // u64
  Value first;  // the u64 number of its first block

  // Of element `index` of a vmap that has drawn these four words.
  static ElementStream of(const Values& words, Value index);

  // The words of a block, by its u64 number from the first.
  [[nodiscard]] std::array<Value, 2> block(Value number) const;

  // The word at a u64 position. It is a Call, so that a pass can find the words that share a block.
  [[nodiscard]] Value word(Value position) const;
};

// The parts of a node that ElementStream::word has made.
struct ElementWord {
  NodeId key;
  NodeId first;
  NodeId position;
};
std::optional<ElementWord> match_element_word(const Graph& graph, NodeId id);

}  // namespace catenc::aasm
