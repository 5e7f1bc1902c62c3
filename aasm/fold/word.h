// A scalar that is either known or a node. An operation on known words is evaluated, and any other
// is added to the graph, so one function on words both runs in the folder and is proved by Z3.
#pragma once

#include <initializer_list>

#include "aasm/graph/graph.h"

namespace catenc::aasm {

struct Word {
  DType type = DType::Bool;
  Bits bits = 0;           // the value if it is known, and otherwise the node's id
  Graph* graph = nullptr;  // null if it is known

  [[nodiscard]] bool known() const { return graph == nullptr; }
  [[nodiscard]] bool is(Bits value) const { return known() && bits == value; }
};

Word to_word(Graph& graph, NodeId id);
NodeId to_node(Graph& graph, Word word);

// An integer or a bool. It wraps, so -1 is all ones.
inline Word integer(DType type, std::int64_t value) {
  return {type, static_cast<Bits>(value) & all_ones(type)};
}

// Any elementwise operation. Unlike a Value, a bool word can be ordered, as a one-bit integer.
Word compute(Op op, DType type, std::span<const Word> operands);

inline Word compute(Op op, const Word& a, const Word& b) {
  const DType type = is_comparison(op) ? DType::Bool : a.type;
  if (a.known() && b.known()) return {type, evaluate(op, type, a.type, a.bits, b.bits)};
  return compute(op, type, std::array{a, b});
}

#define CATENC_WORD_BINARY(function, op, first, second)                                         \
  inline Word function(const Word& a, const Word& b) { return compute(Op::op, first, second); } \
  inline Word function(const Word& a, std::int64_t b) { return function(a, integer(a.type, b)); }
CATENC_WORD_BINARY(operator+, Add, a, b)
CATENC_WORD_BINARY(operator-, Sub, a, b)
CATENC_WORD_BINARY(operator*, Mul, a, b)
CATENC_WORD_BINARY(operator/, Div, a, b)
CATENC_WORD_BINARY(operator&, And, a, b)
CATENC_WORD_BINARY(operator|, Or, a, b)
CATENC_WORD_BINARY(operator^, Xor, a, b)
CATENC_WORD_BINARY(operator<<, Shl, a, b)
CATENC_WORD_BINARY(operator>>, Shr, a, b)
CATENC_WORD_BINARY(operator==, Eq, a, b)
CATENC_WORD_BINARY(operator!=, Ne, a, b)
CATENC_WORD_BINARY(operator<, Lt, a, b)
CATENC_WORD_BINARY(operator<=, Le, a, b)
CATENC_WORD_BINARY(operator>, Lt, b, a)
CATENC_WORD_BINARY(operator>=, Le, b, a)
CATENC_WORD_BINARY(min, Min, a, b)
CATENC_WORD_BINARY(max, Max, a, b)
CATENC_WORD_BINARY(rotl, Rotl, a, b)
#undef CATENC_WORD_BINARY

inline Word operator~(const Word& x) { return x ^ -1; }
Word select(const Word& condition, const Word& a, const Word& b);
Word cast(const Word& x, DType type);
Word bitcast(const Word& x, DType type);

// Whether an integer has the same value in another integer type.
Word fits(DType type, const Word& x);

// The run of ones at the low end of x.
inline Word trailing_ones(const Word& x) { return x & ~(x + 1); }

}  // namespace catenc::aasm
