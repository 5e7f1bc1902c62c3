// Reads types, dense constants and attributes.
#pragma once

#include <array>

#include "front/stablehlo/scanner.h"
#include "front/stablehlo/syntax.h"

namespace catenc::front::stablehlo {

Type parse_type(Scanner& scanner);

// One type, or any number in parentheses, each of which may have attributes.
std::vector<Type> parse_types(Scanner& scanner);

// `dense<...> : type` or `dense_resource<...> : type`, if that is next.
std::optional<Dense> parse_dense(Scanner& scanner);

// Adds the value to `into` under `key`, and any fields that it has under their own names.
void parse_attribute(Scanner& scanner, std::string_view key, Attributes& into);

// `{key = value, ...}`, if that is next. Keys with a dialect's prefix are hints, and are dropped.
void parse_dictionary(Scanner& scanner, Attributes& into);

// Decimal or hexadecimal, without a sign.
std::optional<std::uint64_t> to_unsigned(std::string_view text);

// [b, 0, f]x[0, i, o]->[b, 0, f], which become the attributes of these names.
inline constexpr std::array<std::string_view, 3> kConvolutionLayouts{
    "input layout", "kernel layout", "output layout"};
void parse_convolution_layouts(Scanner& scanner, Attributes& into);

}  // namespace catenc::front::stablehlo
