// Keeps a processor's two multiply-add ports busy, on vectors of VECTOR_BYTES.
#include <array>
#include <cstdint>

extern "C" float multiply_adds(std::int64_t count, float factor) {
  using Vector = float __attribute__((vector_size(VECTOR_BYTES)));
  constexpr int kChains = 12;
  std::array<Vector, kChains> chains{};
  for (int k = 0; k < kChains; ++k) chains[k] += static_cast<float>(k);
  for (; count > 0; count -= kChains) {
#pragma GCC unroll 12
    for (Vector& chain : chains) chain = chain * factor + factor;
  }
  float total = 0;
  for (const Vector& chain : chains) total += chain[0] + chain[1];
  return total;
}
