// What each element type is, and how a scalar of it is held.
#pragma once

#include <catenc/dtype.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace catenc::aasm {

// A scalar's bit pattern, zero-extended. A bool is 0 or 1.
using Bits = std::uint64_t;

enum class Kind : std::uint8_t { Bool, Unsigned, Signed, Float };

struct TypeInfo {
  DType type;
  std::string_view name;
  Kind kind;
  int width;
  int fraction;  // stored fraction bits of a float
};

inline constexpr std::array<TypeInfo, 13> kTypes{{
    {DType::Bool, "bool", Kind::Bool, 1, 0},
    {DType::U8, "u8", Kind::Unsigned, 8, 0},
    {DType::U16, "u16", Kind::Unsigned, 16, 0},
    {DType::U32, "u32", Kind::Unsigned, 32, 0},
    {DType::U64, "u64", Kind::Unsigned, 64, 0},
    {DType::I8, "i8", Kind::Signed, 8, 0},
    {DType::I16, "i16", Kind::Signed, 16, 0},
    {DType::I32, "i32", Kind::Signed, 32, 0},
    {DType::I64, "i64", Kind::Signed, 64, 0},
    {DType::F16, "f16", Kind::Float, 16, 10},
    {DType::BF16, "bf16", Kind::Float, 16, 7},
    {DType::F32, "f32", Kind::Float, 32, 23},
    {DType::F64, "f64", Kind::Float, 64, 52},
}};

constexpr const TypeInfo& info(DType type) { return kTypes[static_cast<std::size_t>(type)]; }
constexpr std::string_view name(DType type) { return info(type).name; }
constexpr int width(DType type) { return info(type).width; }
constexpr std::size_t size_of(DType type) { return static_cast<std::size_t>(width(type) + 7) / 8; }
constexpr bool is_float(DType type) { return info(type).kind == Kind::Float; }
constexpr bool is_half(DType type) { return is_float(type) && width(type) == 16; }
constexpr bool is_signed(DType type) { return info(type).kind == Kind::Signed; }
constexpr bool is_unsigned(DType type) { return info(type).kind == Kind::Unsigned; }
constexpr bool is_integer(DType type) { return is_signed(type) || is_unsigned(type); }

constexpr Bits all_ones(DType type) { return ~Bits{0} >> (64 - width(type)); }
constexpr Bits sign_bit(DType type) { return Bits{1} << (width(type) - 1); }

// The least and greatest value of an integer type or bool.
constexpr Bits lowest(DType type) { return is_signed(type) ? sign_bit(type) : 0; }
constexpr Bits highest(DType type) { return all_ones(type) ^ lowest(type); }

// The integer type of this many bits: 8, 16, 32 or 64.
constexpr DType integer_type(int bits, bool with_sign) {
  const int step = bits <= 8 ? 0 : bits == 16 ? 1 : bits == 32 ? 2 : 3;
  return static_cast<DType>(static_cast<int>(with_sign ? DType::I8 : DType::U8) + step);
}
constexpr DType unsigned_like(DType type) { return integer_type(width(type), false); }
constexpr DType signed_like(DType type) { return integer_type(width(type), true); }

std::optional<DType> parse_type(std::string_view text);

// An integer's value, sign-extended if the type is signed.
constexpr std::int64_t to_int(DType type, Bits bits) {
  return static_cast<std::int64_t>((bits ^ lowest(type)) - lowest(type));
}

// The value of any type; exact for floats.
double to_double(DType type, Bits bits);

// Conversions with the meaning of Op::Cast.
Bits convert(DType to, DType from, Bits bits);
Bits from_double(DType type, double value);
Bits from_int(DType type, std::int64_t value);

Bits quiet_nan(DType type);
bool is_nan(DType type, Bits bits);

// The shortest decimal text that reads back as the same value; "True" or "False" for a bool.
std::string to_text(DType type, Bits bits);

// Element `index` of an array of the type. Any non-zero byte is a true bool.
Bits read_element(DType type, const std::byte* data, std::int64_t index);
void write_element(DType type, std::byte* data, std::int64_t index, Bits bits);

}  // namespace catenc::aasm
