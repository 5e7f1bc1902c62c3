// What the names in a Caten kernel are, found from its text alone.
#pragma once

#include <set>

#include "front/caten/syntax.h"

namespace catenc::front::caten {

// A name that is read before anything is written to it.
struct FreeName {
  Identifier name;
  bool is_array;
  std::size_t offset;
};

// In the order of their first uses. Throws a positioned Error for a name that is used both as an
// array and as a number, or after the loop that it belongs to.
std::vector<FreeName> free_names(const Block& kernel,
                                 const std::shared_ptr<const aasm::Source>& source);

// What a loop's body does, its inner loops included.
struct LoopUses {
  std::set<std::string> assigned;  // the variables of the loops too, and the counter
  std::set<std::string> loaded;
  std::vector<const Statement*> stores;

  // Whether the expression has the same value in every iteration.
  [[nodiscard]] bool is_invariant(const Expression& expression) const;
};

LoopUses uses_of(const Statement& loop);

}  // namespace catenc::front::caten
