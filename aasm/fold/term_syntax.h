// The names and operators that let a Term be written as the formula it stands for.
#pragma once

#include "aasm/fold/term.h"

namespace catenc::aasm::terms {

constexpr Term type_named(TypeName name) { return {SymbolKind::Type, 0, name}; }

constexpr Term variable(char name) {
  std::size_t place = 0;
  while (kVariables.at(place).name != name) ++place;
  return {SymbolKind::Variable, place, kVariables.at(place).type};
}

inline constexpr Term T = type_named(TypeName::T);
inline constexpr Term S = type_named(TypeName::S);
inline constexpr Term U = type_named(TypeName::U);
inline constexpr Term boolean = type_named(TypeName::Bool);
inline constexpr Term i32 = type_named(TypeName::I32);

inline constexpr Term x = variable('x'), y = variable('y'), z = variable('z');
inline constexpr Term c = variable('c'), d = variable('d');
inline constexpr Term s = variable('s'), t = variable('t'), k = variable('k');
inline constexpr Term u = variable('u'), m = variable('m');
inline constexpr Term p = variable('p');

constexpr Term binary(Op op, const Term& a, const Term& b) {
  const TypeName type = a.meeting(b.type()).type();
  return {SymbolKind::Operation, op, is_comparison(op) ? TypeName::Bool : type, a.meeting(type),
          b.meeting(type)};
}

constexpr Term operator+(const Term& a, const Term& b) { return binary(Op::Add, a, b); }
constexpr Term operator-(const Term& a, const Term& b) { return binary(Op::Sub, a, b); }
constexpr Term operator*(const Term& a, const Term& b) { return binary(Op::Mul, a, b); }
constexpr Term operator/(const Term& a, const Term& b) { return binary(Op::Div, a, b); }
constexpr Term operator%(const Term& a, const Term& b) { return binary(Op::Rem, a, b); }
constexpr Term operator&(const Term& a, const Term& b) { return binary(Op::And, a, b); }
constexpr Term operator|(const Term& a, const Term& b) { return binary(Op::Or, a, b); }
constexpr Term operator^(const Term& a, const Term& b) { return binary(Op::Xor, a, b); }
constexpr Term operator<<(const Term& a, const Term& b) { return binary(Op::Shl, a, b); }
constexpr Term operator>>(const Term& a, const Term& b) { return binary(Op::Shr, a, b); }
constexpr Term operator==(const Term& a, const Term& b) { return binary(Op::Eq, a, b); }
constexpr Term operator!=(const Term& a, const Term& b) { return binary(Op::Ne, a, b); }
constexpr Term operator<(const Term& a, const Term& b) { return binary(Op::Lt, a, b); }
constexpr Term operator<=(const Term& a, const Term& b) { return binary(Op::Le, a, b); }
constexpr Term min(const Term& a, const Term& b) { return binary(Op::Min, a, b); }
constexpr Term max(const Term& a, const Term& b) { return binary(Op::Max, a, b); }
constexpr Term rotl(const Term& a, const Term& b) { return binary(Op::Rotl, a, b); }
constexpr Term mulhi(const Term& a, const Term& b) { return binary(Op::MulHi, a, b); }
constexpr Term operator~(const Term& a) { return a ^ -1; }
constexpr Term operator-(const Term& a) { return {SymbolKind::Operation, Op::Neg, a.type(), a}; }
constexpr Term abs(const Term& a) { return {SymbolKind::Operation, Op::Abs, a.type(), a}; }

constexpr Term bitcast(const Term& a, const Term& type) {
  return {SymbolKind::Operation, Op::Bitcast, type.type(), a};
}

constexpr Term select(const Term& condition, const Term& a, const Term& b) {
  const TypeName type = a.meeting(b.type()).type();
  return {SymbolKind::Operation, Op::Select,     type, condition.meeting(TypeName::Bool),
          a.meeting(type),       b.meeting(type)};
}

// In a guard; the second is not looked at if the first fails.
constexpr Term operator&&(const Term& a, const Term& b) {
  return {SymbolKind::Both, 0, TypeName::Bool, a, b};
}

template <class... Arguments>
constexpr Term call(Query query, const Term& result, const Arguments&... arguments) {
  return {SymbolKind::Query, query, result.type(), arguments...};
}

constexpr Term low(const Term& a) { return call(Query::Low, a, a); }
constexpr Term high(const Term& a) { return call(Query::High, a, a); }
constexpr Term zeros(const Term& a) { return call(Query::Zeros, a, a); }
constexpr Term ones(const Term& a) { return call(Query::Ones, a, a); }
constexpr Term width(const Term& type) { return call(Query::Width, type, type); }
constexpr Term highest(const Term& type) { return call(Query::Highest, type, type); }
constexpr Term precision(const Term& type) { return call(Query::Precision, i32, type); }
constexpr Term in_width(const Term& a) { return call(Query::InWidth, boolean, a); }
constexpr Term trailing_ones(const Term& a) { return call(Query::TrailingOnes, a, a); }
constexpr Term is_pow2(const Term& a) { return call(Query::IsPow2, boolean, a); }
constexpr Term log2(const Term& a) { return call(Query::Log2, a, a); }

constexpr Term narrower(const Term& type, const Term& other) {
  return call(Query::Narrower, boolean, type, other);
}
constexpr Term fits(const Term& type, const Term& a) { return call(Query::Fits, boolean, type, a); }
constexpr Term is_shift(const Term& type, const Term& a) {
  return call(Query::IsShift, boolean, type, a);
}
constexpr Term shift(const Term& type, const Term& a) { return call(Query::Shift, type, type, a); }

}  // namespace catenc::aasm::terms
