#include "codegen/lower/naming.h"
#include "aasm/graph/walk.h"
#include "aasm/random/streams.h"

#include <fmt/core.h>

#include <set>

namespace catenc::codegen {

namespace {

std::string kind_of(const Plan& plan, const Kernel& kernel) {
  using aasm::Op;
  const aasm::Graph& graph = *plan.program.graph;
  const auto operations = [&](const Nodes& roots) {
    std::set<Op> found;
    for (const NodeId id : reachable(graph, roots)) found.insert(graph.op(id));
    return found;
  };
  // A u64 scalar may be the counter itself, moved on for the next call or step.
  Nodes all;
  Nodes data;
  for (const Store& store : kernel.nest.stores) data.push_back(store.value);
  for (const Store& store : kernel.finish) {
    (graph.type(store.value) == DType::U64 ? all : data).push_back(store.value);
  }
  all.insert(all.end(), data.begin(), data.end());

  // Only draws read the seed, but it may have been compiled in.
  const std::set<Op> ops = operations(all);
  if (ops.contains(Op::Seed) || operations(data).contains(Op::Counter)) {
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
