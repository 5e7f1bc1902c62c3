// Remainders and floored quotients of floats.
#include "aasm/graph/structure.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

namespace {

// a mod b, for a / b below 1 / epsilon. The quotient may round up to the next whole number, and
// either way the fma is exact.
Value short_remainder(Value a, Value b) {
  const Value r = fma(-floor(a / b), b, a);
  return select(r < 0, r + b, r);
}

// Takes multiples of b from a until short_remainder can finish: long division, where each digit
// is nearly as wide as the float's fraction.
Value shorten(Value a, Value b) {
  constexpr int kMostDigits = 48;  // f64 spans 2098 bits, and a digit has at least 49
  const Value limit = b * (1 / epsilon(b));
  const Value b_fraction = bits_of(select(b < least_normal(b), limit, b)) & fraction_mask(b);
  const Value too_long = (a >= limit) & (a < kInfinity) & (b > 0);
  return loop_per_element(kMostDigits, {too_long, a}, [&](Value, const Values& state) {
    const Value aligned = bitcast((bits_of(state[1]) & exponent_mask(a)) | b_fraction, a.type());
    const Value rest = short_remainder(state[1], aligned * (2 * epsilon(a)));
    return Values{rest >= limit, rest};
  })[1];
}

// Whether C's remainder is one divisor away from Python's.
Value has_wrong_sign(Value r, Value y) { return ((r < 0) & (y > 0)) | ((r > 0) & (y < 0)); }

}  // namespace

Value maths::expand_fmod(Value x, Value y) {
  const Value a = abs(x);
  const Value b = abs(y);
  return flip_sign(select(a < b, a, short_remainder(shorten(a, b), b)), bits_of(x));
}

Value maths::expand_remainder(Value x, Value y) {
  const Value r = fmod(x, y);
  return select(r == 0, flip_sign(like(x, 0), bits_of(y)), select(has_wrong_sign(r, y), r + y, r));
}

Value maths::expand_floor_divide(Value x, Value y) {
  const Value r = fmod(x, y);
  const Value truncated = (x - r) / y;
  const Value quotient = select(has_wrong_sign(r, y), truncated - 1, truncated);
  // It would be whole but for rounding errors.
  const Value below = floor(quotient);
  const Value whole = select(quotient - below > 0.5, below + 1, below);
  const Value zero = flip_sign(like(x, 0), bits_of(x) ^ bits_of(y));
  return select(y == 0, x / y, select(quotient == 0, zero, whole));
}

}  // namespace catenc::aasm
