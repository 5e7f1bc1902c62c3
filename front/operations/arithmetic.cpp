// Python's arithmetic and bitwise operators.
#include <fmt/format.h>

#include <cmath>

#include "aasm/maths/maths.h"
#include "front/operations/elementwise.h"
#include "front/trace/checks.h"
#include "front/trace/derivatives.h"
#include "front/trace/draw_order.h"
#include "front/trace/overflow.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {
namespace {

using namespace front;
using aasm::Op;

// +, - or *. Weak bools count as integers, as Python's do. Tensors of bools stay bools, as NumPy's
// do, and take `on_bools` in place of `op`.
Tensor ring(const Tensor& first, const Tensor& second, std::string_view verb, Op op, Op on_bools) {
  const Growth growth = op == Op::Add   ? Growth::Sum
                        : op == Op::Sub ? Growth::Difference
                                        : Growth::Product;
  return watching_overflow(growth, first, second, [&](const Tensor& a, const Tensor& b) {
    const Type type = common_type({a, b});
    return elementwise({a, b}, type.weak ? numeric(type) : type, verb, [&](const Values& x) {
      return apply(x[0].type() == DType::Bool ? on_bools : op, {x[0], x[1]});
    });
  });
}

void refuse_floats(Type type, const Tensor& a, const Tensor& b, std::string_view symbol) {
  if (!aasm::is_float(type.dtype)) return;
  fail(fmt::format(
      "{} needs integers that share a type, and was given {} and {}; convert with astype", symbol,
      aasm::name(a.dtype()), aasm::name(b.dtype())));
}

Tensor bitwise(const Tensor& a, const Tensor& b, Op op) {
  const Type type = common_type({a, b});
  refuse_floats(type, a, b, info(op).infix);
  const bool shift = op == Op::Shl || op == Op::Shr;
  return elementwise({a, b}, shift ? numeric(type) : type, shift ? "shift" : "combine",
                     [&](const Values& x) { return apply(op, {x[0], x[1]}); });
}

Tensor combined(const Tensor& a, const Tensor& b, Op op) {
  return watching_overflow(op == Op::And ? Growth::And : Growth::OrXor, a, b,
                           [op](const Tensor& x, const Tensor& y) { return bitwise(x, y, op); });
}

std::optional<std::int64_t> literal_integer(const Tensor& x) {
  const std::optional<Scalar> scalar = is_weak(x) ? constant_of(x) : std::nullopt;
  if (!scalar || scalar->type != DType::I64) return std::nullopt;
  return aasm::to_int(DType::I64, scalar->bits);
}

// Literals are exact up to 2^64 - 1, and 2**63 is how people write one.
Tensor literal_power(std::int64_t base, std::int64_t exponent) {
  const std::uint64_t magnitude = base < 0 ? -static_cast<std::uint64_t>(base) : base;
  const bool negative = base < 0 && exponent % 2 != 0;
  std::uint64_t power = magnitude == 0 && exponent > 0 ? 0 : 1;
  bool overflows = false;
  for (std::int64_t k = 0; k < exponent && magnitude > 1 && !overflows; ++k) {
    overflows = __builtin_mul_overflow(power, magnitude, &power);
  }
  if (overflows || (negative && power > aasm::sign_bit(DType::I64))) {
    fail(fmt::format("{0} ** {1} does not fit in 64 bits; for a float, write {0}.0 ** {1}", base,
                     exponent));
  }
  return make_scalar(negative ? Scalar{DType::I64, -power} : Scalar{DType::U64, power});
}

Value by_squaring(Value x, std::uint64_t exponent) {
  std::optional<Value> product;
  for (; exponent != 0; exponent >>= 1, x = x * x) {
    if ((exponent & 1) != 0) product = product ? *product * x : x;
  }
  return product.value_or(like(x, 1));
}

// Multiplies where that stays within two units in the last place: up to the fourth power in the
// type itself, and further in a wider one.
Value constant_power(Value x, Value y, double exponent) {
  const DType type = x.type();
  if (exponent == 0.5) return sqrt(x);
  const bool small = exponent >= -1 && exponent <= (aasm::is_half(type) ? 2 : 4);
  const bool can_widen = type != DType::F64 && std::abs(exponent) <= 64;
  if (exponent != std::floor(exponent) || !(small || can_widen)) return pow(x, y);
  const Value power = by_squaring(cast(x, small ? type : DType::F64),
                                  static_cast<std::uint64_t>(std::abs(exponent)));
  return cast(exponent < 0 ? 1 / power : power, type);
}

Value float_power(Value x, Value y) {
  const std::optional<aasm::Bits> bits = constant_without_marks(y);
  if (!bits) return pow(x, y);
  const Value power = constant_power(x, y, aasm::to_double(y.type(), *bits));
  return y.constant_value() ? power : differentiated_as(power, [&] { return pow(x, y); });
}

Tensor integer_power(const Tensor& base, const Tensor& exponent) {
  require(exponent >= 0, "cannot raise an integer to the negative power {}; make the base a float",
          {exponent});
  const Type type = numeric(common_type({base, exponent}));
  return elementwise({base, exponent}, type, "raise", [](const Values& x) {
    const std::optional<aasm::Bits> bits = x[1].constant_value();
    return bits ? by_squaring(x[0], *bits) : aasm::pow(x[0], x[1]);
  });
}

Tensor shifted_left(const Tensor& a, const Tensor& b) {
  const std::optional<std::int64_t> number = literal_integer(a);
  const std::optional<std::int64_t> count = literal_integer(b);
  if (number && count && *number >= 0 && *count >= 0 && *count < 64) {
    // As with **, a literal may reach 2^64 - 1.
    const auto bits = static_cast<aasm::Bits>(*number);
    if (bits << *count >> *count == bits) return make_scalar({DType::U64, bits << *count});
  }
  return bitwise(a, b, Op::Shl);
}

}  // namespace

