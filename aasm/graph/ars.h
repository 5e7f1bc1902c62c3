// Random123's ARS4x32-7, which Op::Ars computes: seven rounds of AES, whose keys are a Weyl
// sequence.
//
// A block is four words, each a column of AES's state with its first row in the lowest byte.
#pragma once

#include <array>
#include <cstdint>

namespace catenc::aasm {

inline constexpr int kArsRounds = 7;

// The key of round r is (seed, 0) + r * this, as two u64. Round 0 only XORs its key in.
inline constexpr std::array<std::uint64_t, 2> kArsWeyl{0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B};

// The column that a byte in the first row becomes in one round: SubBytes, and then MixColumns. For
// row k, rotate it left by k bytes. Its second byte is SubBytes alone, which the last round needs.
const std::array<std::uint32_t, 256>& aes_columns();

// The encryption of (block, 0), as two u64.
std::array<std::uint64_t, 2> ars_block(std::uint64_t seed, std::uint64_t block);

}  // namespace catenc::aasm
