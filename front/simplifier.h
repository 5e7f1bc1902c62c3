// The trace-time simplifier: constant folding, and a few identities on integers and bools.
//
//   i64(exp(2.0)) - 1           6
//   (n * 1) + 0                 n
//   select(n == n, a, b)        a
//   (n + 0) * m                 (n + 0) * m
//
// A reader cannot wait for aasm/fold, because what it builds depends on which sizes are constants
// and which are equal. This does only that much. Its answer is a constant, or a node that the graph
// has already, so it leaves the last line as it is, and takes time linear in the size of the graph.
#pragma once

#include <optional>

#include "aasm/graph/value.h"

namespace catenc::front {

class Simplifier {
 public:
  // The graph may grow meanwhile, and must outlive this.
  explicit Simplifier(aasm::Graph& graph) : graph_(&graph) {}

  [[nodiscard]] aasm::Graph& graph() const { return *graph_; }

  // The simplest node that is known to have the value of `x`.
  aasm::Value simplified(aasm::Value x);

 private:
  [[nodiscard]] aasm::NodeId simplest_form(aasm::NodeId id) const;
  [[nodiscard]] aasm::NodeId simplest_call(aasm::NodeId id) const;
  [[nodiscard]] std::optional<aasm::Bits> known(aasm::NodeId id) const {
    return graph_->constant_value(simplest_[index(id)]);
  }

  aasm::Graph* graph_;
  aasm::Nodes simplest_;  // by node, up to the latest that was asked about
};

}  // namespace catenc::front
