#include "aasm/random/ciphers.h"

#include <cstddef>
#include <span>

#include "aasm/graph/ars.h"

namespace catenc::aasm {

std::array<Value, 2> threefry2x32(Value k0, Value k1, Value c0, Value c1) {
  constexpr std::array<std::array<int, 4>, 2> kRotations{{{13, 15, 26, 6}, {17, 29, 16, 24}}};
  constexpr std::uint32_t kParity = 0x1BD11BDA;
  const std::array<Value, 3> schedule{k0, k1, k0 ^ k1 ^ kParity};

  Value x0 = c0 + k0;
  Value x1 = c1 + k1;
  for (std::size_t injection = 1; injection <= 5; ++injection) {
    for (const int rotation : kRotations[(injection - 1) % 2]) {
      x0 = x0 + x1;
      x1 = rotl(x1, rotation) ^ x0;
    }
    x0 = x0 + schedule[injection % 3];
    x1 = x1 + (schedule[(injection + 1) % 3] + injection);
  }
  return {x0, x1};
}

std::array<Value, 4> philox4x32(Value k0, Value k1, Value c0, Value c1, Value c2, Value c3) {
  constexpr std::uint32_t kMultiplier0 = 0xD2511F53;
  constexpr std::uint32_t kMultiplier1 = 0xCD9E8D57;
  constexpr std::uint32_t kWeyl0 = 0x9E3779B9;
  constexpr std::uint32_t kWeyl1 = 0xBB67AE85;

  std::array<Value, 4> x{c0, c1, c2, c3};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const Value key0 = round == 0 ? k0 : k0 + round * kWeyl0;
    const Value key1 = round == 0 ? k1 : k1 + round * kWeyl1;
    // The key joins the word that is ready first, off the multiplication's critical path.
    x = {mulhi(x[2], kMultiplier1) ^ (x[1] ^ key0), x[2] * kMultiplier1,
         mulhi(x[0], kMultiplier0) ^ (x[3] ^ key1), x[0] * kMultiplier0};
  }
  return x;
}

Value ars(Value seed, Value block, Value word, DType type) {
  return {seed.graph, seed.graph->make(Op::Ars, type, {seed.id, block.id, word.id})};
}

Value ars_by_tables(Value seed, Value block, Value word, DType type) {
  Graph& graph = *seed.graph;
  const auto bytes = std::as_bytes(std::span(aes_columns()));
  const std::uint64_t table = graph.add_table({DType::U32, {bytes.begin(), bytes.end()}});
  const auto columns_of = [](Value low, Value high) {
    return std::array{low_word(low), high_word(low), low_word(high), high_word(high)};
  };
  std::array state = columns_of(block ^ seed, like(seed, 0));
  for (std::uint64_t round = 1; round <= kArsRounds; ++round) {
    std::array next = columns_of(seed + round * kArsWeyl[0], like(seed, round * kArsWeyl[1]));
    for (std::size_t place = 0; place < 16; ++place) {
      const std::size_t row = place % 4;
      const Value byte = cast(state[(place / 4 + row) % 4] >> 8 * row & 0xFF, DType::I64);
      const Value mixed{&graph, graph.make(Op::Table, DType::U32, {byte.id}, table)};
      const Value column = round < kArsRounds ? mixed : mixed >> 8 & 0xFF;
      next[place / 4] = next[place / 4] ^ rotl(column, 8 * row);
    }
    state = next;
  }
  const Value is_late = (word & (type == DType::U32 ? 2 : 1)) != 0;
  const Value low = select(is_late, state[2], state[0]);
  const Value high = select(is_late, state[3], state[1]);
  return type == DType::U32 ? select((word & 1) != 0, high, low) : join_words(low, high);
}

}  // namespace catenc::aasm
