// What to tell the user of an operation that is not supported.
#pragma once

#include <string>
#include <string_view>

namespace catenc::front::stablehlo {

// "; " and what to write instead of an operation or a custom call's target, or else nothing.
std::string advice_on(std::string_view name);

}  // namespace catenc::front::stablehlo
