#include "codegen/schedule/flattened.h"

#include "codegen/schedule/split.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

// The other factor of a size. The folder writes a product by a power of two as a shift.
std::optional<Value> width_of(Value size, NodeId paths) {
  if (size.op() != Op::Mul && size.op() != Op::Shl) return std::nullopt;
  const Value first = size.operand(0);
  const Value second = size.operand(1);
  if (size.op() == Op::Mul && (first.id == paths || second.id == paths))
    return first.id == paths ? second : first;
  const Bits shift = second.constant_value().value_or(64);
  if (size.op() != Op::Shl || first.id != paths || shift >= 62) return std::nullopt;
  return like(size, Bits{1} << shift);
}

}  // namespace

std::optional<Flattened> as_flattened(const Jobs& jobs, const Job& job, NodeId paths) {
  const Graph& graph = jobs.graph;
  const NodeId flat = gathered_axis(graph, job);
  const std::optional<Value> width = width_of(jobs.extent(flat), paths);
  if (!width) return std::nullopt;
  Flattened found{width->id};
  for (const NodeId element : gathered_elements(graph, job)) {
    if (element == flat) continue;
    const auto view = match<AtNode>(graph, element);
    auto& [tensor, path] = found.tensors.emplace_back(view ? view->value() : element, std::nullopt);
    if (!view && graph.varies_with(element, flat)) return std::nullopt;
    if (!view) continue;
    for (const auto [axis, index] : view->bindings()) {
      if (!graph.varies_with(index, flat)) continue;
      const Op op = graph.op(index);
      if ((op != Op::Row && op != Op::Col) || graph.operand(index, 0) != flat ||
          graph.operand(index, 1) != found.width ||
          (op == Op::Row && (path || jobs.extent(axis).id != paths))) {
        return std::nullopt;
      }
      if (op == Op::Row) path = axis;
    }
    if (graph.varies_with(tensor, flat)) return std::nullopt;
  }
  return found;
}

void narrow_flattened(Jobs& jobs, Job& job, Value width, Value number, Value span, Value length) {
  const NodeId flat = gathered_axis(jobs.graph, job);
  const Value within = axis(AxisNode(jobs.graph, flat).position(), length * width);
  const Value row = apply(Op::Join, {number, span, apply(Op::Row, {within, width})});
  replace_elements(jobs, job, within, [&](Value element) {
    if (element.id == flat) return apply(Op::Join, {number, span * width, within});
    const auto view = match<AtNode>(jobs.graph, element.id);
    if (!view) return element;
    std::vector<Binding> bindings;
    for (const auto [axis, index] : view->bindings()) {
      Value place = jobs.value(index);
      if (jobs.graph.varies_with(index, flat))
        place = place.op() == Op::Row ? row : apply(Op::Col, {within, width});
      bindings.push_back({jobs.value(axis), place});
    }
    return at(jobs.value(view->value()), bindings);
  });
}

}  // namespace catenc::codegen
