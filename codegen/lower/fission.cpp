#include "codegen/lower/fission.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A value of up to this many operations on the lane's step, such as the key of its stream, is
// cheaper to compute again in vectors than to copy from one array to another.
constexpr int kMostRemadeCost = 32;

// The Vars and Steps that the block's statements define.
std::set<NodeId> defined_in(const Block& block) {
  std::set<NodeId> defined;
  each_statement(block, [&](const Statement& statement) {
    if (const auto* read = std::get_if<Read>(&statement.action)) defined.insert(read->var);
    if (const auto* loop = std::get_if<For>(&statement.action)) {
      defined.insert(loop->step);
      for (const Carry& carry : loop->carries) defined.insert({carry.var, carry.result});
    }
  });
  return defined;
}

// `leaves`, and the nodes that are made from them.
std::set<NodeId> made_from(const Graph& graph, const Nodes& nodes, std::set<NodeId> leaves) {
  for (const NodeId id : nodes) {
    if (std::ranges::any_of(graph.operands(id), [&](NodeId x) { return leaves.contains(x); }))
      leaves.insert(id);
  }
  return leaves;
}

std::set<std::size_t> lane_locals_of(const Block& block, const std::vector<Local>& locals) {
  std::set<std::size_t> found;
  const auto note = [&](Memory memory) {
    if (memory.is_local && locals[memory.number].per_lane) found.insert(memory.number);
  };
  each_statement(block, [&](const Statement& statement) {
    if (const auto* read = std::get_if<Read>(&statement.action)) note(read->from);
    if (const auto* write = std::get_if<Write>(&statement.action)) note(write->to);
  });
  return found;
}

// A lane's own arrays do not last from one part to the next, and the loop may write to no others.
bool keeps_memory_apart(const Fission& parts, const std::vector<Local>& locals) {
  std::set<std::size_t> seen;
  bool holds = true;
  for (const Block* block : {&parts.before, &parts.loop.body, &parts.after}) {
    for (const std::size_t local : lane_locals_of(*block, locals))
      holds &= seen.insert(local).second;
  }
  each_statement(parts.loop.body, [&](const Statement& statement) {
    if (const auto* write = std::get_if<Write>(&statement.action))
      holds &= write->to.is_local && locals[write->to.number].per_lane;
  });
  return holds;
}

// Whether `go` follows from something that may differ between lanes.
bool may_diverge(const Graph& graph, const For& loop, const Nodes& nodes,
                 std::set<NodeId> varying) {
  varying.merge(defined_in(loop.body));
  for (std::size_t known = 0; known != varying.size();) {
    varying = made_from(graph, nodes, std::move(varying));
    known = varying.size();
    for (const Carry& carry : loop.carries) {
      if (varying.contains(carry.init) || varying.contains(carry.next)) varying.insert(carry.var);
    }
  }
  return varying.contains(loop.carries[0].var);
}

// Of the values that the loop takes from the lanes' earlier statements, those to be copied.
Nodes copied_values(const Graph& graph, const Nodes& roots, NodeId lane,
                    const std::set<NodeId>& of_lanes, const std::set<NodeId>& of_loop) {
  std::unordered_map<NodeId, int> costs{{lane, 0}};
  Nodes taken = roots;
  for (const NodeId id : reachable(graph, roots)) {
    const Op op = graph.op(id);
    const NodeSpan in = graph.operands(id);
    if (of_loop.contains(id)) taken.insert(taken.end(), in.begin(), in.end());
    const bool divides = op == Op::Row || op == Op::Col || op == Op::Rem || op == Op::Div;
    int cost = is_elementwise(op) && !divides ? operation_cost(op) : kMostRemadeCost + 1;
    for (const NodeId operand : in) cost += of_lanes.contains(operand) ? costs[operand] : 0;
    costs.try_emplace(id, std::min(cost, kMostRemadeCost + 1));
  }
  std::erase_if(taken, [&](NodeId id) {
    return of_loop.contains(id) || !of_lanes.contains(id) || costs[id] <= kMostRemadeCost;
  });
  std::ranges::sort(taken);
  taken.erase(std::unique(taken.begin(), taken.end()), taken.end());
  return taken;
}

std::optional<Fission> split_at(const Graph& graph, const For& lanes, Block::const_iterator place,
                                const std::vector<Local>& locals) {
  Fission parts{
      {lanes.body.begin(), place}, std::get<For>(place->action), {place + 1, lanes.body.end()}};
  const Block middle{*place};
  const Nodes roots = nodes_of(middle);
  const Nodes nodes = reachable(graph, roots);
  std::set<NodeId> earlier = defined_in(parts.before);
  const Nodes later = reachable(graph, nodes_of(parts.after));
  std::ranges::copy_if(later, std::back_inserter(parts.for_after),
                       [&](NodeId id) { return earlier.contains(id); });
  earlier.insert(lanes.step);
  if (!keeps_memory_apart(parts, locals) || !may_diverge(graph, parts.loop, nodes, earlier))
    return std::nullopt;

  // Every lane will be at a step of its own, but they must all have the same count for a loop.
  std::set<NodeId> apart = earlier;
  apart.insert(parts.loop.step);
  for (const Carry& carry : parts.loop.carries) apart.insert({carry.var, carry.result});
  apart = made_from(graph, later, made_from(graph, nodes, std::move(apart)));
  const auto counts_apart = [&](NodeId id) {
    return graph.op(id) == Op::Step && apart.contains(StepNode(graph, id).count());
  };
  if (std::ranges::any_of(nodes, counts_apart) || std::ranges::any_of(later, counts_apart))
    return std::nullopt;

  const std::set<NodeId> of_loop = made_from(graph, nodes, defined_in(middle));
  parts.for_loop =
      copied_values(graph, roots, lanes.step, made_from(graph, nodes, earlier), of_loop);
  for (const NodeId id : of_loop) parts.step_cost += operation_cost(graph.op(id));
  for (const Carry& carry : parts.loop.carries)
    parts.is_read_after.push_back(std::ranges::binary_search(later, carry.result));
  return parts;
}

}  // namespace

std::optional<Fission> find_fission(const Graph& graph, const For& lanes,
                                    const std::vector<Local>& locals) {
  for (auto place = lanes.body.begin(); place != lanes.body.end(); ++place) {
    const auto* loop = std::get_if<For>(&place->action);
    if (loop == nullptr || !loop->has_go || !is_endless(graph, loop->step)) continue;
    if (std::optional<Fission> parts = split_at(graph, lanes, place, locals)) return parts;
  }
  return std::nullopt;
}

}  // namespace catenc::codegen
