// Runs the text of a program on words of the test's choice.
#pragma once

#include <cstdint>

#include "support/text.h"

namespace catenc::test {

using Reals = std::vector<double>;

// On the reference interpreter, which starts sooner than the JIT.
inline Program interpreted(const std::string& text) {
  return compile(text, on(Backend::Interpreter));
}

inline Reals compiled_numbers_of(const std::string& text) { return numbers_of(text, {}, {}); }

// A Threefry generator whose next two words are the low and the high half of `words`.
Generator about_to_give(std::uint64_t words);

}  // namespace catenc::test
