#include "codegen/analysis/flat_views.h"

#include "aasm/graph/nodes.h"
#include "aasm/graph/structure.h"

namespace catenc::codegen {

using namespace aasm;

Values shape_of(Graph& graph, const Nodes& axes) {
  Values shape;
  for (const NodeId axis : axes) shape.push_back({&graph, AxisNode(graph, axis).extent()});
  return shape;
}

NodeId under_view(const Graph& graph, NodeId id) {
  const auto view = match<AtNode>(graph, id);
  return view ? view->value() : id;
}

Value flattened(Value tensor, const Nodes& axes, Value flat) {
  const Values index = unravel(flat, shape_of(*flat.graph, axes));
  std::vector<Binding> bindings;
  for (std::size_t k = 0; k < axes.size(); ++k)
    bindings.push_back({{flat.graph, axes[k]}, index[k]});
  return at(tensor, bindings);
}

Value unflattened(Value row, Value flat, const Nodes& axes) {
  Graph& graph = *flat.graph;
  return at(row, {{{flat, ravel(graph, values(graph, axes), shape_of(graph, axes))}}});
}

}  // namespace catenc::codegen
