// The inverse sine, cosine and tangent.
#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

namespace {

// count * pi / 2 + angle, with a count of 0, 1 or 2.
Value past_right_angles(Value count, Value angle) {
  const auto half_pi = kHalfPi.of(angle);
  return fma(count, half_pi[0], fma(count, half_pi[1], angle));
}

// arcsin a for a up to 1/2, and from there on arccos a, which is 2 arcsin sqrt((1 - a) / 2).
Value lesser_arc(Value a) {
  const Value square = select(a <= 0.5, a * a, fma(a, -0.5, 0.5));
  const Value chord = select(a <= 0.5, a, sqrt(square) * 2);
  return fma(chord * square, horner(kArcsin, square), chord);
}

}  // namespace

Value maths::expand_arcsin(Value x) {
  const Value arc = lesser_arc(abs(x));
  return flip_sign(select(abs(x) <= 0.5, arc, past_right_angles(like(x, 1), -arc)), bits_of(x));
}

Value maths::expand_arccos(Value x) {
  const Value arc = flip_sign(lesser_arc(abs(x)), bits_of(x));
  const Value is_middle = abs(x) <= 0.5;
  const Value count = select(is_middle, 1, select(x < 0, 2, like(x, 0)));
  return past_right_angles(count, select(is_middle, -arc, arc));
}

Value maths::expand_arctan2(Value y, Value x) {
  const Value rise = abs(y);
  const Value run = abs(x);
  const Value is_steep = rise > run;
  const Value t = select(is_steep, run, rise) / select(is_steep, rise, run);
  // Two zeros, and two infinities, have no quotient.
  const Value diagonal = select(rise == 0, 0, like(x, kHalfPi.of(x)[0] / 2));
  const Value octant = select(rise == run, diagonal, fma(t * t * t, horner(kArctan, t * t), t));
  const Value is_left = is_negative(x);
  const Value count = select(is_steep, 1, select(is_left, 2, like(x, 0)));
  const Value angle = past_right_angles(count, select(is_steep ^ is_left, -octant, octant));
  return flip_sign(angle, bits_of(y));
}

}  // namespace catenc::aasm
