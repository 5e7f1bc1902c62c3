#include "codegen/lower/naming.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "aasm/graph/walk.h"
#include "aasm/random/streams.h"

namespace catenc::codegen {

namespace {

// Only draws read the seed, but it may have been compiled in. A draw also cuts the counter into
// words for its cipher, whereas moving the counter on keeps it whole.
bool draws(const aasm::Graph& graph, const Nodes& nodes) {
  std::set<NodeId> from_counter;
  for (const NodeId id : nodes) {
    const bool follows = std::ranges::any_of(
        graph.operands(id), [&](NodeId operand) { return from_counter.contains(operand); });
    if (graph.op(id) == aasm::Op::Seed || (follows && graph.type(id) == DType::U32)) return true;
    if (follows || graph.op(id) == aasm::Op::Counter) from_counter.insert(id);
  }
  return false;
}

std::string kind_of(const Plan& plan, const Kernel& kernel) {
  using aasm::Op;
  const aasm::Graph& graph = *plan.program.graph;
  const Nodes stored = values_of(stores_of(kernel));
  const Nodes nodes = reachable(graph, stored);
  std::set<Op> ops;
  for (const NodeId id : nodes) ops.insert(graph.op(id));

  if (draws(graph, nodes)) {
    return fmt::format("{}_RANDOM", aasm::info(plan.program.cipher).kernel_tag);
  }
  if (ops.contains(Op::Sort)) return "SORT";
  if (ops.contains(Op::Scatter)) return "SCATTER";
  return ops.contains(Op::Reduce) ? "REDUCE" : "ELEMENTWISE";
}

}  // namespace

std::string name_kernel(const Plan& plan, std::size_t number, const Blueprint& blueprint) {
  const aasm::Graph& graph = *plan.program.graph;
  std::uint32_t hash = 2166136261;
  const auto mix = [&](const Statement& statement) {
    const auto* let = std::get_if<Let>(&statement.action);
    const auto word = let == nullptr ? 0
                                     : static_cast<std::uint32_t>(graph.op(let->node)) << 4 |
                                           static_cast<std::uint32_t>(graph.type(let->node));
    hash = (hash ^ word) * 16777619;
  };
  each_statement(blueprint.body, mix);
  each_statement(blueprint.finish, mix);
  return fmt::format("FUSED_{}_{:08x}", kind_of(plan, plan.kernels[number]),
                     (hash & 0xFFFF0000) + number);
}

}  // namespace catenc::codegen
