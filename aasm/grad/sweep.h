// The backward sweep over one scope: the whole program, or the body of a loop. It takes the active
// nodes from the last to the first, and passes the shares of each (shares.h) to its operands.
#pragma once

#include "aasm/grad/history.h"
#include "aasm/grad/shares.h"
#include "aasm/grad/two_passes.h"

namespace catenc::aasm {

// What all the sweeps over one program have in common.
struct Reversal {
  Graph& graph;
  const Activity& activity;
  NodeSet active;
  std::map<NodeId, History> histories;
  Nesting nesting;
  NodeSet narrow_extents;  // whose indices are stored in 32 bits
  std::vector<LoopPair> outermost_loops;
};

using SharesByNode = std::map<NodeId, Shares>;

class Sweep {
 public:
  // In the body of the loop with this step, sums along the extents of `lanes` are left pending.
  Sweep(Reversal& reversal, std::optional<NodeId> step, NodeSet lanes)
      : reversal_(reversal), step_(step), lanes_(std::move(lanes)) {}

  void add(NodeId node, Share share);

  // Returns the shares of the nodes that it does not pass: the loop's Carried nodes, whatever lies
  // outside it, and those that `stops_at` accepts.
  using Stop = std::function<bool(NodeId node, const Shares& shares)>;
  SharesByNode run(const Stop& stops_at = {});

  // The axes of a share's domain that this scope leaves unsummed.
  [[nodiscard]] Nodes pending(const Share& share, NodeId node) const;
  [[nodiscard]] Share settle(const Share& share, NodeId node) const;

 private:
  [[nodiscard]] Shares prepared(NodeId node, const Shares& shares) const;

  Reversal& reversal_;
  std::optional<NodeId> step_;
  NodeSet lanes_;
  SharesByNode waiting_;
};

// Builds the loop that runs this one backwards, given the settled shares of its results, by member.
// Returns the shares of its inits, and of what its body reads from outside.
std::vector<std::pair<NodeId, Share>> reverse_loop(Reversal& reversal, LoopNode loop,
                                                   const std::map<std::size_t, Shares>& results,
                                                   NodeSet outer_lanes);

}  // namespace catenc::aasm
