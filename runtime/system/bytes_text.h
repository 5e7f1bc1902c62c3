// An amount of memory or of disk, as messages give it.
#pragma once

#include <cstdint>
#include <string>

namespace catenc::runtime {

std::string bytes_text(std::uint64_t bytes);  // "4.0 GB"

}  // namespace catenc::runtime
