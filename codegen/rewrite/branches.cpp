#include "codegen/rewrite/branches.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"
#include "codegen/rewrite/patches.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Work on fewer points costs about as much as the launches that would skip it.
constexpr double kCheapPoints = 1 << 12;

// Each takes a pass over the graph.
constexpr int kMostBranches = 16;

struct Side {
  NodeId condition;
  bool holds;

  bool operator==(const Side&) const = default;
};

// A node that the new loop will give.
struct Skipped {
  NodeId id;
  Side side;
  NodeId taken;
  std::optional<NodeId> old;  // its value if the side is not taken, unless that goes unused
};

// Finds the outermost side that is worth skipping, and makes it a loop.
class BranchSkipper {
 public:
  BranchSkipper(const Program& program, SizeHints& sizes)
      : program_(program),
        graph_(*program.graph),
        sizes_(sizes),
        nodes_(reachable(graph_, roots(program))),
        per_element_(per_element_steps(graph_, nodes_)) {}

  std::optional<Program> run() {
    find_sides();
    find_data();
    find_costly();
    for (auto id = nodes_.rbegin(); id != nodes_.rend(); ++id) {
      if (const std::optional<Skipped> last = as_skipped(*id)) return with_loop(group_of(*last));
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<Side> side_of(NodeId id) const {
    const auto found = sides_.find(id);
    return found == sides_.end() ? std::nullopt : found->second;
  }

  [[nodiscard]] bool is_outer_branch(NodeId id) const {
    const auto is_per_element = [&](NodeId step) { return per_element_.contains(step); };
    return is_branch_in_loop(graph_, id) && !side_of(id) &&
           std::ranges::none_of(graph_.free(id), is_per_element);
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

  // Floats, and tensors that are more than arithmetic on their indices.
  void find_data() {
    for (const NodeId id : nodes_) {
      const Op op = graph_.op(id);
      if (is_tuple(op) || op == Op::Axis) continue;
      if (op == Op::Carried) carried_shapes_.insert(graph_.axes(id));
      const auto is_tensor = [&](NodeId x) { return data_.contains(x) && !graph_.axes(x).empty(); };
      if (is_float(graph_.type(id)) || std::ranges::any_of(graph_.operands(id), is_tensor) ||
          (!is_elementwise(op) && !graph_.axes(id).empty())) {
        data_.insert(id);
      }
    }
  }

  // A node lies in a loop only if it depends on it, so a side's data must come through the loop.
  // Indices, sizes and masks stay as they are, for the host and the other passes to read.
  [[nodiscard]] bool enters_loop(NodeId id) const {
    return !side_of(id) && data_.contains(id) && graph_.type(id) != DType::I64 &&
           lies_in_loop(graph_, id) && !graph_.known_before_launch(id);
  }

  [[nodiscard]] bool is_small(NodeId id) const {
    return !sizes_.exceeds(graph_.axes(id), kCheapPoints);
  }

  // The small result of a costly reduction. A loop that gives it leaves the rest of the side as it
  // is.
  [[nodiscard]] bool is_summary(NodeId id) const {
    return costly_.contains(id) && graph_.op(id) == Op::Result && is_small(id);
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
      const auto is_costly = [&](NodeId x) { return costly_.contains(x) && !is_summary(x); };
      if (std::ranges::any_of(in, is_costly) || is_bulky(id)) costly_.insert(id);
    }
  }

  // Whether the other side of a branch makes a write, which two loops could not both make in place.
  [[nodiscard]] bool writes_part(NodeId old) const {
    const auto is_inside = [&](NodeId id) { return side_of(id).has_value(); };
    return std::ranges::any_of(reachable_while(graph_, {&old, 1}, is_inside), [&](NodeId id) {
      return selects_slice(graph_, id) || graph_.op(id) == Op::Scatter;
    });
  }

  // The loop may have to store what it gives, so that must be small, or no larger than what the
  // program carries already.
  [[nodiscard]] std::optional<Skipped> as_skipped(NodeId id) const {
    if (is_summary(id)) return Skipped{id, side_of(id).value(), id};
    for (const bool holds : {true, false}) {
      if (!is_outer_branch(id) || !costly_.contains(chosen(id, holds))) continue;
      const NodeId old = chosen(id, !holds);
      if (is_small(id) || (carried_shapes_.contains(graph_.axes(id)) && !writes_part(old)))
        return Skipped{id, {graph_.operand(id, 0), holds}, chosen(id, holds), old};
    }
    return std::nullopt;
  }

  // Those like it that can share a loop: none of them is made from another.
  [[nodiscard]] std::vector<Skipped> group_of(const Skipped& like) const {
    std::vector<Skipped> group;
    std::unordered_set<NodeId> later;
    for (const NodeId id : nodes_) {
      if (std::ranges::any_of(graph_.operands(id), [&](NodeId x) { return later.contains(x); })) {
        later.insert(id);
      } else if (const std::optional<Skipped> own = as_skipped(id);
                 own && own->side == like.side && own->old.has_value() == like.old.has_value() &&
                 steps_around(graph_, id) == steps_around(graph_, like.id)) {
        group.push_back(*own);
        later.insert(id);
      }
    }
    return group;
  }

  Program with_loop(const std::vector<Skipped>& group) {
    const auto value = [&](NodeId id) { return Value{&graph_, id}; };
    const Side side = group[0].side;
    const Value step = new_step(constant(graph_, DType::I64, 1));
    const Value go = carried(step, 0, DType::Bool, {});
    std::vector<Carry> carries{
        {go, side.holds ? value(side.condition) : ~value(side.condition), go}};

    // The side reads an old value where the loop carries it, so that it can be changed in place.
    Rewrite body(graph_);
    Nodes taken;
    for (const Skipped& member : group) {
      const Nodes axes = graph_.axes(member.id);
      const Value own = carried(step, carries.size(), graph_.type(member.id), values(graph_, axes));
      const NodeId old = member.old.value_or(like(own, 0).id);
      carries.push_back({own, value(old), own});
      if (enters_loop(old) && graph_.axes(old) == axes) body.set(old, own.id);
      taken.push_back(member.taken);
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
    for (std::size_t k = 0; k < group.size(); ++k) rewrite.set(group[k].id, results[k + 1].id);
    return verified("skipping a branch",
                    with_roots(program_, replaced(graph_, roots(program_), rewrite)));
  }

  const Program& program_;
  Graph& graph_;
  SizeHints& sizes_;
  Nodes nodes_;
  std::unordered_set<NodeId> per_element_;  // the Steps of loops in which nothing may be stored
  std::unordered_map<NodeId, std::optional<Side>> sides_;
  std::unordered_set<NodeId> data_;
  std::set<Nodes> carried_shapes_;
  std::unordered_set<NodeId> costly_;  // of a side: bulky work, and what follows up to a summary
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
