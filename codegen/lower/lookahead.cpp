#include "codegen/lower/lookahead.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

constexpr std::int64_t kStepsAhead = 256;
constexpr std::int64_t kLanesAhead = 64;  // the serial part takes longer, so more would not pay
constexpr Bits kFewSteps = 16;
// The operations that a value must take to be worth a store and a load. A cipher has more.
constexpr int kWorthAhead = 48;
constexpr std::size_t kMostAhead = 64;

std::set<NodeId> variables_of(const For& loop) {
  std::set<NodeId> variables;
  for (const Carry& carry : loop.carries) variables.insert(carry.var);
  each_statement(loop.body, [&](const Statement& statement) {
    if (const auto* read = std::get_if<Read>(&statement.action)) variables.insert(read->var);
    if (const auto* inner = std::get_if<For>(&statement.action)) {
      variables.insert(inner->step);
      for (const Carry& carry : inner->carries) variables.insert({carry.var, carry.result});
    }
  });
  return variables;
}

// The costly values that follow from the step, and that the rest of the body uses.
Nodes values_ahead(const Graph& graph, const For& loop) {
  Nodes used = nodes_of(loop.body);
  for (const Carry& carry : loop.carries) used.push_back(carry.next);
  std::set<NodeId> stateful = variables_of(loop);
  std::unordered_map<NodeId, int> costs;  // of those that vary with the step and nothing else
  for (const NodeId id : reachable(graph, used)) {
    const NodeSpan in = graph.operands(id);
    if (!graph.varies_with(id, loop.step) && !stateful.contains(id) &&
        std::ranges::none_of(in, [&](NodeId operand) { return stateful.contains(operand); })) {
      continue;
    }
    int cost = operation_cost(graph.op(id));
    for (const NodeId operand : in) cost += costs.contains(operand) ? costs[operand] : 0;
    if (stateful.contains(id) ||
        std::ranges::any_of(in, [&](NodeId operand) { return stateful.contains(operand); })) {
      stateful.insert(id);
      used.insert(used.end(), in.begin(), in.end());
    } else {
      costs[id] = std::min(cost, kWorthAhead);
    }
  }
  std::erase_if(used, [&](NodeId id) { return !costs.contains(id) || costs[id] < kWorthAhead; });
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  return used;
}

For split_loop(Graph& graph, For loop, const Nodes& ahead, std::vector<Local>& locals) {
  const auto new_var = [&](NodeId model) {
    return graph.make(Op::Var, graph.type(model), {}, graph.new_identity());
  };
  const Value count{&graph, StepNode(graph, loop.step).count()};
  const Value run = new_step((max(count, 0) - 1) / kStepsAhead + 1);
  const Value length = min(count - run * kStepsAhead, kStepsAhead);
  const auto stepping_by = [&](Value step) {
    Rewrite rewrite(graph);
    rewrite.set(loop.step, apply(Op::Join, {run, like(run, kStepsAhead), step}).id);
    return rewrite;
  };
  const Value lane = new_step(length);
  const Value step = new_step(length);
  const Nodes computed = replaced(graph, ahead, stepping_by(lane));
  Rewrite in_body = stepping_by(step);
  For vectors{.step = lane.id, .lanes = true, .most_lanes = kLanesAhead};
  Block reads;
  for (std::size_t k = 0; k < ahead.size(); ++k) {
    locals.push_back({graph.type(ahead[k]), kStepsAhead, false});
    const Memory memory{true, locals.size() - 1};
    vectors.body.push_back({Write{memory, lane.id, computed[k]}});
    in_body.set(ahead[k], new_var(ahead[k]));
    reads.push_back({Read{in_body(ahead[k]), memory, step.id}});
  }

  For runs{.step = run.id};
  for (Carry& carry : loop.carries) {
    runs.carries.push_back({new_var(carry.var), carry.init, new_var(carry.var), carry.result});
    carry.init = runs.carries.back().var;
    carry.result = runs.carries.back().next;
  }
  loop.step = step.id;
  Block steps;
  steps.push_back({std::move(loop)});
  transform(steps, [&](const Nodes& roots) { return replaced(graph, roots, in_body); });
  Block& body = std::get<For>(steps[0].action).body;
  body.insert(body.begin(), reads.begin(), reads.end());
  runs.body.push_back({std::move(vectors)});
  runs.body.push_back(std::move(steps[0]));
  return runs;
}

}  // namespace

void compute_ahead(Graph& graph, Block& block, std::vector<Local>& locals) {
  for (Statement& statement : block) {
    auto* loop = std::get_if<For>(&statement.action);
    if (loop == nullptr || loop->lanes) continue;
    compute_ahead(graph, loop->body, locals);
    const std::optional<Bits> count = graph.constant_value(StepNode(graph, loop->step).count());
    if (loop->has_go || loop->shared || (count && *count < kFewSteps)) continue;
    const Nodes ahead = values_ahead(graph, *loop);
    if (!ahead.empty() && ahead.size() <= kMostAhead)
      statement = {split_loop(graph, std::move(*loop), ahead, locals)};
  }
}

}  // namespace catenc::codegen
