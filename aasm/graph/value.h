// A node with operators, so that code which builds a graph reads as the formula it builds.
// Nothing here converts types or simplifies. A C++ number takes the type of the value it meets.
#pragma once

#include <type_traits>
#include <vector>

#include "aasm/graph/graph.h"

namespace catenc::aasm {

// Compare `id`s to ask whether two values are the same node: `==` builds a comparison.
struct Value {
  Graph* graph = nullptr;
  NodeId id{};

  [[nodiscard]] Op op() const { return graph->op(id); }
  [[nodiscard]] DType type() const { return graph->type(id); }
  [[nodiscard]] Value operand(std::size_t k) const { return {graph, graph->operand(id, k)}; }
  [[nodiscard]] std::optional<Bits> constant_value() const { return graph->constant_value(id); }
};

using Values = std::vector<Value>;

Nodes ids(const Values& values);
Values values(Graph& graph, NodeSpan nodes);

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <Number T>
Value constant(Graph& graph, DType type, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    return {&graph, graph.constant(type, from_double(type, number))};
  } else {
    constexpr DType from = std::is_signed_v<T> ? DType::I64 : DType::U64;
    return {&graph, graph.constant(type, convert(type, from, static_cast<Bits>(number)))};
  }
}

// A constant of the same type as `model`.
template <Number T>
Value like(Value model, T number) {
  return constant(*model.graph, model.type(), number);
}
inline Value like(Value /*model*/, Value value) { return value; }

// Any elementwise operation but Cast, Bitcast and Ars. Throws std::logic_error on wrong types.
Value apply(Op op, std::initializer_list<Value> operands);

// Both return `x` if it has that type already.
Value cast(Value x, DType type);
Value bitcast(Value x, DType type);

template <class T>
concept Operand = Number<T> || std::is_same_v<T, Value>;

template <class A, class B>
concept Operands = Operand<A> && Operand<B> && !(Number<A> && Number<B>);

template <class A, class B>
  requires Operands<A, B>
Value binary(Op op, A a, B b) {
  if constexpr (Number<A>) {
    return apply(op, {like(b, a), b});
  } else {
    return apply(op, {a, like(a, b)});
  }
}

#define CATENC_BINARY(function, op, first, second) \
  template <class A, class B>                      \
    requires Operands<A, B>                        \
  Value function(A a, B b) {                       \
    return binary(Op::op, first, second);          \
  }
CATENC_BINARY(operator+, Add, a, b)
CATENC_BINARY(operator-, Sub, a, b)
CATENC_BINARY(operator*, Mul, a, b)
CATENC_BINARY(operator/, Div, a, b)
CATENC_BINARY(operator%, Rem, a, b)
CATENC_BINARY(operator&, And, a, b)
CATENC_BINARY(operator|, Or, a, b)
CATENC_BINARY(operator^, Xor, a, b)
CATENC_BINARY(operator<<, Shl, a, b)
CATENC_BINARY(operator>>, Shr, a, b)
CATENC_BINARY(operator==, Eq, a, b)
CATENC_BINARY(operator!=, Ne, a, b)
CATENC_BINARY(operator<, Lt, a, b)
CATENC_BINARY(operator<=, Le, a, b)
CATENC_BINARY(operator>, Lt, b, a)
CATENC_BINARY(operator>=, Le, b, a)
CATENC_BINARY(min, Min, a, b)
CATENC_BINARY(max, Max, a, b)
CATENC_BINARY(rotl, Rotl, a, b)
CATENC_BINARY(mulhi, MulHi, a, b)
#undef CATENC_BINARY

Value operator-(Value x);
Value operator~(Value x);  // also logical not
Value abs(Value x);
inline Value sqrt(Value x) { return apply(Op::Sqrt, {x}); }
inline Value floor(Value x) { return apply(Op::Floor, {x}); }
inline Value ceil(Value x) { return apply(Op::Ceil, {x}); }
inline Value round(Value x) { return apply(Op::Round, {x}); }

template <Operand B, Operand C>
Value fma(Value a, B b, C c) {
  const Value factor = like(a, b);
  return apply(Op::Fma, {a, factor, like(a, c)});
}

template <class A, class B>
  requires Operands<A, B>
Value select(Value condition, A a, B b) {
  if constexpr (Number<A>) {
    return apply(Op::Select, {condition, like(b, a), b});
  } else {
    return apply(Op::Select, {condition, a, like(a, b)});
  }
}

}  // namespace catenc::aasm
