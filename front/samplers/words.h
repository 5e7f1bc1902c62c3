// Which words of a stream an element gets, and the private stream of a rejection sampler.
#pragma once

#include <catenc/cipher.h>

#include <array>
#include <functional>

#include "aasm/graph/value.h"

namespace catenc::samplers {

using aasm::Value;
using aasm::Values;

// The u32 words of one element, in the stream's order.
using Words = Values;

// The words from `flat * count` on, counted from the counter's block. `count` is 1, 2 or 4.
Words element_words(Cipher cipher, Value seed, Value counter, Value flat, int count);

// The u64 number of blocks that a draw of so many elements touches.
Value blocks_touched(Cipher cipher, Value elements, int count);

// For a sampler that needs two random numbers: the first half of the words, and the second.
std::array<Words, 2> halves(const Words& words);

// Words that belong to one element alone. The cipher is always Threefry, keyed by the element's
// two words and kPrivateDomain; a sampler gives each of its needs another u32 `purpose`.
class PrivateStream {
 public:
  explicit PrivateStream(const Words& key);

  // The two words of the block whose counter is (attempt, purpose). `attempt` is any integer.
  [[nodiscard]] Words block(Value attempt, int purpose) const;
  [[nodiscard]] Words block(int purpose) const { return block(like(low_, 0), purpose); }

 private:
  Value low_;
  Value high_;
};

struct Attempt {
  Value accepted;
  Value value;
};

// No sampler accepts less than three times in five, so this many refusals in a row do not happen.
// The limit ends the loop for parameters that are about to fail their check.
inline constexpr int kMaxAttempts = 64;

// `first.value` where it is accepted, and elsewhere the value of the first accepted attempt.
Value until_accepted(const Attempt& first, const std::function<Attempt(Value number)>& attempt);

}  // namespace catenc::samplers
