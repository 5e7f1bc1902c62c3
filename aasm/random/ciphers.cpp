#include "aasm/random/ciphers.h"

#include <cstddef>

namespace catenc::aasm {

std::array<Value, 2> threefry2x32(Value k0, Value k1, Value c0, Value c1) {
  constexpr std::array<std::array<int, 4>, 2> kRotations{{{13, 15, 26, 6}, {17, 29, 16, 24}}};
  constexpr std::uint32_t kParity = 0x1BD11BDA;
  const std::array<Value, 3> schedule{k0, k1, k0 ^ k1 ^ kParity};

  Value x0 = c0 + k0;
  Value x1 = c1 + k1;
  for (std::size_t injection = 1; injection <= 5; ++injection) {
    for (const int rotation : kRotations[(injection - 1) % 2]) {
      x0 = x0 + x1;
      x1 = rotl(x1, rotation) ^ x0;
    }
    x0 = x0 + schedule[injection % 3];
    x1 = x1 + (schedule[(injection + 1) % 3] + injection);
  }
  return {x0, x1};
}

std::array<Value, 4> philox4x32(Value k0, Value k1, Value c0, Value c1, Value c2, Value c3) {
  constexpr std::uint32_t kMultiplier0 = 0xD2511F53;
  constexpr std::uint32_t kMultiplier1 = 0xCD9E8D57;
  constexpr std::uint32_t kWeyl0 = 0x9E3779B9;
  constexpr std::uint32_t kWeyl1 = 0xBB67AE85;

  std::array<Value, 4> x{c0, c1, c2, c3};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const Value key0 = round == 0 ? k0 : k0 + round * kWeyl0;
    const Value key1 = round == 0 ? k1 : k1 + round * kWeyl1;
    // The key joins the word that is ready first, off the multiplication's critical path.
    x = {mulhi(x[2], kMultiplier1) ^ (x[1] ^ key0), x[2] * kMultiplier1,
         mulhi(x[0], kMultiplier0) ^ (x[3] ^ key1), x[0] * kMultiplier0};
  }
  return x;
}

}  // namespace catenc::aasm
