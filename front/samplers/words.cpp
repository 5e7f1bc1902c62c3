#include "front/samplers/words.h"

#include <bit>

#include "aasm/graph/structure.h"
#include "aasm/random/ciphers.h"
#include "aasm/random/streams.h"

namespace catenc::samplers {
namespace {

// Of a cipher that can give one word of a block. Two words are one u64, which most samplers would
// otherwise join them into.
Words indexed_words(const aasm::CipherInfo& cipher, Value seed, Value counter, Value flat,
                    int count) {
  const int sharing = cipher.words_per_block / count;
  const Value block =
      counter + cast(flat >> std::countr_zero(static_cast<unsigned>(sharing)), DType::U64);
  const Value place = cast(flat & (sharing - 1), DType::U64);
  if (count == 1) return {cipher.word_at(seed, block, place, DType::U32)};
  Words words;
  for (int k = 0; k < count / 2; ++k) {
    const Value pair = cipher.word_at(seed, block, count == 2 ? place : like(place, k), DType::U64);
    words.insert(words.end(), {aasm::low_word(pair), aasm::high_word(pair)});
  }
  return words;
}

}  // namespace

Words element_words(Cipher cipher, Value seed, Value counter, Value flat, int count) {
  if (aasm::info(cipher).word_at != nullptr)
    return indexed_words(aasm::info(cipher), seed, counter, flat, count);
  const auto encrypt = [&](Value offset) {
    return aasm::info(cipher).block_words(seed, counter + cast(offset, DType::U64));
  };
  const int per_block = aasm::info(cipher).words_per_block;
  if (count == per_block) return encrypt(flat);
  if (count > per_block) {
    const Value first = flat << 1;
    Words words = encrypt(first);
    for (const Value word : encrypt(first + 1)) words.push_back(word);
    return words;
  }

  // Neighbouring elements share a block. Written as a shift and selects on the low bits, this lets
  // the vectoriser run the cipher once for them all, and turn the selects into shuffles.
  const int sharing = per_block / count;
  Words words = encrypt(flat >> std::countr_zero(static_cast<unsigned>(sharing)));
  for (int bit = sharing / 2; bit > 0; bit /= 2) {
    const std::size_t half = words.size() / 2;
    for (std::size_t k = 0; k < half; ++k) {
      words[k] = select((flat & bit) != 0, words[half + k], words[k]);
    }
    words.resize(half);
  }
  return words;
}

Value blocks_touched(Cipher cipher, Value elements, int count) {
  const Value n = cast(elements, DType::U64);
  const int per_block = aasm::info(cipher).words_per_block;
  if (count >= per_block) return count == per_block ? n : n << 1;
  const int sharing = per_block / count;
  return (n + (sharing - 1)) >> std::countr_zero(static_cast<unsigned>(sharing));
}

std::array<Words, 2> halves(const Words& words) {
  const auto middle = words.begin() + std::ssize(words) / 2;
  return {Words(words.begin(), middle), Words(middle, words.end())};
}

PrivateStream::PrivateStream(const Words& key)
    : low_(key[0] ^ static_cast<std::uint32_t>(aasm::kPrivateDomain)),
      high_(key[1] ^ (aasm::kPrivateDomain >> 32)) {}

Words PrivateStream::block(Value attempt, int purpose) const {
  const auto words = threefry2x32(low_, high_, cast(attempt, DType::U32), like(low_, purpose));
  return {words.begin(), words.end()};
}

Value until_accepted(const Attempt& first, const std::function<Attempt(Value number)>& attempt) {
  const auto body = [&](Value step, const Values&) {
    const Attempt next = attempt(step);
    return Values{~next.accepted, next.value};
  };
  return aasm::loop_per_element(kMaxAttempts, {~first.accepted, first.value}, body)[1];
}

}  // namespace catenc::samplers
