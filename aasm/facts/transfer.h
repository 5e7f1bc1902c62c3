// Transfer functions: how the facts about an operation's operands give the fact about its result.
// For Add, [0, 9] and [1, 1] give [1, 10]. Z3 proves each one.
#pragma once

#include <span>

#include "aasm/facts/facts.h"
#include "aasm/facts/staged.h"

namespace catenc::aasm {

// A Fact whose parts are staged values, and so may be unknowns in a proof.
struct StagedFact {
  Staged low;
  Staged high;
  Staged zeros;
  Staged ones;
};

inline StagedFact to_staged(DType type, const Fact& fact) {
  return {{type, fact.low}, {type, fact.high}, {type, fact.zeros}, {type, fact.ones}};
}

StagedFact anything(DType type);
StagedFact exactly(const Staged& value);
StagedFact between(const Staged& low, const Staged& high);

// Holds for every value that one of the two holds for.
StagedFact either(const StagedFact& a, const StagedFact& b);

// Narrows the range by the known bits, and then the bits by the range.
StagedFact tighten(const StagedFact& a);

// Whether the fact is true of the value. This is the definition of a fact.
Staged holds(const StagedFact& a, const Staged& value);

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
  StagedFact (*function)(const StagedFact& a, const StagedFact& b);
  Proof proof = Proof::Full;
};

std::span<const Transfer> transfers();

// The tightened result of the operation's transfer function, or anything() if it has none.
StagedFact transfer(Op op, const StagedFact& a, const StagedFact& b);

}  // namespace catenc::aasm
