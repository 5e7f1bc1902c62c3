#include "codegen/rewrite/predication.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/flat_views.h"
#include "codegen/analysis/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// select(condition, changed, old), or the other way round.
struct BranchGuard {
  NodeId select;
  NodeId condition;
  bool holds;  // the condition's value where the change is taken
};

// The tensor that a loop's result began as.
std::optional<NodeId> start_of(const Graph& graph, NodeId id) {
  const auto result = match<ResultNode>(graph, id);
  const auto loop = result ? match<LoopNode>(graph, result->tuple()) : std::nullopt;
  if (!loop || !graph.axes(loop->go().carried).empty()) return std::nullopt;
  return loop->carries()[result.value().member()].init;
}

class Predicator {
 public:
  explicit Predicator(const Program& program)
      : program_(program), graph_(*program.graph), rewrite_(graph_) {}

  Program run() {
    const Nodes old_roots = roots(program_);
    const Nodes nodes = reachable(graph_, old_roots);
    for (const NodeId id : nodes) {
      for (const NodeId operand : graph_.operands(id)) ++uses_[operand];
    }
    for (const NodeId root : old_roots) ++uses_[root];
    for (const NodeId id : nodes) find_guard(id);
    for (const NodeId id : nodes) {
      const auto taken = taken_.find(id);
      rewrite_.set(id, taken != taken_.end() ? rewrite_(taken->second) : predicated(id));
    }
    return verified("predicating", with_roots(program_, rewrite_(old_roots)));
  }

 private:
  // Only a tensor inside a loop is worth it.
  [[nodiscard]] bool is_branch(NodeId id) const {
    return is_branch_in_loop(graph_, id) && !graph_.axes(id).empty();
  }

  // The condition must come before the loop that it will guard.
  void find_guard(NodeId id) {
    if (!is_branch(id)) return;
    const NodeSpan in = graph_.operands(id);
    for (const std::size_t side : {1, 2}) {
      if (uses_[in[side]] != 1 || start_of(graph_, in[side]) != in[3 - side]) continue;
      const ResultNode result(graph_, in[side]);
      if (in[0] < result.tuple()) guards_[result.tuple()][result.member()] = {id, in[0], side == 1};
    }
  }

  // What takes the place of a branch, if that side of it is one scatter to the other side.
  std::optional<NodeId> predicated_scatter(NodeId branch, bool holds) {
    const auto value = [&](NodeId id) { return Value{&graph_, id}; };
    const NodeId changed = graph_.operand(branch, holds ? 1 : 2);
    const NodeId old = graph_.operand(branch, holds ? 2 : 1);
    const auto write = match<ScatterNode>(graph_, under_view(graph_, changed));
    if (!write || uses_[changed] != 1 || uses_[write->id()] != 1) return std::nullopt;
    const Nodes axes = graph_.axes(branch);
    const Value target = value(write->target_axis());
    if (flattened(value(old), axes, target).id != write->base() ||
        unflattened(value(write->id()), target, axes).id != changed) {
      return std::nullopt;
    }
    const ScatterNode own(graph_, rewrite_(write->id()));
    const Value index =
        select(is_taken({branch, graph_.operand(branch, 0), holds}), value(own.index()), -1);
    const Value flat = value(own.target_axis());
    return unflattened(scatter(flat, value(own.source_axis()), value(own.base()), index,
                               value(own.value()), own.mode()),
                       flat, rewrite_(axes))
        .id;
  }

  [[nodiscard]] Value is_taken(const BranchGuard& guard) const {
    const Value condition{&graph_, rewrite_(guard.condition)};
    return guard.holds ? condition : ~condition;
  }

  // Whether the guarded values may stand still when their condition is false. They may if they
  // share it, and nothing else that the loop carries is made from them.
  [[nodiscard]] bool can_predicate(LoopNode loop,
                                   const std::map<std::size_t, BranchGuard>& guards) const {
    const BranchGuard& first = guards.begin()->second;
    Nodes others;
    for (std::size_t k = 0; k < loop.carries().size(); ++k) {
      if (!guards.contains(k)) others.push_back(loop.carries()[k].next);
    }
    const Nodes read = reachable_while(
        graph_, others, [&](NodeId id) { return graph_.varies_with(id, loop.step()); });
    return std::ranges::includes(graph_.free(loop.id()), graph_.free(first.condition)) &&
           std::ranges::all_of(guards, [&](const auto& entry) {
             return entry.second.condition == first.condition &&
                    entry.second.holds == first.holds &&
                    !std::ranges::binary_search(read, loop.carries()[entry.first].carried);
           });
  }

  NodeId predicated(NodeId id) {
    for (const bool holds : {true, false}) {
      if (const auto own = is_branch(id) ? predicated_scatter(id, holds) : std::nullopt)
        return *own;
    }
    const Value rebuilt = rewrite_.rebuilt(id);
    const auto found = guards_.find(id);
    if (found == guards_.end() || !can_predicate(LoopNode(graph_, id), found->second))
      return rebuilt.id;
    for (const auto& [member, guard] : found->second)
      taken_[guard.select] = graph_.operand(guard.select, guard.holds ? 1 : 2);
    const Value condition = is_taken(found->second.begin()->second);
    const auto value = [&](NodeId own) { return Value{&graph_, own}; };
    std::vector<aasm::Carry> carries;
    for (const auto [carried, init, next] : LoopNode(rebuilt).carries()) {
      const bool is_guarded = found->second.contains(carries.size());
      carries.push_back(
          {value(carried), value(init),
           is_guarded ? select(condition, value(next), value(carried)) : value(next)});
    }
    return ResultNode(close_loop(value(LoopNode(rebuilt).step()), carries)[0]).tuple();
  }

  const Program& program_;
  Graph& graph_;
  Rewrite rewrite_;
  std::unordered_map<NodeId, int> uses_;
  std::map<NodeId, std::map<std::size_t, BranchGuard>> guards_;  // by Loop and member
  std::map<NodeId, NodeId> taken_;  // what takes the place of each select
};

}  // namespace

Program predicate_writes(const Program& program) { return Predicator(program).run(); }

}  // namespace catenc::codegen
