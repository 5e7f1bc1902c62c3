// The functions that only move bits, and so never round.
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

Value trunc(Value x) { return select(x < 0, ceil(x), floor(x)); }

Value is_negative(Value x) { return (bitcast(x, signed_like(x.type())) < 0) & (x <= 0); }

Value copysign(Value magnitude, Value sign) {
  return select(is_negative(sign), -abs(magnitude), abs(magnitude));
}

Value maths::expand_next_after(Value x, Value towards) {
  const Value bits = bits_of(x);
  const Value inwards = (x < towards) ^ (x > 0);
  const Value outwards_of_zero = (bits_of(towards) & sign_bit(x.type())) | 1;
  const Value step = select(x == 0, outwards_of_zero, select(inwards, bits - 1, bits + 1));
  const Value moves = (x < towards) | (x > towards);
  return select(moves, bitcast(step, x.type()), select(x == towards, towards, kNan));
}

Value mulhi64(Value a, Value b) {
  constexpr Bits kLow = 0xFFFFFFFF;
  const Value first = (a >> 32) * (b & kLow) + (((a & kLow) * (b & kLow)) >> 32);
  const Value second = (a & kLow) * (b >> 32) + (first & kLow);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

}  // namespace catenc::aasm
