// Copies a graph's nodes, operands first, with some replaced.
#pragma once

#include <unordered_map>

#include "aasm/graph/value.h"

namespace catenc::codegen {

class Rewrite {
 public:
  explicit Rewrite(aasm::Graph& graph) : graph_(&graph) {}

  void set(aasm::NodeId old, aasm::NodeId replacement) { map_[old] = replacement; }
  aasm::NodeId operator()(aasm::NodeId old) const { return map_.at(old); }

  [[nodiscard]] aasm::Nodes operator()(aasm::NodeSpan old) const {
    aasm::Nodes found;
    found.reserve(old.size());
    for (const aasm::NodeId id : old) found.push_back(map_.at(id));
    return found;
  }

  // The same operation on the replaced operands.
  [[nodiscard]] aasm::Value rebuilt(aasm::NodeId old) const {
    return {graph_, graph_->make(graph_->op(old), graph_->type(old), (*this)(graph_->operands(old)),
                                 graph_->imm(old))};
  }

 private:
  aasm::Graph* graph_;
  std::unordered_map<aasm::NodeId, aasm::NodeId> map_;
};

}  // namespace catenc::codegen
