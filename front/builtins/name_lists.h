// A set of names as one text, with a space on each side of each: " len ndim ".
#pragma once

#include <fmt/format.h>

#include <string_view>

namespace catenc::front {

inline bool is_among(std::string_view name, std::string_view names) {
  return names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

// The built-ins that ask only for their operand's shape.
inline constexpr std::string_view kOfTheShape = " len ndim shape size ";

}  // namespace catenc::front
