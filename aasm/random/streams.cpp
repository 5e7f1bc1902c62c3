#include "aasm/random/streams.h"

#include "aasm/random/ciphers.h"

namespace catenc::aasm {
namespace {

// The value of a node in a graph that holds only constants and elementwise operations.
Bits evaluate_constant(Value root) {
  const Graph& graph = *root.graph;
  std::vector<Bits> known(graph.size());
  for (const NodeId id : reachable(graph, {&root.id, 1})) {
    const NodeSpan operands = graph.operands(id);
    std::array<Bits, 3> in{};
    for (std::size_t k = 0; k < operands.size(); ++k) in.at(k) = known[index(operands[k])];
    known[index(id)] = operands.empty()
                           ? graph.imm(id)
                           : evaluate(graph.op(id), graph.type(id), graph.type(operands.back()),
                                      in[0], in[1], in[2]);
  }
  return known[index(root.id)];
}

}  // namespace

Values block_words(Cipher cipher, Value seed, Value block) {
  const Value k0 = low_word(seed);
  const Value k1 = high_word(seed);
  const Value c0 = low_word(block);
  const Value c1 = high_word(block);
  if (cipher == Cipher::Philox) {
    const Value zero = like(c0, 0);
    const auto words = philox4x32(k0, k1, c0, c1, zero, zero);
    return {words.begin(), words.end()};
  }
  const auto words = threefry2x32(k0, k1, c0, c1);
  return {words.begin(), words.end()};
}

std::uint64_t split_seed(Cipher cipher, std::uint64_t seed, std::uint64_t index) {
  Graph graph;
  const Value key = constant(graph, DType::U64, seed ^ kSplitDomain);
  const Values words = block_words(cipher, key, like(key, index));
  return evaluate_constant(join_words(words[0], words[1]));
}

}  // namespace catenc::aasm
