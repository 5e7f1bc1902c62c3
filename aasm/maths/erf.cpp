// The error function and its complement.
#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

Value maths::expand_erf(Value x) {
  const Value a = min(abs(x), is_f32(x) ? 4 : 6);
  const Value near = fma(a, horner(kErfNear, a * a), a);
  const Value far = 1 - exp_in_range(horner(kErfFar, a - 1));
  return flip_sign(select(a < 1, near, far), bits_of(x));
}

Value maths::expand_erfc(Value x) {
  const Value a = min(abs(x), is_f32(x) ? 10.125 : 27.5);
  // This slope keeps the fitted part of the exponent, and so its rounding errors, small.
  const Pair line = exact_product(a, like(x, 1.625));
  const Value factor = 1 / (line.high + 1);
  // What the factor lost in rounding goes into the exponent, as does what the square lost.
  const Pair rest = ordered_sum(like(x, 1), -factor);
  const Value shortfall = fma(-factor, line.high, rest.high) + fma(-factor, line.low, rest.low);
  const Pair square = exact_product(a, a);
  const Pair exponent = exact_sum(a * horner(kErfc, a), -square.high);
  const Value tail = scaled_exp(factor, {exponent.high, exponent.low - square.low + shortfall});
  return select(x < 0, 2 - tail, tail);
}

}  // namespace catenc::aasm
