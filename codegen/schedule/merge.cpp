#include "codegen/schedule/merge.h"

#include <algorithm>
#include <map>

#include "aasm/graph/nodes.h"
#include "aasm/graph/reducer.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Each element takes a tile on the kernel's stack.
constexpr std::size_t kMostElements = 32;

struct Part {
  Reducer reducer;
  std::size_t first_state;
  std::vector<std::size_t> elements;  // their places in the whole, where equal ones are one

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
Reducer product(const std::vector<Part>& parts) {
  Reducer whole{.kind = ReducerKind::Merged, .any_order = true};
  for (const Part& part : parts) {
    whole.name += "(" + part.reducer.name;
    for (const std::size_t k : part.elements) whole.name += " " + std::to_string(k);
    whole.name += ")";
    whole.state.insert(whole.state.end(), part.reducer.state.begin(), part.reducer.state.end());
    whole.any_order &= part.reducer.any_order;
  }
  const auto each = [parts](const std::function<Values(const Part&)>& apply) {
    Values all;
    for (const Part& part : parts) std::ranges::copy(apply(part), std::back_inserter(all));
    return all;
  };
  whole.start = [each](const Values& first) {
    return each([&](const Part& p) { return p.reducer.start(p.element_of(first)); });
  };
  whole.step = [each](const Values& state, const Values& x) {
    return each([&](const Part& p) { return p.reducer.step(p.state_of(state), p.element_of(x)); });
  };
  whole.merge = [each](const Values& a, const Values& b) {
    return each([&](const Part& p) { return p.reducer.merge(p.state_of(a), p.state_of(b)); });
  };
  whole.finish = [each](const Values& state, Value count) {
    return each([&](const Part& p) { return p.reducer.finished(p.state_of(state), count); });
  };
  whole.combine = [each](const Values& a, const Values& b) {
    return each([&](const Part& p) { return p.reducer.combined(p.state_of(a), p.state_of(b)); });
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

Order merged_order(const Graph& graph, NodeId id) {
  const bool is_free = ReduceNode(graph, id).reducer().any_order && graph.axes(id).empty();
  return is_free ? Order::Strided : ReduceNode(graph, id).order();
}

// For the first reduction of each group, the whole group.
std::map<NodeId, Nodes> find_groups(const Graph& graph, const Nodes& nodes,
                                    const std::unordered_map<NodeId, int>& depths) {
  struct Open {
    NodeId first;
    std::size_t elements;
  };
  std::map<std::tuple<int, NodeId, const NodeId*, Order>, Open> open;
  std::map<NodeId, Nodes> groups;
  for (const NodeId id : nodes) {
    if (graph.op(id) != Op::Reduce) continue;
    const std::tuple key{depths.at(id), graph.operand(id, 0), graph.free(id).data(),
                         merged_order(graph, id)};
    Open& group = open.try_emplace(key, Open{id, 0}).first->second;
    if (group.elements >= kMostElements) group = {id, 0};
    group.elements += graph.operands(id).size() - 1;
    groups[group.first].push_back(id);
  }
  return groups;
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
    if (const auto group = groups.find(id); group != groups.end()) {
      Nodes operands{rewrite(graph.operand(id, 0))};
      std::vector<Part> parts;
      std::size_t states = 0;
      for (const NodeId member : group->second) {
        parts.push_back({ReduceNode(graph, member).reducer(), states});
        for (const NodeId element : rewrite(graph.operands(member).subspan(1))) {
          const auto place = std::find(operands.begin() + 1, operands.end(), element);
          parts.back().elements.push_back(static_cast<std::size_t>(place - operands.begin()) - 1);
          if (place == operands.end()) operands.push_back(element);
        }
        first_state[member] = states;
        states += parts.back().reducer.state.size();
      }
      const auto reducer = graph.add_reducer(product(parts));
      const NodeId merged = graph.make(Op::Reduce, DType::Bool, operands,
                                       ReduceNode::immediate(reducer, merged_order(graph, id)));
      for (const NodeId member : group->second) rewrite.set(member, merged);
    } else if (graph.op(id) == Op::Result && first_state.contains(graph.operand(id, 0))) {
      const NodeId member = graph.operand(id, 0);
      rewrite.set(id, graph.make(Op::Result, graph.type(id), {rewrite(member)},
                                 first_state[member] + graph.imm(id)));
    } else if (graph.op(id) != Op::Reduce) {
      rewrite.set(id, rewrite.rebuilt(id).id);
    }
  }
  return with_roots(program, rewrite(old_roots));
}

}  // namespace catenc::codegen
