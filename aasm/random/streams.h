// How a seed becomes a stream of words, with the table of ciphers, and how further seeds are
// derived from it. All of this is frozen.
#pragma once

#include <catenc/cipher.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "aasm/graph/value.h"

namespace catenc::aasm {

struct CipherInfo {
  Cipher cipher;
  std::string_view name;        // in options and in state files
  std::string_view kernel_tag;  // in the names of the kernels that draw from it
  int words_per_block;

  // The u32 words of one block of a stream. The seed and the block's number are u64.
  Values (*block_words)(Value seed, Value block);
};

// Every cipher, in the order of the enumeration.
std::span<const CipherInfo> ciphers();
const CipherInfo& info(Cipher cipher);
std::optional<Cipher> cipher_named(std::string_view name);

// XORed into a key to keep its uses apart. They are the first fraction bits of the square roots of
// 2 and 3.
inline constexpr std::uint64_t kSplitDomain = 0x6A09E667F3BCC908;
inline constexpr std::uint64_t kPrivateDomain = 0xBB67AE8584CAA73B;

// The seed of child `index`, whose counter starts at 0: the first two words, low word first, of
// block `index` of the stream of seed ^ kSplitDomain.
std::uint64_t split_seed(Cipher cipher, std::uint64_t seed, std::uint64_t index);

// The halves of a u64, as u32, and back.
inline Value low_word(Value x) { return cast(x, DType::U32); }
inline Value high_word(Value x) { return cast(x >> 32, DType::U32); }
inline Value join_words(Value low, Value high) {
  return cast(low, DType::U64) | cast(high, DType::U64) << 32;
}

}  // namespace catenc::aasm
