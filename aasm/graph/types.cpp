#include "aasm/graph/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>

namespace catenc::aasm {
namespace {

static_assert(std::endian::native == std::endian::little);

Bits infinity(DType type) {
  return (sign_bit(type) - 1) >> info(type).fraction << info(type).fraction;
}

int exponent_bias(DType type) {
  return static_cast<int>(infinity(type) >> info(type).fraction) / 2;
}

double widen_half(DType type, Bits bits) {
  const int fraction = info(type).fraction;
  const Bits magnitude = bits & (sign_bit(type) - 1);
  if (magnitude > infinity(type)) return NAN;
  const int field = std::max(static_cast<int>(magnitude >> fraction), 1);
  const Bits significand = magnitude - (static_cast<Bits>(field - 1) << fraction);
  const double value =
      magnitude == infinity(type)
          ? INFINITY
          : std::ldexp(static_cast<double>(significand), field - exponent_bias(type) - fraction);
  return (bits & sign_bit(type)) != 0 ? -value : value;
}

Bits round_to_half(DType type, double value) {
  if (std::isnan(value)) return quiet_nan(type);
  const Bits sign = std::signbit(value) ? sign_bit(type) : 0;
  if (value == 0) return sign;
  if (std::isinf(value)) return sign | infinity(type);
  const int fraction = info(type).fraction;
  const int exponent = std::max(std::ilogb(value), 1 - exponent_bias(type));
  const auto significand =
      static_cast<Bits>(std::nearbyint(std::ldexp(std::fabs(value), fraction - exponent)));
  const Bits field = static_cast<Bits>(exponent + exponent_bias(type) - 1) << fraction;
  return sign | std::min(field + significand, infinity(type));
}

Bits saturate(DType type, double value) {
  if (std::isnan(value)) return 0;
  if (value <= to_double(type, lowest(type))) return lowest(type);
  if (value >= to_double(type, highest(type))) return highest(type);
  if (!is_signed(type)) return static_cast<Bits>(value);
  return static_cast<Bits>(static_cast<std::int64_t>(value)) & all_ones(type);
}

// Rounds an integer once, to any float type.
Bits integer_to_float(DType to, bool negative, Bits magnitude) {
  // What a double cannot hold becomes one sticky bit, far below where a narrower type rounds.
  if (to != DType::F64 && magnitude >> 53 != 0 && (magnitude & 0xFFF) != 0) {
    magnitude = (magnitude & ~Bits{0xFFF}) | 0x800;
  }
  const auto value = static_cast<double>(magnitude);
  return from_double(to, negative ? -value : value);
}

}  // namespace

std::optional<DType> parse_type(std::string_view text) {
  for (const TypeInfo& row : kTypes) {
    if (row.name == text) return row.type;
  }
  return std::nullopt;
}

double to_double(DType type, Bits bits) {
  if (type == DType::F64) return std::bit_cast<double>(bits);
  if (type == DType::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (is_half(type)) return widen_half(type, bits);
  return is_signed(type) ? static_cast<double>(to_int(type, bits)) : static_cast<double>(bits);
}

Bits from_double(DType type, double value) {
  if (type == DType::F64) return std::bit_cast<Bits>(value);
  if (type == DType::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (is_half(type)) return round_to_half(type, value);
  return type == DType::Bool ? static_cast<Bits>(value != 0) : saturate(type, value);
}

Bits from_int(DType type, std::int64_t value) {
  return convert(type, DType::I64, static_cast<Bits>(value));
}

Bits convert(DType to, DType from, Bits bits) {
  if (is_float(from)) return from_double(to, to_double(from, bits));
  if (to == DType::Bool) return static_cast<Bits>(bits != 0);
  const auto extended = static_cast<Bits>(to_int(from, bits));
  if (!is_float(to)) return extended & all_ones(to);
  const bool negative = (bits & lowest(from)) != 0;
  return integer_to_float(to, negative, negative ? -extended : extended);
}

Bits quiet_nan(DType type) { return infinity(type) | Bits{1} << (info(type).fraction - 1); }

bool is_nan(DType type, Bits bits) {
  return is_float(type) && (bits & (sign_bit(type) - 1)) > infinity(type);
}

std::string to_text(DType type, Bits bits) {
  if (type == DType::Bool) return bits != 0 ? "True" : "False";
  if (is_signed(type)) return std::to_string(to_int(type, bits));
  if (is_unsigned(type)) return std::to_string(bits);
  if (is_nan(type, bits)) return "nan";
  const double value = to_double(type, bits);
  if (type == DType::F64) return fmt::format("{}", value);
  if (type == DType::F32) return fmt::format("{}", static_cast<float>(value));
  for (int digits = 1;; ++digits) {
    const double nearby = std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
    if (digits == 17 || from_double(type, nearby) == bits) return fmt::format("{}", nearby);
  }
}

Bits read_element(DType type, const std::byte* data, std::int64_t index) {
  Bits bits = 0;
  std::memcpy(&bits, data + index * static_cast<std::int64_t>(size_of(type)), size_of(type));
  return type == DType::Bool ? static_cast<Bits>(bits != 0) : bits;
}

void write_element(DType type, std::byte* data, std::int64_t index, Bits bits) {
  std::memcpy(data + index * static_cast<std::int64_t>(size_of(type)), &bits, size_of(type));
}

}  // namespace catenc::aasm
