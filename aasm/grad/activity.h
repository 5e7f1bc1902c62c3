// Activity analysis: which nodes need a derivative. A node is *varied* if a variable's derivative
// reaches it, *useful* if its own reaches the result, and *active* if it is both. Any other has
// none at all, rather than one of 0, since x * 0.0 does not fold.
//
//   z = randn()            not varied
//   y = exp(a * z)         active
//   k = i64(y)             a break: the derivative ends here, though the result depends on k
//   return y * f32(k)
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "aasm/grad/gradient.h"
#include "aasm/grad/terms.h"

namespace catenc::aasm {

using NodeSet = std::set<NodeId>;

// The graph of what one result depends on. A loop's Result depends on its Carried node, and that on
// its init and its next.
class Activity {
 public:
  explicit Activity(Value result);

  [[nodiscard]] NodeSet active(NodeSpan variables) const;
  [[nodiscard]] std::vector<Break> breaks(NodeId variable, std::size_t number) const;

  // The node is useful, and no loop's Result or Carried.
  [[nodiscard]] const Terms& terms(NodeId id) const { return terms_.at(id); }

  // By their steps.
  [[nodiscard]] const std::map<NodeId, LoopNode>& loops() const { return loops_; }

 private:
  struct Edges {
    Nodes sources;  // the nodes whose derivatives make its own
    Nodes users;    // all that depend on it directly, with a derivative or without
  };

  Nodes analyse(NodeId id);
  [[nodiscard]] NodeSet varied(NodeSpan variables) const;
  [[nodiscard]] bool returns_as_float(NodeId bits) const;

  Graph* graph_;
  std::map<NodeId, LoopNode> loops_;
  std::unordered_map<NodeId, Edges> edges_;
  std::unordered_map<NodeId, Terms> terms_;
  NodeSet unknown_;  // the nodes whose derivatives cannot be written
  NodeSet useful_;
};

// The loop that a node is a Result of, if it is.
std::optional<LoopNode> loop_of_result(const Graph& graph, NodeId id);

// Whether a loop has an active carry.
bool is_active(LoopNode loop, const NodeSet& active);

}  // namespace catenc::aasm
