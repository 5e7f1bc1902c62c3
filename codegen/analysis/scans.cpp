#include "codegen/analysis/scans.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"

namespace catenc::codegen {

using namespace aasm;

Nodes scans_along(const Graph& graph, NodeId axis, NodeSpan values) {
  Nodes scans;
  walk(values, [&](NodeId id, Worklist& next) {
    if (!graph.varies_with(id, axis)) return;
    const auto result = match<ResultNode>(graph, id);
    if (result && graph.op(result->tuple()) == Op::Loop)
      return next.add(sources_of(graph, *result));
    if (const auto view = match<AtNode>(graph, id); view && view->index_of(axis)) {
      // In the view's value, the axis stands for another index.
      for (const AxisBinding binding : view->bindings()) next.add(binding.index);
      return;
    }
    if (graph.op(id) == Op::Scan && ReduceNode(graph, id).axis() == axis) scans.push_back(id);
    next.add(graph.operands(id));
  });
  std::ranges::sort(scans);
  return scans;
}

}  // namespace catenc::codegen
