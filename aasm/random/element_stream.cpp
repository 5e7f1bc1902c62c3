#include "aasm/random/element_stream.h"

#include "aasm/random/ciphers.h"

namespace catenc::aasm {
namespace {

// The fraction of the golden ratio. It is odd, so no two elements of a vmap have the same key, and
// neighbours' keys differ in many bits.
constexpr std::uint64_t kElementKeyGap = 0x9E3779B97F4A7C15;

Value expand_element_word(const Values& arguments) {
  const Value position = arguments[2];
  const auto [even, odd] = ElementStream{arguments[0], arguments[1]}.block(position >> 1);
  return select((position & 1) != 0, odd, even);
}

constexpr MathsFunction kElementWord{"element_word", expand_element_word, nullptr};

}  // namespace

ElementStream ElementStream::of(const Values& words, Value index) {
  return {join_words(words[0], words[1]) + cast(index, DType::U64) * kElementKeyGap,
          join_words(words[2], words[3])};
}

std::array<Value, 2> ElementStream::block(Value number) const {
  const Value counter = first + number;
  const std::array in{low_word(key), high_word(key), low_word(counter), high_word(counter)};
  return threefry2x32(in[0], in[1], in[2], in[3]);
}

Value ElementStream::word(Value position) const {
  return call(kElementWord, DType::U32, {key, first, position});
}

std::optional<ElementWord> match_element_word(const Graph& graph, NodeId id) {
  const auto node = match<CallNode>(graph, id);
  if (!node || &node->function() != &kElementWord) return std::nullopt;
  const NodeSpan in = node->arguments();
  return ElementWord{in[0], in[1], in[2]};
}

}  // namespace catenc::aasm
