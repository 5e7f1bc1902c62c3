// The layout of f32 and f64, for functions that take a float apart.
//
// These read the bits of a NaN as they are. A caller sees to it that its result is then NaN too,
// or does not depend on them.
#pragma once

#include <cmath>
#include <limits>

#include "aasm/graph/value.h"

namespace catenc::aasm::maths {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

inline bool is_f32(Value x) { return x.type() == DType::F32; }
inline int fraction_bits(Value x) { return info(x.type()).fraction; }
inline int exponent_bias(Value x) { return is_f32(x) ? 127 : 1023; }
inline Bits fraction_mask(Value x) { return (Bits{1} << fraction_bits(x)) - 1; }
inline Bits exponent_mask(Value x) { return sign_bit(x.type()) - 1 - fraction_mask(x); }
inline double least_normal(Value x) { return std::ldexp(1.0, 1 - exponent_bias(x)); }

// The gap between 1 and the next float.
inline double epsilon(Value x) { return std::ldexp(1.0, -fraction_bits(x)); }

inline Value bits_of(Value x) { return bitcast(x, unsigned_like(x.type())); }

// -x where the top bit of the unsigned `word` is set, and x elsewhere.
inline Value flip_sign(Value x, Value word) {
  return bitcast(bits_of(x) ^ (word & sign_bit(word.type())), x.type());
}

// A whole number, as a float and in the low bits of an unsigned integer of the same width.
struct Rounded {
  Value value;
  Value bits;  // the number plus `offset`, modulo 2^22 at least
};

// The nearest whole number to x * factor, which is below 2^21 in f32 and 2^50 in f64. The sum has
// no room for a fraction, so one fma both rounds and converts.
inline Rounded round_product(Value x, double factor, int offset = 0) {
  const double shifter = 1.5 / epsilon(x) + offset;
  const Value shifted = fma(x, factor, shifter);
  return {shifted - shifter, bits_of(shifted)};
}

// The float whose exponent field is the low bits of `field`: a power of two.
inline Value with_exponent_field(Value field, Value model) {
  return bitcast(field << fraction_bits(model), model.type());
}

// f16 and bf16 are computed in f32.
inline Value widen(Value x) { return is_half(x.type()) ? cast(x, DType::F32) : x; }

}  // namespace catenc::aasm::maths
