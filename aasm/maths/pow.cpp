// Powers of floats and of integers.
#include <initializer_list>
#include <optional>
#include <utility>

#include "aasm/graph/structure.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

namespace {

// An exponent written as a literal, perhaps converted to the base's type.
std::optional<Bits> literal(Value y) {
  if (y.op() != Op::Cast) return y.constant_value();
  const std::optional<Bits> bits = y.operand(0).constant_value();
  if (!bits) return std::nullopt;
  return convert(y.type(), y.operand(0).type(), *bits);
}

// By repeated squaring, with y read as unsigned.
Value wrapping_power(Value x, Value y) {
  if (const std::optional<Bits> exponent = literal(y)) {
    Value product = like(x, 1);
    for (Bits rest = *exponent; rest != 0; rest >>= 1, x = x * x) {
      if ((rest & 1) != 0) product = product * x;
    }
    return product;
  }
  const Values start{y != 0, like(x, 1), x, cast(y, unsigned_like(y.type()))};
  return loop_per_element(width(y.type()), start, [](Value, const Values& state) {
    const Value product = state[1];
    const Value square = state[2];
    const Value rest = state[3];
    return Values{rest > 1, select((rest & 1) == 0, product, product * square), square * square,
                  rest >> 1};
  })[1];
}

// a^y for a that is not negative, except where that is 1^inf, 0^0 or inf^0.
Value positive_power(Value a, Value y) {
  if (is_f32(a)) return cast(exp(cast(y, DType::F64) * log(cast(a, DType::F64))), DType::F32);
  const Pair logarithm = precise_log(a);
  const Value high = select(a == 0, -kInfinity, select(a < kInfinity, logarithm.high, a));
  const Pair exponent = Pair{high, logarithm.low} * y;
  constexpr double kBound = 800;  // the result is infinite or zero beyond this
  return scaled_exp(like(a, 1), {min(max(exponent.high, -kBound), kBound),
                                 select(abs(exponent.high) < kBound, exponent.low, 0)});
}

Value float_power(Value x, Value y) {
  const Value size = select((abs(x) == 1) | (y == 0), 1, positive_power(abs(x), y));
  const Value whole = floor(y) == y;
  const Value odd = whole & (floor(y * 0.5) != y * 0.5);
  const Value undefined = ~whole & (x < 0) & (x > -kInfinity);
  return select(undefined, kNan, select(odd & is_negative(x), -size, size));
}

}  // namespace

Value maths::integer_power(Value x, Value y) {
  const Value power = wrapping_power(x, y);
  if (!is_signed(x.type())) return power;
  return select((y < 0) & (x != 1) & (x != -1), 0, power);
}

Value maths::expand_pow(Value x, Value y) {
  // The common exponents are defined by their short formulas. So a literal one folds to its
  // formula, and the same exponent given at run time has the same bits.
  const Value square = x * x;
  const Value root = select(x == -kInfinity, kInfinity, abs(sqrt(x)));
  const std::initializer_list<std::pair<double, Value>> formulas{
      {-1, 1 / x}, {0.5, root}, {1, x}, {2, square}, {3, square * x}, {4, square * square}};
  Value power = float_power(x, y);
  for (const auto& [exponent, formula] : formulas) power = select(y == exponent, formula, power);
  return power;
}

}  // namespace catenc::aasm
