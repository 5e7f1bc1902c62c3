#include "codegen/rewrite/merge.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "aasm/graph/bins.h"
#include "aasm/graph/nodes.h"
#include "aasm/graph/reducer.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A group takes no more members once it has this many elements, since each needs a local array.
constexpr std::size_t kMostElements = 32;

// One of the reductions that were merged, and where it lies in the merged state and element.
struct MergedPart {
  Reducer reducer;
  std::size_t first_state;
  std::vector<std::size_t> elements;  // parts that reduce the same node share a place

  [[nodiscard]] Values state_of(const Values& all) const {
    const auto own = std::span(all).subspan(first_state, reducer.state.size());
    return {own.begin(), own.end()};
  }
  [[nodiscard]] Values element_of(const Values& all) const {
    Values own;
    for (const std::size_t k : elements) own.push_back(all[k]);
    return own;
  }
};

// The reducer whose state and element are those of the parts, side by side.
Reducer side_by_side(const std::vector<MergedPart>& parts) {
  const bool has_bins = std::ranges::all_of(
      parts, [](const MergedPart& part) { return part.reducer.kind == ReducerKind::Bins; });
  Reducer whole{.kind = has_bins ? ReducerKind::Bins : ReducerKind::Merged, .any_order = true};
  for (const MergedPart& part : parts) {
    for (const auto& [member, op] : part.reducer.extrema)
      whole.extrema[whole.state.size() + member] = op;
    whole.name += "(" + part.reducer.name;
    for (const std::size_t k : part.elements) whole.name += " " + std::to_string(k);
    whole.name += ")";
    whole.state.insert(whole.state.end(), part.reducer.state.begin(), part.reducer.state.end());
    whole.any_order &= part.reducer.any_order;
  }
  const auto each = [parts](const std::function<Values(const MergedPart&)>& apply) {
    Values all;
    for (const MergedPart& part : parts) std::ranges::copy(apply(part), std::back_inserter(all));
    return all;
  };
  whole.start = [each](const Values& first) {
    return each([&](const MergedPart& p) { return p.reducer.start(p.element_of(first)); });
  };
  whole.step = [each](const Values& state, const Values& x) {
    return each(
        [&](const MergedPart& p) { return p.reducer.step(p.state_of(state), p.element_of(x)); });
  };
  whole.merge = [each](const Values& a, const Values& b) {
    return each([&](const MergedPart& p) { return p.reducer.merge(p.state_of(a), p.state_of(b)); });
  };
  whole.finish = [each](const Values& state, Value count) {
    return each([&](const MergedPart& p) { return p.reducer.finished(p.state_of(state), count); });
  };
  whole.combine = [each](const Values& a, const Values& b) {
    return each(
        [&](const MergedPart& p) { return p.reducer.combined(p.state_of(a), p.state_of(b)); });
  };
  return whole;
}

// The most reductions on any path down from each node. Two reductions of one depth are independent.
std::unordered_map<NodeId, int> reduction_depths(const Graph& graph, const Nodes& nodes) {
  std::unordered_map<NodeId, int> depths;
  for (const NodeId id : nodes) {
    int depth = 0;
    for (const NodeId operand : graph.operands(id)) depth = std::max(depth, depths[operand]);
    depths[id] = depth + static_cast<int>(graph.op(id) == Op::Reduce);
  }
  return depths;
}

// A reduction to a scalar that any order suits, such as a maximum, takes the order of sums so that
// it can join them.
Order merged_order(const Graph& graph, ReduceNode reduction) {
  const bool is_free = reduction.reducer().any_order && graph.axes(reduction.id()).empty();
  return is_free ? Order::Strided : reduction.order();
}

// Reductions can be merged if these are equal.
struct MergeKey {
  int depth;
  NodeId axis;
  const NodeId* free;  // identifies the set of variables that the result varies with
  Order order;
  std::optional<NodeId> bin;  // sums into bins have loops of their own

