// Partial evaluation. A staged value is a scalar that is either known or a node. An operation on
// known values is evaluated, and any other is added to the graph:
//
//   x & (x - 1)       is 8 where x is known to be 12, and two nodes where x is a node
//
// So a rule's guard or a transfer function is written once. The folder runs it on known values, and
// the proofs run it on unknowns, which gives the formula that Z3 checks.
#pragma once

#include <initializer_list>

#include "aasm/graph/graph.h"

namespace catenc::aasm {

struct Staged {
  DType type = DType::Bool;
  Bits bits = 0;           // the value if it is known, and otherwise the node's id
  Graph* graph = nullptr;  // null if it is known

  [[nodiscard]] bool known() const { return graph == nullptr; }
  [[nodiscard]] bool is(Bits value) const { return known() && bits == value; }
};

Staged to_staged(Graph& graph, NodeId id);
NodeId to_node(Graph& graph, Staged value);

// An integer or a bool. It wraps, so -1 is all ones.
inline Staged integer(DType type, std::int64_t value) {
  return {type, static_cast<Bits>(value) & all_ones(type)};
}

// Any elementwise operation. Unlike a Value, a staged bool can be ordered, as a one-bit integer.
Staged compute(Op op, DType type, std::span<const Staged> operands);

inline Staged compute(Op op, const Staged& a, const Staged& b) {
  const DType type = is_comparison(op) ? DType::Bool : a.type;
  if (a.known() && b.known()) return {type, evaluate(op, type, a.type, a.bits, b.bits)};
  return compute(op, type, std::array{a, b});
}

#define CATENC_STAGED_BINARY(function, op, first, second)    \
  inline Staged function(const Staged& a, const Staged& b) { \
    return compute(Op::op, first, second);                   \
  }                                                          \
  inline Staged function(const Staged& a, std::int64_t b) {  \
    return function(a, integer(a.type, b));                  \
  }
CATENC_STAGED_BINARY(operator+, Add, a, b)
CATENC_STAGED_BINARY(operator-, Sub, a, b)
CATENC_STAGED_BINARY(operator*, Mul, a, b)
CATENC_STAGED_BINARY(operator/, Div, a, b)
CATENC_STAGED_BINARY(operator&, And, a, b)
CATENC_STAGED_BINARY(operator|, Or, a, b)
CATENC_STAGED_BINARY(operator^, Xor, a, b)
CATENC_STAGED_BINARY(operator<<, Shl, a, b)
CATENC_STAGED_BINARY(operator>>, Shr, a, b)
CATENC_STAGED_BINARY(operator==, Eq, a, b)
CATENC_STAGED_BINARY(operator!=, Ne, a, b)
CATENC_STAGED_BINARY(operator<, Lt, a, b)
CATENC_STAGED_BINARY(operator<=, Le, a, b)
CATENC_STAGED_BINARY(operator>, Lt, b, a)
CATENC_STAGED_BINARY(operator>=, Le, b, a)
CATENC_STAGED_BINARY(min, Min, a, b)
CATENC_STAGED_BINARY(max, Max, a, b)
CATENC_STAGED_BINARY(rotl, Rotl, a, b)
#undef CATENC_STAGED_BINARY

inline Staged operator~(const Staged& x) { return x ^ -1; }
Staged select(const Staged& condition, const Staged& a, const Staged& b);
Staged cast(const Staged& x, DType type);
Staged bitcast(const Staged& x, DType type);

// Whether an integer has the same value in another integer type.
Staged fits(DType type, const Staged& x);

// The run of ones at the low end of x.
inline Staged trailing_ones(const Staged& x) { return x & ~(x + 1); }

}  // namespace catenc::aasm
