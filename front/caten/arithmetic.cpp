#include "front/caten/arithmetic.h"

#include <fmt/format.h>

#include "aasm/maths/maths.h"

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

[[noreturn]] void refuse_floats(Value a, Value b, const Position& position) {
  throw error_at(position,
                 fmt::format("this takes integers, not {} and {}", name(a.type()), name(b.type())));
}

Value converted_binary(Op op, Value a, Value b, const Position& position = {}) {
  DType type = common_type(a.type(), b.type());
  if (!accepts(op, type)) type = promoted(type);
  if (!accepts(op, type)) refuse_floats(a, b, position);
  a = cast(a, type);
  b = cast(b, type);
  if (op == Op::Div) return truncated_quotient(a, b);
  if (op == Op::Rem) return a - truncated_quotient(a, b) * b;
  return apply(op, {a, b});
}

Operand fraction_of(const Operand::Fraction& parts, Value fault) {
  return {converted_binary(Op::Div, parts.numerator, parts.denominator), fault, parts};
}

bool is_reciprocal(const Operand& x) { return x.fraction && x.fraction->is_reciprocal; }

template <class Prefix>
Operand with_prefix(const Operand& x, Prefix prefix) {
  if (!x.fraction || is_reciprocal(x)) return {prefix(x.value), x.fault};
  Operand::Fraction parts = *x.fraction;
  parts.numerator = prefix(parts.numerator);
  return fraction_of(parts, x.fault);
}

}  // namespace

Value first_fault(Value a, Value b) {
  if (a.constant_value() == Bits{0}) return b;
  return b.constant_value() == Bits{0} ? a : max(a, b);
}

Value fault_if(Value condition, Value fault) {
  const bool is_certain =
      condition.constant_value() == Bits{1} || fault.constant_value() == Bits{0};
  return is_certain ? fault : select(condition, fault, 0);
}

Value both(Value a, Value b) {
  if (a.constant_value() == Bits{1}) return b;
  return b.constant_value() == Bits{1} ? a : a & b;
}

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

Operand c_binary(Op op, const Operand& a, const Operand& b, const Position& position) {
  const Value fault = first_fault(a.fault, b.fault);
  const bool takes_numerator =
      op == Op::Div || op == Op::Rem || (op == Op::Mul && !is_reciprocal(b));
  if (!b.fraction || !takes_numerator)
    return {converted_binary(op, a.value, b.value, position), fault};
  const Value numerator = converted_binary(op, a.value, b.fraction->numerator, position);
  return {converted_binary(Op::Div, numerator, b.fraction->denominator), fault};
}

Operand c_call(Function function, const std::vector<Operand>& operands, const Position& position) {
  const Operand& x = operands.front();
  const Value a = x.value;
  const Value b = operands.back().value;
  const Value fault = operands.size() == 1 ? x.fault : first_fault(x.fault, operands[1].fault);
  const auto real = [&] { return is_float(a.type()) ? a : cast(a, DType::F32); };
  // C's functions of these names, which Caten calls, take a double.
  const auto in_f64 = [&](Value (*maths)(Value)) {
    return cast(maths(cast(a, DType::F64)), real().type());
  };
  switch (function) {
    case Function::Negate:
      return with_prefix(x, [](Value own) { return -cast(own, promoted(own.type())); });
    case Function::Not: return with_prefix(x, [](Value own) { return ~truth(own); });
    case Function::Reciprocal:
      return fraction_of({constant(*a.graph, DType::I32, 1), a, is_float(a.type())}, fault);
    case Function::Sqrt: return {sqrt(real()), fault};
    case Function::Sin: return {in_f64(aasm::sin), fault};
    case Function::Exp2: return {in_f64(aasm::exp2), fault};
    case Function::Log2: return {in_f64(aasm::log2), fault};
    case Function::Max: return {converted_binary(Op::Max, a, b), fault};
    case Function::Min: return {converted_binary(Op::Min, a, b), fault};
    case Function::Remainder: return {converted_binary(Op::Rem, a, b, position), fault};
    case Function::Quotient: break;
  }
  if (is_float(common_type(a.type(), b.type()))) refuse_floats(a, b, position);
  return {converted_binary(Op::Div, a, b), fault};
}

Operand c_cast(const Operand& x, DType type) {
  return with_prefix(x, [&](Value own) { return cast(own, type); });
}

Operand c_choice(const Operand& condition, const Operand& yes, const Operand& no) {
  const Value holds = truth(condition.value);
  const DType type = common_type(yes.value.type(), no.value.type());
  const Value fault = first_fault(fault_if(holds, yes.fault), fault_if(~holds, no.fault));
  return {select(holds, cast(yes.value, type), cast(no.value, type)),
          first_fault(condition.fault, fault)};
}

}  // namespace catenc::front::caten
