#include "draws.h"

#include <array>
#include <bit>

namespace catenc::test {

// Decrypts the words under the key 0.
Generator about_to_give(std::uint64_t words) {
  constexpr std::array<int, 8> kRotations{13, 15, 26, 6, 17, 29, 16, 24};
  constexpr std::array<std::uint32_t, 3> kSchedule{0, 0, 0x1BD11BDA};
  auto x0 = static_cast<std::uint32_t>(words);
  auto x1 = static_cast<std::uint32_t>(words >> 32);
  for (std::uint32_t round = 20; round > 0; --round) {
    if (round % 4 == 0) {
      x0 -= kSchedule[round / 4 % 3];
      x1 -= kSchedule[(round / 4 + 1) % 3] + round / 4;
    }
    x1 = std::rotr(x1 ^ x0, kRotations[(round - 1) % 8]);
    x0 -= x1;
  }
  Generator generator(0);
  generator.set_counter(std::uint64_t{x1} << 32 | x0);
  return generator;
}

}  // namespace catenc::test
