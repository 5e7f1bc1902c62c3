#include "codegen/schedule/path_reads.h"

#include <algorithm>

#include "codegen/analysis/loops.h"

namespace catenc::codegen {

using namespace aasm;

std::optional<NodeId> axis_with(const Graph& graph, const Nodes& axes, NodeId extent) {
  const auto has_it = [&](NodeId axis) { return AxisNode(graph, axis).extent() == extent; };
  if (std::ranges::count_if(axes, has_it) != 1) return std::nullopt;
  return *std::ranges::find_if(axes, has_it);
}

std::optional<NodeId> array_axis_with(const Jobs& jobs, BufferId buffer, NodeId extent) {
  const auto array = jobs.arrays.find(buffer);
  if (array == jobs.arrays.end()) return std::nullopt;
  return axis_with(jobs.graph, array->second.axes, extent);
}

// Whether it lies in a loop of one step at most, as a slow path does.
static bool is_rare(const Graph& graph, NodeId id) {
  return std::ranges::any_of(graph.free(id), [&](NodeId variable) {
    const auto step = match<StepNode>(graph, variable);
    return step && graph.constant_value(step->count()) == Bits{1};
  });
}

// This is no walk of the graph, since a node may be reached with different axes for the path.
PathReads find_path_reads(const Jobs& jobs, NodeSpan values, std::optional<NodeId> axis,
                          NodeId paths) {
  using Visit = std::pair<NodeId, std::optional<NodeId>>;
  const Graph& graph = jobs.graph;
  std::set<Visit> seen;
  std::vector<Visit> pending;
  const auto add = [&](NodeId id, std::optional<NodeId> path) {
    if (path && !graph.varies_with(id, *path)) path.reset();
    if (!jobs.plan.step_cells.contains(id) && seen.emplace(id, path).second)
      pending.emplace_back(id, path);
  };
  for (const NodeId value : values) add(value, axis);

  PathReads reads;
  while (!pending.empty()) {
    const auto [id, path] = pending.back();
    pending.pop_back();
    if (const auto array =
            graph.op(id) == Op::Load ? jobs.arrays.find(graph.imm(id)) : jobs.arrays.end();
        array != jobs.arrays.end()) {
      const bool is_own = path && id == jobs.load(array->first).id &&
                          axis_with(graph, array->second.axes, paths) == path;
      if (!is_own) reads.across.insert(array->first);
    }
    if (const auto view = match<AtNode>(graph, id)) {
      std::optional<NodeId> inner = path && view->index_of(*path) ? std::nullopt : path;
      for (const AxisBinding binding : view->bindings()) {
        add(binding.index, path);
        if (binding.index == path) inner = binding.axis;
      }
      add(view->value(), inner);
    } else if (const auto result = match<ResultNode>(graph, id)) {
      const auto loop = match<LoopNode>(graph, result->tuple());
      const auto reduction = match<ReduceNode>(graph, result->tuple());
      reads.scans_paths |= reduction && reduction->axis() == path;
      reads.has_inner_loop |= path && !is_rare(graph, loop ? loop->step() : id);
      reads.has_long_loop |= path && !(loop && graph.constant_value(loop->go().init) != Bits{1} &&
                                       graph.constant_value(loop->count()));
      add(loop ? loop->count() : reduction.value().axis(), std::nullopt);
      for (const NodeId source : sources_of(graph, *result)) add(source, path);
    } else {
      reads.scans_paths |= graph.op(id) == Op::Sort && SortNode(graph, id).axis() == path;
      for (const NodeId operand : graph.operands(id)) add(operand, path);
    }
  }
  return reads;
}

}  // namespace catenc::codegen
