#include "front/caten/arithmetic.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

DType promoted(DType type) { return !is_float(type) && width(type) < 32 ? DType::I32 : type; }

// The graph's division floors.
Value truncated_quotient(Value a, Value b) {
  if (!is_signed(a.type())) return a / b;
  const Value floored = a / b;
  return select((floored < 0) & (a % b != 0), floored + 1, floored);
}

}  // namespace

DType common_type(DType a, DType b) {
  if (a == DType::Bool && b == DType::Bool) return a;
  a = promoted(a);
  b = promoted(b);
  if (is_float(a) != is_float(b)) return is_float(a) ? a : b;
  if (width(a) != width(b)) return width(a) > width(b) ? a : b;
  if (is_half(a) && a != b) return DType::F32;
  return is_unsigned(a) ? a : b;
}

Value truth(Value x) { return cast(x, DType::Bool); }

Value c_unary(Op op, Value x) {
  if (op == Op::Neg) return -cast(x, promoted(x.type()));
  return sqrt(is_float(x.type()) ? x : cast(x, DType::F32));
}

std::optional<Value> c_binary(Op op, Value a, Value b) {
  DType type = common_type(a.type(), b.type());
  if (!accepts(op, type)) type = promoted(type);
  if (!accepts(op, type)) return std::nullopt;
  a = cast(a, type);
  b = cast(b, type);
  if (op == Op::Div) return truncated_quotient(a, b);
  if (op == Op::Rem) return a - truncated_quotient(a, b) * b;
  return apply(op, {a, b});
}

}  // namespace catenc::front::caten
