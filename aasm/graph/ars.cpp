#include "aasm/graph/ars.h"

#include <bit>
#include <cstddef>

namespace catenc::aasm {
namespace {

// In AES's field of 256 elements.
constexpr std::uint8_t doubled(std::uint8_t x) {
  return static_cast<std::uint8_t>(x << 1 ^ (x >> 7) * 0x1B);
}

// SubBytes is an affine map of a byte's inverse. The powers of 3 run through all but 0, so they
// give the inverses.
constexpr std::array<std::uint32_t, 256> make_aes_columns() {
  std::array<std::uint8_t, 256> powers{1};
  for (std::size_t k = 1; k < powers.size(); ++k)
    powers[k] = powers[k - 1] ^ doubled(powers[k - 1]);
  const auto column = [](std::uint8_t inverse) {
    std::uint8_t s = 0x63;
    for (int bits = 0; bits < 5; ++bits) s ^= std::rotl(inverse, bits);
    return doubled(s) * 0x01000001U ^ s * 0x01010100U;
  };
  std::array<std::uint32_t, 256> columns{column(0)};
  for (std::size_t k = 0; k < 255; ++k) columns[powers[k]] = column(powers[255 - k]);
  return columns;
}

constexpr std::array<std::uint32_t, 256> kAesColumns = make_aes_columns();

}  // namespace

const std::array<std::uint32_t, 256>& aes_columns() { return kAesColumns; }

std::array<std::uint64_t, 2> ars_block(std::uint64_t seed, std::uint64_t block) {
  std::array<std::uint64_t, 2> state{block ^ seed, 0};
  for (std::uint64_t round = 1; round <= kArsRounds; ++round) {
    std::array next{seed + round * kArsWeyl[0], round * kArsWeyl[1]};
    for (int place = 0; place < 16; ++place) {
      const int row = place % 4;
      const int from = (place + 4 * row) % 16;  // ShiftRows
      const std::uint32_t mixed = kAesColumns[state[from / 8] >> from % 8 * 8 & 0xFF];
      const std::uint32_t column = round < kArsRounds ? mixed : mixed >> 8 & 0xFF;
      next[place / 8] ^= std::uint64_t{std::rotl(column, 8 * row)} << place / 4 % 2 * 32;
    }
    state = next;
  }
  return state;
}

}  // namespace catenc::aasm
