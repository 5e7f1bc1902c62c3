#include "runtime/system/bytes_text.h"

#include <fmt/format.h>

namespace catenc::runtime {

std::string bytes_text(std::uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} bytes", bytes);
  const char* prefix = "kMGTPE";
  double amount = static_cast<double>(bytes) / 1000;
  for (; amount >= 999.95; amount /= 1000) ++prefix;
  return fmt::format("{:.1f} {}B", amount, *prefix);
}

}  // namespace catenc::runtime
