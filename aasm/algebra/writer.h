// Turns sums back into nodes, with as few operations as it can find.
//
//   3 * a + 3 * b - c                   (a + b) * 3 - c
//   a * b + a * c                       a * (b + c)
//   (x + 1) / 2 + 8                     (x + 17) / 2
//
// It uses the nodes that lie just under the one to be replaced, where their forms are part of the
// sum. Terms that vary least are added first, so that their sum can be hoisted out of loops.
#pragma once

#include <map>
#include <optional>

#include "aasm/algebra/normal_form.h"
#include "aasm/algebra/uses.h"
#include "aasm/graph/value.h"

namespace catenc::aasm::algebra {

using Written = std::optional<Value>;

class SumWriter {
 public:
  // `nearby` are the nodes that it may use. They lie under the cone's root.
  SumWriter(Graph& graph, NormalForms& forms, const Uses& uses, const Cone& cone, Nodes nearby)
      : graph_(&graph), forms_(&forms), uses_(&uses), cone_(&cone), nearby_(std::move(nearby)) {}

  // A node with the low bits of the sum. There is none if a division in it could not be exact.
  Written write(const Sum& sum, DType type);
  // A node with its very value.
  Written write_exact(const Sum& sum, DType type);
  // What `write` gives, if that takes no new operation.
  Written find(const Sum& sum, DType type);
  // offset + k * x
  Written write_around(const Sum& offset, Int k, Value x);
  Written divided(Written numerator, Int divisor);

  // How many the program would need for this value alone.
  [[nodiscard]] int operations(Value x) const { return cone_->cost(x.id).operations; }
  // Keeps whichever costs less.
  void prefer(Written& best, Written other) const;

  Graph& graph() { return *graph_; }
  NormalForms& forms() { return *forms_; }

 private:
  struct Multiple {
    Value value;
    Int coefficient;
  };
  enum class Reuse : std::uint8_t { None, Shared, All };

  Value number(Int value, DType type);
  Value times(Value x, Int k);
  Written atom(AtomId id);
  std::vector<Multiple> take_nearby(Sum& sum, DType type, Reuse reuse);
  Written with_parts(const Sum& sum, DType type, const std::vector<Multiple>& given);
  Written by_terms(Sum sum, DType type, std::vector<Multiple> parts);
  Value added(std::vector<Multiple> parts, Int constant, DType type);
  Written with_fraction(const Sum& sum, DType type, AtomId quotient);

  Graph* graph_;
  NormalForms* forms_;
  const Uses* uses_;
  const Cone* cone_;
  Nodes nearby_;
  std::map<Sum, Written> written_;
  int fuel_ = 64;  // how many sums it may still write, since atoms nest to any depth
};

}  // namespace catenc::aasm::algebra
