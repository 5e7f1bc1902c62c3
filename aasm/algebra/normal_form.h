// The normal form of integer arithmetic: a sum of products, with like terms collected.
//
//   (a + 3) * 4 - (a << 2)              12
//   (a + b) * (a - b)                   a * a - b * b
//   x / 5 * 5 + z + x % 5               x + z
//
// Machine arithmetic wraps, so a node's *form* has only the low bits of its value. That is enough
// for +, - and *. Division and comparison need the *exact* form: the same sum if its range shows
// that it cannot wrap, and otherwise an atom.
#pragma once

#include <optional>
#include <unordered_map>

#include "aasm/algebra/atoms.h"
#include "aasm/facts/facts.h"

namespace catenc::aasm::algebra {

// Finds forms on demand and remembers them. The graph may grow meanwhile.
class NormalForms {
 public:
  NormalForms(const Graph& graph, Facts& facts) : graph_(&graph), facts_(&facts) {}

  // Any node that is not an integer is an atom, or a constant if it is a constant bool.
  const Sum& of(NodeId id);

  Sum exact(const Sum& form, DType type);
  Sum exact(NodeId id) { return exact(of(id), graph_->type(id)); }

  // The exact value of b - a.
  Sum rise(const Sum& a, const Sum& b, DType type);

  // Of two forms, with the low bits that the type has.
  Sum product(const Sum& a, const Sum& b, DType type);

  // Whether the node's form follows from those of its operands.
  bool is_arithmetic(NodeId id);

  // The form that an arithmetic node has if its operands have these, if it has a short one.
  std::optional<Sum> computed(NodeId id, std::span<const Sum> operands);

  Atoms& atoms() { return atoms_; }

 private:
  Sum derive(NodeId id);
  AtomId atom_of(NodeId id);
  Sum masked(const Sum& x, Bits mask, DType type);
  std::optional<Parts> parts_by_unknown(const Sum& n, const Sum& d, DType type);
  std::optional<Sum> operation(NodeId id, std::span<const Sum> in);

  const Graph* graph_;
  Facts* facts_;
  Atoms atoms_;
  std::unordered_map<NodeId, Sum> known_;
  int depth_ = 0;
};

}  // namespace catenc::aasm::algebra
