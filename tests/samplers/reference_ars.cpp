// Random123 has ARS only on x86's AES instructions, for which this file alone is compiled. Another
// machine takes the interpreter's, which tests/aasm holds to answers recorded from Random123.
#include "reference_ars.h"

#include <bit>

#if defined(__AES__) && __has_include(<Random123/ars.h>)
#define CATENC_HAS_ARS
#include <Random123/ars.h>
#else
#include "aasm/graph/ars.h"
#endif

namespace catenc::test {

std::array<std::uint32_t, 4> reference_ars(std::uint64_t seed, std::uint64_t block) {
  using Words = std::array<std::uint32_t, 4>;
#ifdef CATENC_HAS_ARS
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  return std::bit_cast<Words>(
      ars4x32_R(7, {{low(block), low(block >> 32), 0, 0}}, {{low(seed), low(seed >> 32), 0, 0}}));
#else
  return std::bit_cast<Words>(aasm::ars_block(seed, block));
#endif
}

}  // namespace catenc::test
