// Threefry and Philox from Random123, their authors' library, which not every system has.
#pragma once

#include <cstdint>
#include <vector>

#include "support/catch.h"

#if __has_include(<Random123/threefry.h>)
#define CATENC_HAS_RANDOM123
#include <Random123/philox.h>
#include <Random123/threefry.h>
// catenc has functions of these names.
#undef threefry2x32
#undef philox4x32
#endif

namespace catenc::test {

// A counter of two words selects Threefry, and one of four Philox. Empty without the library.
inline std::vector<std::uint32_t> random123_block(
    [[maybe_unused]] const std::vector<std::uint32_t>& key,
    [[maybe_unused]] const std::vector<std::uint32_t>& counter) {
#ifdef CATENC_HAS_RANDOM123
  if (counter.size() == 2) {
    const auto block = threefry2x32_R(20, {{counter[0], counter[1]}}, {{key[0], key[1]}});
    return {block.begin(), block.end()};
  }
  const auto block =
      philox4x32_R(10, {{counter[0], counter[1], counter[2], counter[3]}}, {{key[0], key[1]}});
  return {block.begin(), block.end()};
#else
  return {};
#endif
}

// If it is missing, also says that the test is skipped.
inline bool lacks_random123() {
  const bool lacks = random123_block({0, 0}, {0, 0}).empty();
  if (lacks) WARN("SKIPPED: this needs Random123");
  return lacks;
}

}  // namespace catenc::test
