// Liveness analysis: finds what a block needs for its writes to buffers. All else is dead code.
//
//   tile[j] = f(j)        dead, if nothing that is live reads the tile
//   y[i] = g(i)           live, and so is all that g needs
#pragma once

#include <unordered_set>

#include "codegen/blueprint.h"

namespace catenc::codegen {

class Liveness {
 public:
  Liveness(const aasm::Graph& graph, const Block& block);

  // A loop is needed if its Step is, and a Read if its Var is.
  [[nodiscard]] bool needs(NodeId id) const { return nodes_.contains(id); }
  [[nodiscard]] bool needs(const Write& write) const {
    return !write.to.is_local || locals_.contains(write.to.number);
  }
  [[nodiscard]] bool needs(const Carry& carry) const {
    return needs(carry.var) || needs(carry.result);
  }

 private:
  void mark(NodeId root);
  // These return whether the statements write anything that is needed.
  bool mark(const Block& block);
  bool mark(const For& loop);

  const aasm::Graph* graph_;
  std::unordered_set<NodeId> nodes_;
  std::unordered_set<std::size_t> locals_;
};

}  // namespace catenc::codegen
