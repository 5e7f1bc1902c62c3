// What to tell someone who has used a name that means nothing.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace catenc::front {

// "; " and what to write for a name from Python, NumPy, PyTorch or JAX, or else the nearest among
// the built-ins and the program's `own` names. Empty if there is nothing to suggest.
std::string advice_for(std::string_view name, std::span<const std::string_view> own);

// The same, if only these names are known.
std::string advice_among(std::string_view name, std::span<const std::string_view> known);

}  // namespace catenc::front
