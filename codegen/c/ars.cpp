#include "codegen/c/ars.h"

#include <fmt/format.h>

#include "aasm/graph/ars.h"

namespace catenc::codegen {
namespace {

constexpr std::string_view kArsFunctions = R"(static const uint32_t aes_columns[256] = {{{0}
}};

static inline uint64_t ars_u64(uint64_t seed, uint64_t block, uint64_t word) {{
  uint32_t x[4] = {{(uint32_t)(block ^ seed), (uint32_t)((block ^ seed) >> 32), 0, 0}};
  for (uint64_t r = 1; r <= {1}; r++) {{
    const uint64_t low = seed + r * 0x{2:X}u, high = r * 0x{3:X}u;
    uint32_t y[4] = {{(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)}};
    for (int k = 0; k < 4; k++) {{
      const uint32_t a = aes_columns[x[k] & 255], b = aes_columns[x[(k + 1) % 4] >> 8 & 255];
      const uint32_t c = aes_columns[x[(k + 2) % 4] >> 16 & 255], d = aes_columns[x[(k + 3) % 4] >> 24];
      y[k] ^= r < {1} ? a ^ (b << 8 | b >> 24) ^ (c << 16 | c >> 16) ^ (d << 24 | d >> 8)
                    : (a >> 8 & 0xFF) | (b & 0xFF00) | (c & 0xFF0000) | (d >> 8 << 24);
    }}
    memcpy(x, y, sizeof x);
  }}
  return x[word % 2 * 2] | (uint64_t)x[word % 2 * 2 + 1] << 32;
}}

static inline uint32_t ars_u32(uint64_t seed, uint64_t block, uint64_t word) {{
  return (uint32_t)(ars_u64(seed, block, word / 2) >> word % 2 * 32);
}}
)";

}  // namespace

std::string c_ars_functions() {
  std::string columns;
  for (std::size_t k = 0; k < aasm::aes_columns().size(); ++k)
    columns += fmt::format("{}0x{:08X}u,", k % 6 == 0 ? "\n  " : " ", aasm::aes_columns()[k]);
  return fmt::format(kArsFunctions, columns, aasm::kArsRounds, aasm::kArsWeyl[0],
                     aasm::kArsWeyl[1]);
}

}  // namespace catenc::codegen
