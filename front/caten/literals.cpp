#include "front/caten/literals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <utility>

namespace catenc::front::caten {
namespace {

constexpr double kLiteralInfinity = std::numeric_limits<double>::infinity();
constexpr double kLiteralNan = std::numeric_limits<double>::quiet_NaN();

// The floats that have no digits, by how their texts end: SBCL's and ECL's, Clozure's, and Caten's
// own names.
constexpr auto kSpecialFloats = std::to_array<std::pair<std::string_view, double>>({
    {"-float-positive-infinity", kLiteralInfinity},
    {"-float-negative-infinity", -kLiteralInfinity},
    {" nan>", kLiteralNan},
    {"++0", kLiteralInfinity},
    {"+-0", kLiteralNan},
    {"_negative_infinity", -kLiteralInfinity},
    {"_infinity", kLiteralInfinity},
    {"_nan", kLiteralNan},
});

template <class Real>
std::from_chars_result read_real(const std::string& text, Expression& number) {
  Real value = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
  number.bits = aasm::from_double(number.type, value);
  return read;
}

}  // namespace

std::optional<Expression> take_literal(Tokens& in) {
  const Token token = in.next();
  const bool is_number = token.kind == Token::Kind::Number;
  std::string text = lower_case(token.text);
  Expression number{.offset = token.offset};
  const bool is_double = text.find_first_of('d') != std::string::npos;  // 1.0d0, #<double-float
  for (const auto& [ending, value] : kSpecialFloats) {
    if (is_number ? !text.ends_with(ending) || ending[0] == '_' : text != ending) continue;
    in.take();
    number.type = is_double ? DType::F64 : DType::F32;
    number.bits = aasm::from_double(number.type, value);
    return number;
  }
  if (!is_number) return std::nullopt;
  in.take();

  std::from_chars_result read{};
  if (text.find_first_of(".edf") == std::string::npos) {
    read = std::from_chars(text.data(), text.data() + text.size(), number.bits);
    if (number.bits > aasm::highest(DType::I32)) number.type = DType::I64;
    if (number.bits > aasm::highest(DType::I64)) number.type = DType::U64;
  } else {
    std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'f'; }, 'e');
    number.type = is_double ? DType::F64 : DType::F32;
    read = is_double ? read_real<double>(text, number) : read_real<float>(text, number);
  }
  if (read.ptr != text.data() + text.size()) in.fail(token.offset, "this is not a decimal number");
  if (read.ec != std::errc()) {
    const std::string_view real = is_double ? "float64" : "float32";
    in.fail(token.offset, fmt::format("this number is out of the range of {}",
                                      aasm::is_float(number.type) ? real : "uint64"));
  }
  return number;
}

}  // namespace catenc::front::caten
