// How the facts about an operation's operands give the fact about its result.
#pragma once

#include <span>

#include "aasm/fold/facts.h"
#include "aasm/fold/word.h"

namespace catenc::aasm {

// A Fact whose parts are words, and so may be unknowns in a proof.
struct Bounds {
  Word low;
  Word high;
  Word zeros;
  Word ones;
};

inline Bounds to_bounds(DType type, const Fact& fact) {
  return {{type, fact.low}, {type, fact.high}, {type, fact.zeros}, {type, fact.ones}};
}

Bounds anything(DType type);
Bounds exactly(const Word& value);
Bounds between(const Word& low, const Word& high);

// Holds for every value that one of the two holds for.
Bounds either(const Bounds& a, const Bounds& b);

// Narrows the range by the known bits, and then the bits by the range.
Bounds tighten(const Bounds& a);

// What a fact means.
Word holds(const Bounds& a, const Word& value);

// How far Z3 takes a claim.
enum class Proof : std::uint8_t {
  Full,     // proved at every type that it is stated for
  Slow,     // likewise, but its 64-bit cases take seconds each
  Narrow,   // too hard at full width; proved for every 8-bit integer or 16-bit float
  Refuted,  // false, and Z3 must find a counterexample
};

// `a` and `b` are about the last two operands. For a Cast, `a` is about the operand and `b` is
// anything() of the result's type.
struct Transfer {
  Op op;
  Bounds (*function)(const Bounds& a, const Bounds& b);
  Proof proof = Proof::Full;
};

std::span<const Transfer> transfers();

// The tightened result of the operation's transfer function, or anything() if it has none.
Bounds transfer(Op op, const Bounds& a, const Bounds& b);

}  // namespace catenc::aasm
