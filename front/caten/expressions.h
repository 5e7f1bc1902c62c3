// Parses the expressions of a Caten kernel. Each function throws a positioned Error.
#pragma once

#include <optional>
#include <string_view>

#include "front/caten/syntax.h"
#include "front/caten/tokens.h"

namespace catenc::front::caten {

Expression take_expression(Tokens& in);

// A name, or an element of an array. `expected` says what else could have stood here.
Expression take_place(Tokens& in, std::string_view expected);

// The type that the next token names.
std::optional<DType> next_type(const Tokens& in);

}  // namespace catenc::front::caten
