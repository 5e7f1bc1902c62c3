#include "front/language/literals.h"

#include <fmt/format.h>

#include <bit>
#include <cctype>
#include <charconv>
#include <limits>

#include "front/characters.h"

namespace catenc::front::language {
namespace {

constexpr aasm::Bits kTopBit = aasm::Bits{1} << 63;

int base_of(std::string_view token) {
  if (token.size() < 2 || token[0] != '0') return 10;
  switch (token[1] | 0x20) {
    case 'x': return 16;
    case 'o': return 8;
    case 'b': return 2;
    default: return 10;
  }
}

// Drops each underscore that stands before a digit and after another, or after the base's prefix.
std::string without_separators(std::string_view digits, int base) {
  const auto is_digit = [&](std::size_t k) {
    const int c = k < digits.size() ? static_cast<unsigned char>(digits[k]) : 0;
    return (base == 16 ? std::isxdigit(c) : std::isdigit(c)) != 0;
  };
  std::string result;
  for (std::size_t k = 0; k < digits.size(); ++k) {
    const bool separates = digits[k] == '_' && (k == 0 || is_digit(k - 1)) && is_digit(k + 1);
    if (!separates) result += digits[k];
  }
  return result;
}

// As in Python, a float beyond the range of f64 is infinite, or zero.
double beyond_range(std::string_view digits) {
  const bool is_tiny = digits.find('-') != std::string_view::npos ||
                       (digits.find_first_not_of('0') == digits.find('.') &&
                        digits.find_first_of("eE") == std::string_view::npos);
  return is_tiny ? 0.0 : std::numeric_limits<double>::infinity();
}

std::string describe_bad_number(std::string_view token, std::string_view suffix) {
  const std::string_view advice =
      suffix.find_first_not_of("fFuUlL") == std::string_view::npos && !suffix.empty()
          ? "numbers take no suffix; cast with f32(x) or u32(x)"
          : "write one like 42, 1_000, 0xFF or 2.5e-3, and a product with '*'";
  return fmt::format("'{}' is not a number: {}", token.substr(0, 40), advice);
}

}  // namespace

Scalar read_number(std::string_view token, const aasm::Position& position) {
  const int base = base_of(token);
  const std::string digits = without_separators(token.substr(base == 10 ? 0 : 2), base);
  const char* const end = digits.data() + digits.size();
  const auto require_whole_token = [&](std::from_chars_result read) {
    if (read.ptr == end && read.ec != std::errc::invalid_argument) return;
    throw aasm::error_at(position, describe_bad_number(token, {read.ptr, end}));
  };

  if (base == 10 && digits.find_first_of(".eE") != std::string::npos) {
    double value = 0;
    const auto read = std::from_chars(digits.data(), end, value);
    require_whole_token(read);
    if (read.ec == std::errc::result_out_of_range) value = beyond_range(digits);
    return {DType::F64, std::bit_cast<aasm::Bits>(value)};
  }
  aasm::Bits value = 0;
  const auto read = std::from_chars(digits.data(), end, value, base);
  require_whole_token(read);
  if (read.ec == std::errc::result_out_of_range) {
    throw aasm::error_at(position,
                         "this integer is above 2^64 - 1; write it as a float, like 1e20");
  }
  if (base == 10 && digits[0] == '0' && value != 0) {
    throw aasm::error_at(position,
                         "an integer cannot begin with 0; drop it, or write octal as 0o17");
  }
  return {value < kTopBit ? DType::I64 : DType::U64, value};
}

std::string read_string(std::string_view token, const aasm::Position& position) {
  const std::size_t prefix = token.find_first_of("'\"");
  const bool is_long = token.size() >= prefix + 6 && token[prefix + 1] == token[prefix];
  const std::size_t quote = is_long ? 3 : 1;
  std::string result;
  for (std::size_t k = prefix + quote; k < token.size() - quote;) {
    const std::string_view rest = token.substr(k);
    const auto here = [&] { return aasm::Position{position.source, position.offset + k}; };
    if (rest[0] == '\\' && prefix == 0) {
      const std::size_t escape = std::string_view("\\'\"nt").find(rest[1]);
      if (escape == std::string_view::npos) {
        throw aasm::error_at(here(), R"(the escapes in a string are \\, \', \", \n and \t)");
      }
      result += "\\'\"\n\t"[escape];
      k += 2;
    } else {
      const Character c = first_character(rest);
      if (c.code == 0) throw aasm::error_at(here(), describe_stray_character(rest));
      if (!rest.starts_with("\r\n")) result += rest.substr(0, c.bytes);
      k += c.bytes;
    }
  }
  return result;
}

std::optional<Scalar> negated(Scalar number) {
  if (number.type == DType::F64) return Scalar{DType::F64, number.bits ^ kTopBit};
  if (number.type == DType::U64 && number.bits > kTopBit) return std::nullopt;
  return Scalar{DType::I64, 0 - number.bits};
}

}  // namespace catenc::front::language
