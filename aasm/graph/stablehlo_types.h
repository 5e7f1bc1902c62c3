// How StableHLO spells types, for the reader and the printer alike.
#pragma once

#include <span>
#include <string>

#include "aasm/graph/types.h"

namespace catenc::aasm {

// "ui32", and "i1" for bool.
inline std::string stablehlo_element(DType type) {
  if (type == DType::Bool) return "i1";
  return is_unsigned(type) ? "ui" + std::to_string(width(type)) : std::string(name(type));
}

// "tensor<2x3xui32>"
inline std::string stablehlo_type(DType type, std::span<const std::int64_t> shape) {
  std::string text = "tensor<";
  for (const std::int64_t extent : shape) text += std::to_string(extent) + 'x';
  return text + stablehlo_element(type) + '>';
}

}  // namespace catenc::aasm
