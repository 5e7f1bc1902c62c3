#include "front/trace/overflow.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aasm/maths/maths.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::Op;

// No loop runs more steps than this, which would take days at one a nanosecond.
constexpr double kMostSteps = 0x1p48;

// A loop that adds less than this at each step is counting, and cannot overflow in kMostSteps.
constexpr double kLargestCount = 0x1p14;

bool is_whole_number(const Tensor& x) { return is_number(x) && !aasm::is_float(x.dtype()); }

Value estimate_of(const Tensor& x) {
  const Contents contents = contents_of(x);
  return contents.unrounded.value_or(simplified(cast(contents.value, DType::F64)));
}

// A bound on the absolute value. It looks a few operations deep for the steps of loops.
double magnitude(Value x, int depth = 4) {
  const aasm::Fact fact = trace_state().facts.of(x.id);
  const double known = std::max(std::abs(aasm::to_double(x.type(), fact.low)),
                                std::abs(aasm::to_double(x.type(), fact.high)));
  const Op op = x.op();
  if (op == Op::Step) return std::min(known, kMostSteps);
  if (depth == 0 || !aasm::is_signed(x.type())) return known;
  const auto operand = [&](std::size_t k) { return magnitude(x.operand(k), depth - 1); };
  if (op == Op::Add || op == Op::Sub) return std::min(known, operand(0) + operand(1));
  return op == Op::Mul ? std::min(known, operand(0) * operand(1)) : known;
}

// Hashes and congruential generators mean to wrap. Their constants are odd and long, which tells
// them from the powers of 2 and 10 that quantities are made of.
bool is_hash_constant(Value x) {
  return x.constant_value() && *x.constant_value() % 2 == 1 && magnitude(x) > 0x1p32 &&
         ((*x.constant_value() + 1) & *x.constant_value()) != 0;
}

bool is_hashing(Growth growth, Value x) {
  const bool adds = growth == Growth::Sum || growth == Growth::Difference;
  if (adds && x.op() == Op::Mul) return is_hash_constant(x.operand(1));
  return (adds || growth == Growth::Product) && is_hash_constant(x);
}

bool may_overflow(Growth growth, Value a, Value b, Value result) {
  if (growth == Growth::And || growth == Growth::OrXor) return false;
  if (!aasm::is_signed(result.type())) return true;
  const double x = magnitude(a);
  const double y = magnitude(b);
  switch (growth) {
    case Growth::Product: return x * y >= 0x1p63;
    case Growth::Power: return std::pow(x, y) >= 0x1p62;
    case Growth::Shift: return x * std::exp2(y) >= 0x1p63 || !b.constant_value();
    case Growth::Sum:
    case Growth::Difference:
    case Growth::And:
    case Growth::OrXor: break;
  }
  if (x + y < 0x1p63) return false;
  // Counters and indices are not watched, since that would cost every loop a check.
  const bool is_in_loop = !result.graph->free(result.id).empty();
  const double lesser = std::min(x, y);
  return !(is_in_loop && (lesser < kLargestCount ||
                          (lesser < kMostSteps * 16 && aasm::known_before_launch(result))));
}

Value power_estimate(Value base, Value exponent) {
  const std::optional<aasm::Bits> bits = exponent.constant_value();
  const double times = bits ? aasm::to_double(DType::F64, *bits) : INFINITY;
  if (times > 8) return pow(base, exponent);
  Value power = like(base, 1);
  for (int k = 0; k < times; ++k) power = power * base;
  return power;
}

// Whether the integer has not wrapped. Wrapping changes it by a multiple of 2^64, and the
// estimate's rounding error is far less.
Value is_estimated_by(Value value, Value estimate) {
  return abs(estimate - cast(value, DType::F64)) < 0x1p62;
}

bool has_estimate(const Tensor& x) {
  return is_whole_number(x) && view_of(x).storage->contents.unrounded;
}

// What wrapping has taken away.
Value excess_of(const Tensor& x) {
  if (!has_estimate(x)) return constant(DType::F64, 0);
  return estimate_of(x) - cast(contents_of(x).value, DType::F64);
}

// Whether `&` with this number clears every bit from the 64th on.
Value is_mask(const Tensor& x) {
  const Value value = contents_of(x).value;
  const Value is_natural = cast(value, DType::F64) >= 0;
  return has_estimate(x) ? is_natural & is_estimated_by(value, estimate_of(x)) : is_natural;
}

// The estimate of the result, or none if the result surely has not wrapped.
std::optional<Value> grown(Growth growth, const Tensor& a, const Tensor& b, Value result) {
  const Value x = estimate_of(a);
  const auto bitwise = [&] { return cast(result, DType::F64) + (excess_of(a) + excess_of(b)); };
  switch (growth) {
    case Growth::Sum: return x + estimate_of(b);
    case Growth::Difference: return x - estimate_of(b);
    case Growth::Product: return x * estimate_of(b);
    case Growth::Power: return power_estimate(x, simplified(cast(value_of(b), DType::F64)));
    case Growth::Shift:
      return x * bitcast((min(cast(value_of(b), DType::U64), 1000) + 1023) << 52, DType::F64);
    case Growth::OrXor: return bitwise();
    case Growth::And: break;
  }
  const Value is_masked = is_mask(a) | is_mask(b);
  if (is_true(is_masked)) return std::nullopt;
  return select(is_masked, cast(result, DType::F64), bitwise());
}

Tensor number_holding(Value value, std::optional<Value> estimate) {
  if (estimate) estimate = simplified(*estimate);
  if (estimate && is_true(is_estimated_by(value, *estimate))) estimate.reset();
  return make_holding({value, truth_value(false), estimate}, row_major({}), true);
}

}  // namespace

void refuse_wrapped(Value value, Value estimate) {
  require(
      is_estimated_by(value, estimate),
      fmt::format("an integer here is about {{}}, which does not fit in {}; start from a float, "
                  "as in 1.0 * n * n, or from i64(n) if it is meant to wrap",
                  aasm::name(value.type())),
      {estimate});
}

void take_low_bits(Tensor& x) {
  if (has_estimate(x)) x = number_holding(contents_of(x).value, std::nullopt);
}

void take_low_bits(Tensor& x, const Tensor& divisor) {
  if (!has_estimate(x) || !is_whole_number(divisor)) return;
  const Value value = contents_of(x).value;
  const Value by = value_of(divisor);
  const Value is_power = (by > 0) & ((by & (by - 1)) == 0);
  const Value estimate = select(is_power, cast(value, DType::F64), estimate_of(x));
  x = number_holding(value, is_true(is_power) ? std::nullopt : std::optional(estimate));
}

Tensor watching_overflow(Growth growth, const Tensor& a, const Tensor& b,
                         const std::function<Tensor(const Tensor&, const Tensor&)>& operation) {
  if (!is_whole_number(a) || !is_whole_number(b)) return operation(a, b);
  const Value x = contents_of(a).value;
  const Value y = contents_of(b).value;
  if (trace_state().wraps_hashes && (is_hashing(growth, x) || is_hashing(growth, y)))
    return operation(a, b);
  const Tensor result = operation(number_holding(x, {}), number_holding(y, {}));
  const Value value = value_of(result);
  const bool is_watched = has_estimate(a) || has_estimate(b) || may_overflow(growth, x, y, value);
  return derived(is_watched ? number_holding(value, grown(growth, a, b, value)) : result, {a, b});
}

}  // namespace catenc::front
