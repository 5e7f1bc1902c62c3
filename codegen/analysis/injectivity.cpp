#include "codegen/analysis/injectivity.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {

using namespace aasm;

const ToldApart& Injectivity::of(NodeId index) {
  const auto is_new = [&](NodeId id) { return !known_.contains(id); };
  for (const NodeId id : reachable_while(*graph_, {&index, 1}, is_new)) known_[id] = derive(id);
  return known_.at(index);
}

ToldApart Injectivity::derive(NodeId id) const {
  const Graph& graph = *graph_;
  const Op op = graph.op(id);
  if (op == Op::Axis || op == Op::Step) return {{id}};
  const bool has_axes = !graph.axes(id).empty();
  const auto varies = [&](NodeId own) {
    return has_axes ? !graph.axes(own).empty() : !graph.free(own).empty();
  };
  const bool chooses = op == Op::Select || op == Op::Min || op == Op::Max;
  const bool is_linear =
      op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Shl || op == Op::Cast;

  ToldApart told{.is_exact = !(chooses && has_axes)};
  Nodes parts(graph.operands(id).begin() + static_cast<int>(op == Op::Select),
              graph.operands(id).end());
  if (const auto view = match<AtNode>(graph, id)) {
    const ToldApart& inner = known_.at(view->value());
    told.is_exact = inner.is_exact;
    parts.clear();
    for (const NodeId variable : inner.variables)
      parts.push_back(view->index_of(variable).value_or(variable));
  } else if (!chooses && op != Op::Join &&
             !(is_linear && std::ranges::count_if(parts, varies) == 1)) {
    return {};
  }
  for (const NodeId part : parts) {
    if (!varies(part)) continue;
    const ToldApart& own = known_.at(part);
    if (own.variables.empty()) return {};
    told.variables.insert(told.variables.end(), own.variables.begin(), own.variables.end());
    told.is_exact &= own.is_exact;
  }
  std::ranges::sort(told.variables);
  told.variables.erase(std::unique(told.variables.begin(), told.variables.end()),
                       told.variables.end());
  return told;
}

}  // namespace catenc::codegen
