// The exponential function and those made from it.
#include <numbers>

#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;
using std::numbers::log2e;

namespace {

// e^x overflows beyond the first, and rounds to zero below the second.
double overflows_at(Value x) { return is_f32(x) ? 89 : 710; }
double vanishes_at(Value x) { return is_f32(x) ? -104 : -746; }

// e^x = 2^k (1 + head + tail), where the head has no rounding error and the tail is below 0.07.
struct ExpSeries {
  Value head;
  Value tail;
};

ExpSeries exp_series(Value x, Value k, Value low) {
  const Value head = fma(k, -kLn2.of(x)[0], x);
  const Value r = head + low;
  return {head, fma(r * r, horner(kExpm1, r), low)};
}

// x 2^k, given k plus twice the exponent's bias. 2^k is applied in two halves, each a normal float.
Value times_power_of_two(Value x, Value biased) {
  const Value first = biased >> 1;
  return x * with_exponent_field(first, x) * with_exponent_field(biased - first, x);
}

}  // namespace

// e^x is e^r * 2^k * 2^k, with twice the usual range for r. That costs one or two more
// coefficients, but 2^k is always a normal float, and the last product overflows and underflows
// as it should without any test.
Value maths::exp_in_range(Value x) {
  const auto ln2 = kLn2.of(x);
  const Rounded k = round_product(x, log2e / 2, exponent_bias(x));
  const Value r = fma(k.value, -2 * ln2[1], fma(k.value, -2 * ln2[0], x));
  const Value scale = with_exponent_field(k.bits, x);
  return fma(horner(kExp, r), r, 1) * scale * scale;
}

Value maths::expand_exp(Value x) {
  return exp_in_range(min(max(x, vanishes_at(x)), overflows_at(x)));
}

Value maths::expand_exp2(Value x) {
  const double bound = 1.5 * exponent_bias(x);
  const Value bounded = min(max(x, -bound), bound);
  const Rounded k = round_product(bounded, 1, 2 * exponent_bias(x));
  const Value r = bounded - k.value;
  return times_power_of_two(fma(horner(kExp2, r), r, 1), k.bits);
}

Value maths::expand_expm1(Value x) {
  const Value bounded = min(max(x, -40), overflows_at(x));
  // Everything is halved, because 2^k may overflow when the result does not.
  const Rounded k = round_product(bounded, log2e, exponent_bias(x) - 1);
  const Value scale = with_exponent_field(k.bits, x);
  const auto [head, tail] = exp_series(bounded, k.value, k.value * -kLn2.of(x)[1]);
  const Value half = fma(scale, tail, fma(scale, head, scale - 0.5));
  return select(abs(x) < epsilon(x) / 4, x, half + half);
}

Value maths::expand_tanh(Value x) {
  const Value a = min(abs(x), 20);
  const Value square = a * a;
  const Value near = fma(a * square, horner(kTanh, square), a);
  const Value far = 1 - 2 / (exp_in_range(a + a) + 1);
  return flip_sign(select(a < 0.625, near, far), bits_of(x));
}

Value maths::scaled_exp(Value factor, Pair x) {
  const Value model = x.high;
  const Rounded k = round_product(model, log2e, 2 * exponent_bias(model));
  const auto [head, tail] = exp_series(model, k.value, fma(k.value, -kLn2.of(model)[1], x.low));
  return times_power_of_two(fma(factor, head + tail, factor), k.bits);
}

}  // namespace catenc::aasm
