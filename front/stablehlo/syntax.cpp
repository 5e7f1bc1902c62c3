#include "front/stablehlo/syntax.h"

#include <algorithm>

#include "aasm/graph/stablehlo_types.h"

namespace catenc::front::stablehlo {

std::int64_t product(const Integers& factors) {
  constexpr std::int64_t kCeiling = kMaxElements << 10;
  std::int64_t total = 1;
  for (const std::int64_t factor : factors) {
    if (__builtin_mul_overflow(total, factor, &total)) total = kCeiling;
    total = std::clamp(total, -kCeiling, kCeiling);
  }
  return total;
}

std::string to_text(const Type& type) { return aasm::stablehlo_type(type.element, type.shape); }

}  // namespace catenc::front::stablehlo
