// scripts/random-programs makes the runs longer, through variables of the environment.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace catenc::fuzz {

inline std::uint64_t setting(const char* variable, std::uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoull(text) : otherwise;
}

}  // namespace catenc::fuzz
