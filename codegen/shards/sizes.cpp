#include "codegen/shards/sizes.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"
#include "aasm/interpreter/interpreter.h"

namespace catenc::codegen {

using namespace aasm;

Sizes::Sizes(const Program& program, std::span<const Argument> arguments)
    : graph_(program.graph.get()) {
  // A program that has only the early checks, and returns the extents.
  Program survey{.graph = program.graph,
                 .inputs = program.inputs,
                 .counter = program.graph->make(Op::Counter, DType::U64, {})};
  std::ranges::copy_if(program.checks, std::back_inserter(survey.checks),
                       [&](const Check& check) { return is_early(program, check); });
  Nodes axes;
  for (const NodeId id : reachable(*graph_, roots(program))) {
    const auto axis = match<AxisNode>(*graph_, id);
    if (!axis || !graph_->free(axis->extent()).empty()) continue;
    axes.push_back(id);
    survey.outputs.push_back({"", axis->extent(), {}});
  }
  const auto allocate = [&](std::size_t output, std::span<const std::int64_t>) {
    return reinterpret_cast<std::byte*>(&lengths_[axes[output]]);
  };
  interpret(survey, {.arguments = arguments, .allocate = allocate});
}

std::int64_t Sizes::of(NodeId axis) const {
  const auto found = lengths_.find(axis);
  return found == lengths_.end() ? 1 : found->second;
}

bool Sizes::follows_data(NodeId axis) const {
  const Nodes nodes = reachable(*graph_, {&axis, 1});
  const auto has = [&](Op op) {
    return std::ranges::any_of(nodes, [&](NodeId id) { return graph_->op(id) == op; });
  };
  return has(Op::Extent) && !has(Op::Param);
}

}  // namespace catenc::codegen
