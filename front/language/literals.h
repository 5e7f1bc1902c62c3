// The values of number and string tokens.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "front/module.h"

namespace catenc::front::language {

// Each throws an Error at `position` if the token is malformed.
Scalar read_number(std::string_view token, const aasm::Position& position);
std::string read_string(std::string_view token, const aasm::Position& position);

// Nothing if the result is an integer below -2^63.
std::optional<Scalar> negated(Scalar number);

}  // namespace catenc::front::language
