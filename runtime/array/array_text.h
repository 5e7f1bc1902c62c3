// The layout of `to_string`, for elements that the caller writes.
#pragma once

#include <catenc/array.h>

#include <cstdint>
#include <functional>
#include <string>

namespace catenc::runtime {

// The array has an axis, and `word` is given the offset of each element that is shown.
std::string array_text(const Array& array, const std::function<std::string(std::int64_t)>& word);

}  // namespace catenc::runtime
