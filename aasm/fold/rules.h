// The table of rules. It drives the matcher, the listing, the debug trace and the proofs.
//
// Rewriting ends because every rule lowers the weight of an expression, which is the sum of
// `weight` over its operations, written out as a tree. A replacement weighs less than its pattern,
// and uses no variable more often. What it works out from constants and facts weighs nothing.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "aasm/fold/term.h"

namespace catenc::aasm {

struct TypeSet {
  std::string_view name;
  std::uint16_t members = 0;  // a bit for each DType

  [[nodiscard]] constexpr bool contains(DType type) const {
    return (members >> static_cast<int>(type) & 1) != 0;
  }
};

struct Rule {
  std::string_view name;
  std::array<TypeSet, 3> types;  // of T, S and U; empty for one that is not used
  Term pattern;                  // operands match in either order if the operation commutes
  Term replacement;
  Term guard = 1;
  Proof proof = Proof::Full;  // a refuted rule applies only under FloatShifts::Intent

  [[nodiscard]] bool has_guard() const { return guard.root().kind != SymbolKind::Literal; }

  // What the pattern is replaced by.
  [[nodiscard]] Staged replace(const Substitution& substitution) const;
};

// The first rule that matches is applied.
std::span<const Rule> rules();

// Every choice of types from the rule's sets.
std::vector<Typing> typings(const Rule& rule);

}  // namespace catenc::aasm
