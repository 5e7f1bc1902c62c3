#include "aasm/random/streams.h"

#include <catenc/error.h>

#include <algorithm>
#include <array>

#include "aasm/graph/constants.h"

namespace catenc::aasm {
namespace {

std::array<Value, 2> halves(Value x) { return {low_word(x), high_word(x)}; }

Values threefry_block(Value seed, Value block) {
  const auto [k0, k1] = halves(seed);
  const auto [c0, c1] = halves(block);
  const auto words = threefry2x32(k0, k1, c0, c1);
  return {words.begin(), words.end()};
}

Values philox_block(Value seed, Value block) {
  const auto [k0, k1] = halves(seed);
  const auto [c0, c1] = halves(block);
  const Value zero = like(c0, 0);
  const auto words = philox4x32(k0, k1, c0, c1, zero, zero);
  return {words.begin(), words.end()};
}

Values ars_words(Value seed, Value block) {
  Values words;
  for (int place = 0; place < 4; ++place)
    words.push_back(ars(seed, block, like(block, place), DType::U32));
  return words;
}

constexpr std::array kCiphers = std::to_array<CipherInfo>({
    {Cipher::Threefry, "threefry", "THREEFRY2X32", 2, threefry_block},
    {Cipher::Philox, "philox", "PHILOX4X32", 4, philox_block},
    {Cipher::Ars, "ars", "ARS4X32", 4, ars_words, ars},
});

static_assert(std::ranges::all_of(kCiphers, [](const CipherInfo& row) {
  return &row == &kCiphers[static_cast<std::size_t>(row.cipher)];
}));

}  // namespace

std::span<const CipherInfo> ciphers() { return kCiphers; }

// A switch, so that an enumerator without a row does not compile.
const CipherInfo& info(Cipher cipher) {
  switch (cipher) {
    case Cipher::Threefry: return std::get<0>(kCiphers);
    case Cipher::Philox: return std::get<1>(kCiphers);
    case Cipher::Ars: return std::get<2>(kCiphers);
  }
  throw Error("there is no such cipher");
}

std::optional<Cipher> cipher_named(std::string_view name) {
  const auto* found = std::ranges::find(kCiphers, name, &CipherInfo::name);
  return found == kCiphers.end() ? std::nullopt : std::optional(found->cipher);
}

std::uint64_t split_seed(Cipher cipher, std::uint64_t seed, std::uint64_t index) {
  Graph graph;
  const Value key = constant(graph, DType::U64, seed ^ kSplitDomain);
  const Values words = info(cipher).block_words(key, like(key, index));
  return evaluate_expression(join_words(words[0], words[1])).value();
}

}  // namespace catenc::aasm
