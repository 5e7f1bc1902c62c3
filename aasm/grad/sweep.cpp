#include "aasm/grad/sweep.h"

#include "aasm/grad/axes.h"

namespace catenc::aasm {
namespace {

// Shares that are not settled can double at each layer of a stencil. Past this many, they are.
constexpr std::size_t kMostOpenShares = 16;

}  // namespace

void Sweep::add(NodeId node, Share share) {
  if (reversal_.active.contains(node)) add_share(waiting_[node], std::move(share));
}

Nodes Sweep::pending(const Share& share, NodeId node) const {
  const Graph& graph = reversal_.graph;
  NodeSet open = lanes_;
  for (const NodeId id : graph.axes(node)) open.erase(AxisNode(graph, id).extent());
  Nodes axes;
  for (const NodeId id : share.domain) {
    if (open.erase(AxisNode(graph, id).extent()) != 0) axes.push_back(id);
  }
  return axes;
}

Share Sweep::settle(const Share& share, NodeId node) const {
  return settled(share, node, pending(share, node), reversal_.nesting).share;
}

// A share is settled, so that it merges with the others, unless that would make it larger: for each
// path, or for each element of a tensor that only a few are read from.
Shares Sweep::prepared(NodeId node, const Shares& shares) const {
  const Graph& graph = reversal_.graph;
  const bool must_settle = shares.size() > kMostOpenShares || loop_of_result(graph, node) ||
                           std::ranges::any_of(reversal_.activity.terms(node), needs_settled_share);
  Shares merged;
  for (const Share& share : shares) {
    const Nodes open = pending(share, node);
    const Settled dense = settled(share, node, open, reversal_.nesting);
    const bool is_larger = !open.empty() || (graph.op(node) == Op::At && !dense.is_view);
    add_share(merged, is_larger && !must_settle ? contracted(share, node, open, reversal_.nesting)
                                                : dense.share);
  }
  return merged;
}

SharesByNode Sweep::run(const Stop& stops_at) {
  const Graph& graph = reversal_.graph;
  SharesByNode left;
  std::map<NodeId, std::map<std::size_t, Shares>> results;  // by loop and member
  while (!waiting_.empty()) {
    stop_if_cancelled();
    auto last = waiting_.extract(std::prev(waiting_.end()));
    const NodeId node = last.key();
    if ((step_ && !graph.varies_with(node, *step_)) || graph.op(node) == Op::Carried) {
      left.insert(std::move(last));
    } else if (const auto loop = match<LoopNode>(graph, node)) {
      for (auto& [outside, share] : reverse_loop(reversal_, *loop, results.at(node), lanes_))
        add(outside, std::move(share));
    } else if (const Shares shares = prepared(node, last.mapped());
               stops_at && stops_at(node, shares)) {
      left[node] = shares;
    } else if (const std::optional<LoopNode> own = loop_of_result(graph, node)) {
      results[own->id()][ResultNode(graph, node).member()] = shares;
      waiting_[own->id()];
    } else {
      for (const Term& term : reversal_.activity.terms(node)) {
        if (!reversal_.active.contains(term.operand)) continue;
        for (const Share& share : shares) add(term.operand, transposed(term, share));
      }
    }
  }
  return left;
}

}  // namespace catenc::aasm
