#include "codegen/lower/naming.h"

#include <fmt/core.h>

#include <set>

namespace catenc::codegen {

using aasm::Op;

std::string name_kernel(const aasm::Graph& graph, const Kernel& kernel, const Blueprint& blueprint,
                        std::size_t number) {
  Nodes values;
  for (const Store& store : kernel.nest.stores) values.push_back(store.value);
  for (const Store& store : kernel.finish) values.push_back(store.value);
  std::set<Op> ops;
  for (const NodeId id : reachable(graph, values)) {
    ops.insert(graph.op(id));
  }
  // A cipher is ordinary arithmetic, so it is known only by its habits.
  const bool draws = ops.contains(Op::Counter) || ops.contains(Op::Seed);
  const char* kind = draws && !ops.contains(Op::Rotl) && ops.contains(Op::MulHi)
                         ? "PHILOX4X32_RANDOM"
                     : draws && ops.contains(Op::Xor) ? "THREEFRY2X32_RANDOM"
                     : ops.contains(Op::Sort)         ? "SORT"
                     : ops.contains(Op::Scatter)      ? "SCATTER"
                     : ops.contains(Op::Reduce)       ? "REDUCE"
                                                      : "ELEMENTWISE";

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
  return fmt::format("FUSED_{}_{:08x}", kind, (hash & 0xFFFF0000) + number);
}

}  // namespace catenc::codegen
