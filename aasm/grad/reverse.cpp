#include "aasm/grad/reverse.h"

#include "aasm/grad/axes.h"
#include "aasm/grad/sweep.h"

namespace catenc::aasm {
namespace {

// In log(mean(y)) the adjoint of the sum is known only once the sum is, so the paths would be gone
// over twice. Up to this many such sums get a sweep of their own from 1, which is scaled
// afterwards.
constexpr std::size_t kMostSweeps = 4;

Nesting nesting_of(const Graph& graph, const NodeSet& active) {
  Nesting nesting(graph);
  for (auto id = active.rbegin(); id != active.rend(); ++id) {
    for (const NodeId along : graph.axes(*id)) nesting.note(along);
  }
  return nesting;
}

class ReversePass {
 public:
  ReversePass(Reversal& reversal, NodeSpan variables)
      : reversal_(reversal), graph_(reversal.graph), variables_(variables) {}

  Nodes run(NodeId result) {
    const SharesByNode sums = sweep({{result, {unit_share(result)}}}, std::nullopt, true);
    if (sums.size() > kMostSweeps) {
      sweep(sums, std::nullopt, false);
    } else {
      for (const auto& [sum, shares] : sums)
        sweep({{sum, {unit_share(sum)}}}, shares[0].value, false);
    }
    Nodes derivatives;
    for (const NodeId id : variables_) {
      const auto found = totals_.find(id);
      derivatives.push_back(found == totals_.end() ? graph_.constant(DType::F64, 0)
                                                   : found->second.id);
    }
    return derivatives;
  }

 private:
  [[nodiscard]] Share unit_share(NodeId id) const {
    return dense_share({}, constant(graph_, derivative_type(graph_.type(id)), 1));
  }

  [[nodiscard]] bool is_late_sum(NodeId id, const Shares& shares) const {
    const auto result = match<ResultNode>(graph_, id);
    return result && graph_.op(result->tuple()) == Op::Reduce && graph_.axes(id).empty() &&
           !known_before_launch(shares[0].value);
  }

  // Adds to the variables' totals, and returns the shares of the late sums, if it stops at those.
  SharesByNode sweep(const SharesByNode& seeds, std::optional<Value> factor, bool stops) {
    Sweep sweep(reversal_, std::nullopt, {});
    for (const auto& [node, shares] : seeds) sweep.add(node, shares[0]);
    return sweep.run([&](NodeId id, const Shares& shares) {
      if (!contains(variables_, id)) return stops && is_late_sum(id, shares);
      Value part = cast(shares[0].value, DType::F64);
      if (factor) part = scaled(part, {*factor});
      const auto [total, is_first] = totals_.emplace(id, part);
      if (!is_first) total->second = total->second + part;
      return false;  // one variable's default may be a formula in another
    });
  }

  Reversal& reversal_;
  Graph& graph_;
  NodeSpan variables_;
  std::map<NodeId, Value> totals_;
};

}  // namespace

Reversed differentiate_in_reverse(Graph& graph, NodeSpan roots, NodeSpan variables,
                                  const Activity& activity) {
  Nodes all(roots.begin(), roots.end());
  all.insert(all.end(), variables.begin(), variables.end());
  Recorded recorded = record_histories(graph, all, activity, activity.active(variables));
  const Nodes own(recorded.roots.begin() + std::ssize(roots), recorded.roots.end());
  recorded.roots.resize(roots.size());

  const Activity rebuilt({&graph, recorded.roots[0]});
  const NodeSet active = rebuilt.active(own);
  Reversal reversal{graph, rebuilt, active, std::move(recorded.histories),
                    nesting_of(graph, active)};
  const Nodes derivatives = ReversePass(reversal, own).run(recorded.roots[0]);
  return {with_first_pass_apart(graph, recorded.roots, derivatives, reversal.outermost_loops),
          std::move(reversal.narrow_extents)};
}

}  // namespace catenc::aasm