  auto operator<=>(const MergeKey&) const = default;
};

// For the first reduction of each group, the whole group.
std::map<NodeId, Nodes> find_groups(const Graph& graph, const Nodes& nodes,
                                    const std::unordered_map<NodeId, int>& depths) {
  struct Open {
    NodeId first;
    std::size_t elements;
  };
  std::map<MergeKey, Open> open;
  std::map<NodeId, Nodes> groups;
  for (const NodeId id : nodes) {
    if (graph.op(id) != Op::Reduce) continue;
    const ReduceNode reduction(graph, id);
    // A product of matrices has blocked loops of its own.
    const bool is_product =
        reduction.reducer().kind == ReducerKind::Dot && graph.axes(id).size() > 1;
    if (is_product) continue;
    const MergeKey key{depths.at(id), reduction.axis(), graph.free(id).data(),
                       merged_order(graph, reduction), bin_axis(graph, id)};
    Open& group = open.try_emplace(key, Open{id, 0}).first->second;
    if (group.elements >= kMostElements) group = {id, 0};
    group.elements += reduction.elements().size();
    groups[group.first].push_back(id);
  }
  return groups;
}

// Maps each member to the merged reduction, and notes where its state begins in that one's.
void merge_group(Graph& graph, const Nodes& members, Rewrite& rewrite,
                 std::unordered_map<NodeId, std::size_t>& first_state) {
  Nodes elements;
  std::vector<MergedPart> parts;
  std::size_t states = 0;
  for (const NodeId member : members) {
    const ReduceNode reduction(graph, member);
    MergedPart& part = parts.emplace_back(MergedPart{reduction.reducer(), states});
    for (const NodeId element : rewrite(reduction.elements())) {
      // Each sum into bins keeps its whole term.
      const auto place = part.reducer.kind == ReducerKind::Bins
                             ? elements.end()
                             : std::ranges::find(elements, element);
      part.elements.push_back(static_cast<std::size_t>(place - elements.begin()));
      if (place == elements.end()) elements.push_back(element);
    }
    first_state[member] = states;
    states += part.reducer.state.size();
  }
  const ReduceNode first(graph, members[0]);
  // Not `reduce`, which would make Result nodes ahead of their turn, and so reorder their users.
  Nodes operands{rewrite(first.axis())};
  operands.insert(operands.end(), elements.begin(), elements.end());
  const std::uint64_t reducer = graph.add_reducer(side_by_side(parts));
  const NodeId merged = graph.make(Op::Reduce, DType::Bool, operands,
                                   ReduceNode::immediate(reducer, merged_order(graph, first)));
  for (const NodeId member : members) rewrite.set(member, merged);
}

}  // namespace

Program merge_reductions(const Program& program) {
  Graph& graph = *program.graph;
  const Nodes old_roots = roots(program);
  Nodes nodes = reachable(graph, old_roots);
  const auto depths = reduction_depths(graph, nodes);
  const auto groups = find_groups(graph, nodes, depths);
  if (groups.empty()) return program;

  // In this order every member's elements are ready when its group is built.
  std::ranges::stable_sort(nodes, {}, [&](NodeId id) { return depths.at(id); });
  Rewrite rewrite(graph);
  std::unordered_map<NodeId, std::size_t> first_state;
  for (const NodeId id : nodes) {
    const auto result = match<ResultNode>(graph, id);
    if (const auto group = groups.find(id); group != groups.end()) {
      merge_group(graph, group->second, rewrite, first_state);
    } else if (result && first_state.contains(result->tuple())) {
      rewrite.set(id, graph.make(Op::Result, graph.type(id), {rewrite(result->tuple())},
                                 first_state[result->tuple()] + result->member()));
    } else if (!first_state.contains(id)) {
      rewrite.set(id, rewrite.rebuilt(id).id);
    }
  }
  return verified("merging reductions", with_roots(program, rewrite(old_roots)));
}

}  // namespace catenc::codegen
