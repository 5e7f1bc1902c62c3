// Memory for arrays, refused with an Error where the system would grant it and kill us later.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "aasm/graph/types.h"

namespace catenc::runtime {

struct FreeMemory {
  std::size_t bytes = 0;
  void* block = nullptr;  // from malloc; the data begin at an aligned address in it
  void operator()(std::byte* data) const;
};
using Memory = std::unique_ptr<std::byte, FreeMemory>;

// Uninitialised, and aligned to 64 bytes.
Memory allocate(DType type, std::span<const std::int64_t> shape);

// Throws if an extent is negative, or the array's bytes cannot be counted in an i64.
std::int64_t count_elements(DType type, std::span<const std::int64_t> shape);

std::string shape_text(std::span<const std::int64_t> shape);  // "(3,)"

}  // namespace catenc::runtime
