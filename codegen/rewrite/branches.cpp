#include "codegen/rewrite/branches.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Work on fewer points costs about as much as the launches that would skip it.
constexpr double kCheapPoints = 1 << 12;

// The new loop may have to store what it carries.
constexpr double kMostNewlyStored = 1 << 26;

// Each takes a pass over the graph.
constexpr int kMostBranches = 16;

struct Side {
  NodeId condition;
  bool holds;

  bool operator==(const Side&) const = default;
};

// Finds the outermost side that is worth skipping, and makes it a loop.
class BranchSkipper {
 public:
  BranchSkipper(const Program& program, SizeHints& sizes)
      : program_(program),
        graph_(*program.graph),
        sizes_(sizes),
        nodes_(reachable(graph_, roots(program))) {}

  std::optional<Program> run() {
    find_sides();
    find_costly();
    for (auto id = nodes_.rbegin(); id != nodes_.rend(); ++id) {
      for (const bool holds : {true, false}) {
        if (leads_to_cost(*id, holds)) return with_loop({graph_.operand(*id, 0), holds}, *id);
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<Side> side_of(NodeId id) const {
    const auto found = sides_.find(id);
    return found == sides_.end() ? std::nullopt : found->second;
  }

  [[nodiscard]] bool is_outer_branch(NodeId id) const {
    return graph_.op(id) == Op::Select && graph_.axes(graph_.operand(id, 0)).empty() &&
           lies_in_loop(graph_, id) && !side_of(id);
  }

  [[nodiscard]] NodeId chosen(NodeId select, bool holds) const {
    return graph_.operand(select, holds ? 1 : 2);
  }

  // A node belongs to a side if all its uses do. A branch's loops skip their own steps already.
  void find_sides() {
    const auto use = [&](NodeId id, std::optional<Side> side) {
      const Op op = graph_.op(id);
      const auto result = match<ResultNode>(graph_, id);
      if (op == Op::Axis || op == Op::Step || op == Op::Carried ||
          (result && graph_.op(result->tuple()) == Op::Loop)) {
        side.reset();
      }
      if (const auto [entry, added] = sides_.try_emplace(id, side); entry->second != side)
        entry->second.reset();
    };
    for (const NodeId root : roots(program_)) use(root, std::nullopt);
    for (auto id = nodes_.rbegin(); id != nodes_.rend(); ++id) {
      const NodeSpan in = graph_.operands(*id);
      for (std::size_t k = 0; k < in.size(); ++k)
        use(in[k], k > 0 && is_outer_branch(*id) ? Side{in[0], k == 1} : side_of(*id));
    }
  }

  // A node lies in a loop only if it depends on it, so a side's data must come through the loop.
  // Indices and sizes stay as they are, for the host and the other passes to read.
  [[nodiscard]] bool enters_loop(NodeId id) const {
    return !side_of(id) && !is_tuple(graph_.op(id)) && graph_.type(id) != DType::I64 &&
           lies_in_loop(graph_, id) && !graph_.known_before_launch(id);
  }

  [[nodiscard]] bool is_bulky(NodeId id) const {
    const Op op = graph_.op(id);
    if (op != Op::Reduce && op != Op::Scan && op != Op::Sort && op != Op::Scatter) return false;
    Nodes points = graph_.axes(id);
    if (op == Op::Reduce) points.push_back(ReduceNode(graph_, id).axis());
    return sizes_.exceeds(points, kCheapPoints);
  }

  void find_costly() {
    std::unordered_set<NodeId> inside;
    for (const NodeId id : nodes_) {
      if (!side_of(id)) continue;
      const NodeSpan in = graph_.operands(id);
      if (std::ranges::none_of(in, [&](NodeId x) { return inside.contains(x) || enters_loop(x); }))
        continue;
      inside.insert(id);
      if (std::ranges::any_of(in, [&](NodeId x) { return costly_.contains(x); }) || is_bulky(id))
        costly_.insert(id);
    }
  }

  [[nodiscard]] bool leads_to_cost(NodeId select, bool holds) const {
    if (!is_outer_branch(select) || !costly_.contains(chosen(select, holds))) return false;
    return graph_.op(chosen(select, !holds)) == Op::Carried ||
           !sizes_.exceeds_now(graph_.axes(select), kMostNewlyStored);
  }

  // The selects that can share a loop: none of them is made from another.
  [[nodiscard]] Nodes selects_of(Side side, NodeId like) const {
    Nodes selects;
    std::unordered_set<NodeId> later;
    for (const NodeId id : nodes_) {
      if (std::ranges::any_of(graph_.operands(id), [&](NodeId x) { return later.contains(x); })) {
        later.insert(id);
      } else if (leads_to_cost(id, side.holds) && graph_.operand(id, 0) == side.condition &&
                 steps_around(graph_, id) == steps_around(graph_, like)) {
        selects.push_back(id);
        later.insert(id);
      }
    }
    return selects;
  }

  Program with_loop(Side side, NodeId last) {
    const auto value = [&](NodeId id) { return Value{&graph_, id}; };
    const Nodes selects = selects_of(side, last);
    const Value step = new_step(constant(graph_, DType::I64, 1));
    const Value go = carried(step, 0, DType::Bool, {});
    std::vector<Carry> carries{
        {go, side.holds ? value(side.condition) : ~value(side.condition), go}};

    // The side reads an old value where the loop carries it, so that it can be changed in place.
    Rewrite body(graph_);
    Nodes taken;
    for (const NodeId id : selects) {
      const NodeId old = chosen(id, !side.holds);
      const Value own =
          carried(step, carries.size(), graph_.type(id), values(graph_, graph_.axes(id)));
      carries.push_back({own, value(old), own});
      if (enters_loop(old) && graph_.axes(old) == graph_.axes(id)) body.set(old, own.id);
      taken.push_back(chosen(id, side.holds));
    }
    for (const NodeId id :
         reachable_while(graph_, taken, [&](NodeId x) { return side_of(x) == side; })) {
      for (const NodeId x : graph_.operands(id)) {
        if (!body.has(x))
          body.set(x, enters_loop(x) ? select(go, value(x), like(value(x), 0)).id : x);
      }
      body.set(id, body.rebuilt(id).id);
    }
    for (std::size_t k = 0; k < taken.size(); ++k) carries[k + 1].next = value(body(taken[k]));

    const Values results = close_loop(step, carries);
    Rewrite rewrite(graph_);
    for (std::size_t k = 0; k < selects.size(); ++k) rewrite.set(selects[k], results[k + 1].id);
    for (const NodeId id : nodes_) {
      if (!rewrite.has(id)) rewrite.set(id, rewrite.rebuilt(id).id);
    }
    return verified("skipping a branch", with_roots(program_, rewrite(roots(program_))));
  }

  const Program& program_;
  Graph& graph_;
  SizeHints& sizes_;
  Nodes nodes_;
  std::unordered_map<NodeId, std::optional<Side>> sides_;
  std::unordered_set<NodeId> costly_;  // of a side: bulky work, and what is made of it
};

}  // namespace

Program skip_untaken_branches(const Program& program, SizeHints& sizes) {
  Program current = program;
  for (int k = 0; k < kMostBranches; ++k) {
    std::optional<Program> next = BranchSkipper(current, sizes).run();
    if (!next) break;
    current = std::move(*next);
  }
  return current;
}

}  // namespace catenc::codegen
