// How a seed becomes a stream of words, with the table of ciphers, and how further seeds are
// derived from it. All of this is frozen.
#pragma once

#include <catenc/cipher.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "aasm/random/ciphers.h"

namespace catenc::aasm {

struct CipherInfo {
  Cipher cipher;
  std::string_view name;        // in options and in state files
  std::string_view kernel_tag;  // in the names of the kernels that draw from it
  int words_per_block;

  // The u32 words of one block of a stream. The seed and the block's number are u64.
  Values (*block_words)(Value seed, Value block);

  // One u32 or u64 of those, by its place in the block. Null unless the cipher gives that for less.
  Value (*word_at)(Value seed, Value block, Value place, DType type) = nullptr;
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

}  // namespace catenc::aasm
