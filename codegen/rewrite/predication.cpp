#include "codegen/rewrite/predication.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// select(condition, changed, old), or the other way round.
struct BranchGuard {
  NodeId select;
  NodeId condition;
  bool holds;  // the condition's value where the change is taken
};

// The tensor that a loop's result, or a scatter, began as.
std::optional<NodeId> start_of(const Graph& graph, NodeId id) {
  if (const auto scatter = match<ScatterNode>(graph, id)) return scatter->base();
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
    if (guards_.empty()) return program_;
    for (const NodeId id : nodes) {
      const auto taken = taken_.find(id);
      rewrite_.set(id, taken != taken_.end() ? rewrite_(taken->second) : predicated(id));
    }
    return verified("predicating", with_roots(program_, rewrite_(old_roots)));
  }

 private:
  // Only a tensor inside a loop is worth it. The condition must come before what it will guard.
  void find_guard(NodeId id) {
    const NodeSpan in = graph_.operands(id);
    if (graph_.op(id) != Op::Select || !graph_.axes(in[0]).empty() || graph_.axes(id).empty() ||
        graph_.free(id).size() == graph_.axes(id).size()) {
      return;
    }
    for (const std::size_t side : {1, 2}) {
      const NodeId changed = in[side];
      if (uses_[changed] != 1 || start_of(graph_, changed) != in[3 - side]) continue;
      const auto result = match<ResultNode>(graph_, changed);
      const NodeId owner = result ? result->tuple() : changed;
      if (in[0] < owner) guards_[owner][result ? result->member() : 0] = {id, in[0], side == 1};
    }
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
    const Value rebuilt = rewrite_.rebuilt(id);
    const auto found = guards_.find(id);
    const auto loop = match<LoopNode>(graph_, id);
    if (found == guards_.end() || (loop && !can_predicate(*loop, found->second))) return rebuilt.id;
    for (const auto& [member, guard] : found->second)
      taken_[guard.select] = graph_.operand(guard.select, guard.holds ? 1 : 2);
    const Value condition = is_taken(found->second.begin()->second);
    const auto value = [&](NodeId own) { return Value{&graph_, own}; };
    if (!loop) {
      const ScatterNode old(rebuilt);
      return scatter(value(old.target_axis()), value(old.source_axis()), value(old.base()),
                     select(condition, value(old.index()), -1), value(old.value()), old.mode())
          .id;
    }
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
  std::map<NodeId, std::map<std::size_t, BranchGuard>>
      guards_;                      // by Loop and member, or by Scatter
  std::map<NodeId, NodeId> taken_;  // what takes the place of each select
};

}  // namespace

Program predicate_writes(const Program& program) { return Predicator(program).run(); }

}  // namespace catenc::codegen
