// The inverses of the error function and of the normal distribution. Against the logarithm of the
// tail's probability, or its root, they are so smooth that one ratio of polynomials covers every
// argument.
#include <numbers>

#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

namespace {

// -2^23 log2 u for an f32 in [2^-32, 1], with a small absolute error. The bits of a float are its
// logarithm drawn with straight lines, so only the gap between line and curve is left to add.
Value scaled_negative_log2(Value u) {
  const Value one = bits_of(like(u, 1));
  const Value lines = cast(cast(one - bits_of(u), DType::I32), DType::F32);
  // The exponent field of 1 has every bit that a smaller float's has.
  const Value t = bitcast(bits_of(u) | one, DType::F32) - 1;
  return fma(horner(kLog2Gap, t), t, lines);
}

// v R(v). The words nearest the middle round to v = 0, and give about `least` instead of zero.
Value lower_quantile(const Rational& ratio, Value v, double least) {
  const double nudge = least * ratio.denominator.of(v)[0];
  return fma(horner(ratio.numerator, v), v, nudge) / horner(ratio.denominator, v);
}

}  // namespace

Value maths::expand_normal_quantile(Value word) {
  const DType type = word.type();
  const Value upper = cast(cast(word, signed_like(type)) >> (width(type) - 1), type);
  const Value from_end = word ^ upper;
  if (type == DType::U32) {
    const Value u = fma(cast(cast(from_end, DType::I32), DType::F32), 0x1p-31, 0x1p-32);
    return flip_sign(lower_quantile(kQuantile32, scaled_negative_log2(u), -0x1p-26), word);
  }
  const Value u = fma(cast(from_end, DType::F64), 0x1p-63, 0x1p-64);
  return flip_sign(lower_quantile(kQuantile64, log_of_normal(u), -0x1p-55), word);
}

Value maths::expand_ndtri(Value p) {
  const Value tail = min(p, 1 - p);
  const Value v = 0 - log(tail + tail);
  // Far out the quantile nears v / s, so the fit is only a correction, whose errors count for less.
  const Value s = sqrt(fma(v, 0.5, 0.625 * 0.625));
  const Value below = horner(kNdtri.denominator, s - 0.625);
  const Value z = v * below / fma(s, below, horner(kNdtri.numerator, s - 0.625));
  const Value size = select(tail == 0, kInfinity, z);
  return select(p < 0.5, -size, size);
}

Value maths::expand_erfinv(Value x) {
  const Value y = fma(-x, x, 1);
  const Value w = -log_of_normal(y);
  // Taking a straight line out of the fit makes its rounding errors count for less.
  const Value ratio = fma(w, horner(kErfinv, w) + 0.125, 0.5 / std::numbers::inv_sqrtpi);
  return x * select(y > 0, ratio, select(y == 0, like(x, kInfinity), kNan));
}

}  // namespace catenc::aasm