Tensor operator+(Tensor a, Tensor b) { return ring(a, b, "add", Op::Add, Op::Or); }
Tensor operator*(Tensor a, Tensor b) { return ring(a, b, "multiply", Op::Mul, Op::And); }

Tensor operator-(Tensor a, Tensor b) {
  if (common_type({a, b}) == Type{DType::Bool}) {
    fail("cannot subtract bools; use ^, or convert one with astype");
  }
  return ring(a, b, "subtract", Op::Sub, Op::Xor);
}

Tensor operator/(Tensor a, Tensor b) {
  return elementwise({a, b}, floating(common_type({a, b})), "divide",
                     [](const Values& x) { return x[0] / x[1]; });
}

Tensor floor_divide(Tensor a, Tensor b) {
  return elementwise({a, b}, numeric(common_type({a, b})), "divide",
                     [](const Values& x) { return aasm::floor_divide(x[0], x[1]); });
}

Tensor operator%(Tensor a, Tensor b) {
  take_low_bits(a, b);
  return elementwise({a, b}, numeric(common_type({a, b})), "divide", [](const Values& x) {
    const Value rest = aasm::remainder(x[0], x[1]);
    return aasm::is_float(rest.type()) ? rest : simplified(select(x[1] == 0, 0, rest));
  });
}

Tensor pow(Tensor base, Tensor exponent) {
  Type type = numeric(common_type({base, exponent}));
  const std::optional<std::int64_t> literal = literal_integer(exponent);
  if (literal && *literal < 0) type = floating(type);
  if (aasm::is_float(type.dtype)) {
    return elementwise({base, exponent}, type, "raise",
                       [](const Values& x) { return float_power(x[0], x[1]); });
  }
  if (const auto number = literal_integer(base); number && literal) {
    return literal_power(*number, *literal);
  }
  return watching_overflow(Growth::Power, base, exponent, integer_power);
}

Tensor operator&(Tensor a, Tensor b) { return combined(a, b, Op::And); }
Tensor operator|(Tensor a, Tensor b) { return combined(a, b, Op::Or); }
Tensor operator^(Tensor a, Tensor b) { return combined(a, b, Op::Xor); }
Tensor operator>>(Tensor a, Tensor b) { return bitwise(a, b, Op::Shr); }

Tensor operator<<(Tensor a, Tensor b) {
  return watching_overflow(Growth::Shift, a, b, shifted_left);
}

Tensor rotl(Tensor x, Tensor count) {
  if (aasm::is_float(x.dtype()) || aasm::is_float(count.dtype())) {
    refuse_floats({DType::F64}, x, count, "rotl");
  }
  take_low_bits(x);
  // The width that is rotated is that of `x`, and only the low bits of the count matter.
  const Type type = numeric(is_weak(x) ? common_type({x, count}) : type_of(x));
  const Tensor turns = make_like(count, cast(value_of(count), type.dtype), type.weak);
  return derived(elementwise({x, turns}, type, "rotate",
                             [](const Values& v) { return aasm::rotl(v[0], v[1]); }),
                 {x, count});
}

Tensor operator+(Tensor x) {
  return elementwise({x}, type_of(x), "copy", [](const Values& v) { return v[0]; });
}

Tensor operator-(Tensor x) {
  if (type_of(x) == Type{DType::Bool}) fail("cannot negate bools; use ~, or convert with astype");
  if (type_of(x) == Type{DType::U64, true}) {
    const Value value = value_of(x);
    require(value <= aasm::sign_bit(DType::U64), "-{} does not fit in i64", {value}, shape_of(x));
    return derived(make_like(x, cast(-value, DType::I64), true), {x});
  }
  return watching_overflow(Growth::Difference, 0, x, [](const Tensor& /*zero*/, const Tensor& y) {
    return elementwise({y}, numeric(type_of(y)), "negate", [](const Values& v) { return -v[0]; });
  });
}

Tensor operator~(Tensor x) {
  if (aasm::is_float(x.dtype())) {
    fail(fmt::format("~ needs integers or bools, not {}", aasm::name(x.dtype())));
  }
  if (is_number(x) && x.dtype() == DType::I64) return -1 - std::move(x);
  return elementwise({x}, type_of(x), "invert", [](const Values& v) { return ~v[0]; });
}

#define CATENC_IN_PLACE(symbol)                              \
  Tensor& operator symbol##=(Tensor & a, const Tensor & b) { \
    update(a, a symbol b);                                   \
    return a;                                                \
  }
CATENC_IN_PLACE(+)
CATENC_IN_PLACE(-)
CATENC_IN_PLACE(*)
CATENC_IN_PLACE(/)
CATENC_IN_PLACE(%)
CATENC_IN_PLACE(&)
CATENC_IN_PLACE(|)
CATENC_IN_PLACE(^)
CATENC_IN_PLACE(<<)
CATENC_IN_PLACE(>>)
#undef CATENC_IN_PLACE

}  // namespace catenc
