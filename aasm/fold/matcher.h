// Pattern matching: finds the first rule whose pattern and guard a node meets.
#pragma once

#include "aasm/facts/facts.h"
#include "aasm/fold/rules.h"

namespace catenc::aasm {

class Matcher {
 public:
  Matcher(Graph& graph, Facts& facts);

  // Null if there is none.
  const Rule* find(NodeId id);

  // What the names of the rule last found stand for.
  [[nodiscard]] const Substitution& substitution() const { return substitution_; }

 private:
  // The names that have a meaning so far: a bit for each TypeName, and one for each variable.
  struct Named {
    unsigned types;
    unsigned variables;
  };

  bool matches(const Rule& rule, std::size_t place, Named named);

  Graph* graph_;
  Substitution substitution_;
  std::array<NodeId, Term::kCapacity> subjects_{};  // the node that each symbol has to match
};

}  // namespace catenc::aasm
