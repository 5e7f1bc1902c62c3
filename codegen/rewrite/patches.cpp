#include "codegen/rewrite/patches.h"

#include <algorithm>

#include "aasm/facts/facts.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "codegen/analysis/flat_views.h"
#include "codegen/analysis/loops.h"
#include "codegen/analysis/positions.h"
#include "codegen/rewrite/each_node.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Each slice's value passes through every select, so the code grows as the square of this.
constexpr std::size_t kMostSlices = 32;

// The indices along one axis outside which a condition is false: one, or a window of several.
struct Bound {
  NodeId axis;
  NodeId first;
  std::optional<NodeId> count;  // a u64

  auto operator<=>(const Bound&) const = default;
};
using Slice = std::vector<Bound>;

// Of `index == scalar`, where the index is an axis, or is flattened from one and shorter ones.
std::optional<Bound> bound_of_equal(Value index, Value scalar) {
  Graph& graph = *index.graph;
  if (index.op() == Op::Axis) return Bound{index.id, scalar.id};
  if (index.op() != Op::Join || !graph.axes(index.operand(1).id).empty()) return std::nullopt;
  return bound_of_equal(index.operand(0), apply(Op::Row, {max(scalar, 0), index.operand(1)}));
}

// Matches such an equation, and `u64(axis - first) < count` for a window that moves with a step.
std::optional<Bound> bound_of(Graph& graph, NodeId term) {
  const NodeSpan sides = graph.operands(term);
  for (std::size_t k = 0; k < 2 && graph.op(term) == Op::Eq; ++k) {
    if (graph.axes(sides[1 - k]).empty())
      return bound_of_equal({&graph, sides[k]}, {&graph, sides[1 - k]});
  }
  if (graph.op(term) != Op::Lt || graph.op(sides[0]) != Op::Cast ||
      graph.type(sides[0]) != DType::U64)
    return std::nullopt;
  const Value offset{&graph, graph.operand(sides[0], 0)};
  const bool is_window = offset.op() == Op::Sub && offset.operand(0).op() == Op::Axis &&
                         !graph.free(offset.operand(1).id).empty() &&
                         known_before_launch(offset.operand(1)) &&
                         known_before_launch({&graph, sides[1]}) &&
                         Facts(graph).of(sides[1]).high <= highest(DType::I64);
  if (!is_window) return std::nullopt;
  return Bound{offset.operand(0).id, offset.operand(1).id, sides[1]};
}

// The bounds among the terms of a conjunction.
Slice slice_of(Graph& graph, NodeId condition) {
  Slice slice;
  walk({&condition, 1}, [&](NodeId term, Worklist& next) {
    if (graph.op(term) == Op::And) return next.add(graph.operands(term));
    const std::optional<Bound> found = bound_of(graph, term);
    if (found && std::ranges::count(slice, found->axis, &Bound::axis) == 0) slice.push_back(*found);
  });
  std::ranges::sort(slice);
  return slice;
}

bool can_be_base(const Graph& graph, NodeId id) {
  const auto result = match<ResultNode>(graph, id);
  return graph.op(id) == Op::Carried || (result && graph.op(result->tuple()) == Op::Loop) ||
         graph.op(under_view(graph, id)) == Op::Scatter;
}

// The only tensor that a value equals outside some slices, and those slices.
struct Footprint {
  NodeId base;
  std::vector<Slice> slices;
};

std::optional<Footprint> footprint_of(Graph& graph, NodeId value) {
  Nodes bases;
  std::vector<Slice> slices;
  const auto is_slice = [&](NodeId condition) {
    const Slice slice = slice_of(graph, condition);
    if (slice.empty()) return false;
    if (slices.size() <= kMostSlices && std::ranges::find(slices, slice) == slices.end())
      slices.push_back(slice);
    return true;
  };
  walk({&value, 1}, [&](NodeId id, Worklist& next) {
    // A write of True has been folded to `condition | old`.
    for (std::size_t k = 0; k < 2 && graph.op(id) == Op::Or; ++k) {
      if (is_slice(graph.operand(id, k))) return next.add(graph.operand(id, 1 - k));
    }
    if (graph.op(id) != Op::Select) return bases.push_back(id);
    next.add(graph.operand(id, 2));
    if (!is_slice(graph.operand(id, 0))) next.add(graph.operand(id, 1));
  });
  if (bases.size() != 1 || !can_be_base(graph, bases[0]) ||
      graph.axes(bases[0]) != graph.axes(value) || slices.empty() || slices.size() > kMostSlices) {
    return std::nullopt;
  }
  return Footprint{bases[0], std::move(slices)};
}

// The index, kept within the axis. The front end has usually done that already.
Value within(Value index, Value axis) {
  const Value extent{axis.graph, AxisNode(axis).extent()};
  if (index.op() == Op::Step && StepNode(index).count() == extent.id) return index;
  return max(min(index, extent - 1), 0);
}

// Adds a write of the slice to the patch, and returns its select in the normal form.
Value add_write(Patch& patch, const Slice& slice, Value whole, Value otherwise) {
  Graph& graph = *whole.graph;
  std::vector<Binding> forth;
  std::vector<Binding> back;
  std::optional<Value> inside;
  for (const Bound& bound : slice) {
    const Value along{&graph, bound.axis};
    Value index = within({&graph, bound.first}, along);
    Value matches = along == index;
    if (bound.count) {
      const Value extent{&graph, AxisNode(along).extent()};
      const Value length = max(min(cast(Value{&graph, *bound.count}, DType::I64), extent), 0);
      const Value window = axis(AxisNode(along).position(), length);
      matches = (along >= index) & (along - index < length);
      back.push_back({window, within(along - index, window)});
      index = within(index + window, along);
    }
    forth.push_back({along, index});
    inside = inside ? *inside & matches : matches;
  }
  const Value value = at(whole, forth);
  Patch::Write& write = patch.writes.emplace_back(Patch::Write{{}, value.id});
  for (const auto [along, index] : forth) write.slice.push_back({along.id, index.id});
  return select(inside.value(), at(value, back), otherwise);
}

// The value itself, if it is no patch.
NodeId normalised(Graph& graph, NodeId value, Patch& patch) {
  const std::optional<Footprint> footprint = footprint_of(graph, value);
  if (!footprint) return value;
  patch.base = footprint->base;
  patch.traced = value;
  Value patched{&graph, patch.base};
  for (const Slice& slice : footprint->slices)
    patched = add_write(patch, slice, {&graph, value}, patched);
  return patched.id;
}

NodeId normalised(Graph& graph, NodeId value) {
  Patch unused{};
  return normalised(graph, value, unused);
}

// A scatter works on stored elements. If it starts from a patch, each slice becomes a scatter
// before it, so that all can be made in one place.
NodeId with_patch_scattered(Graph& graph, ScatterNode last) {
  const Value target{&graph, last.target_axis()};
  const Value tensor{&graph, under_view(graph, last.base())};
  const Nodes axes = graph.axes(tensor.id);
  Patch patch{};
  if (normalised(graph, tensor.id, patch); patch.writes.empty()) return last.id();
  if (flattened(tensor, axes, target).id != last.base()) return last.id();

  Value base = flattened({&graph, patch.base}, axes, target);
  for (const Patch::Write& write : patch.writes) {
    Values index = values(graph, axes);
    for (const auto [axis, place] : write.slice)
      index[static_cast<std::size_t>(std::ranges::find(axes, axis) - axes.begin())] = {&graph,
                                                                                       place};
    const Nodes part = write.within(graph, axes);
    Value count = like(target, 1);
    for (const Value extent : shape_of(graph, part)) count = count * extent;
    const Value source = axis(kSlicePosition, count);
    base = scatter(target, source, base,
                   flattened(ravel(graph, index, shape_of(graph, axes)), part, source),
                   flattened({&graph, write.value}, part, source), ScatterMode::Set);
  }
  return scatter(target, {&graph, last.source_axis()}, base, {&graph, last.index()},
                 {&graph, last.value()}, last.mode())
      .id;
}

}  // namespace

Program normalise_patches(const Program& program) {
  Graph& graph = *program.graph;
  const auto change = [&](NodeId id) {
    if (const auto loop = match<LoopNode>(graph, id);
        loop && graph.axes(loop->go().carried).empty()) {
      Nodes operands{loop->step()};
      for (const LoopCarry carry : loop->carries()) {
        operands.insert(operands.end(), {carry.carried, normalised(graph, carry.init),
                                         normalised(graph, carry.next)});
      }
      return graph.make(Op::Loop, DType::Bool, operands);
    }
    const auto write = match<ScatterNode>(graph, id);
    return write && lies_in_loop(graph, id) ? with_patch_scattered(graph, *write) : id;
  };
  return verified("finding patches", with_each_node(program, change));
}

Nodes Patch::Write::within(const Graph& graph, Nodes axes) const {
  for (const auto [axis, index] : slice) {
    const Nodes window = graph.axes(index);
    if (window.empty()) std::erase(axes, axis);
    if (!window.empty()) std::ranges::replace(axes, axis, window[0]);
  }
  return axes;
}

// A node is in the normal form if it is that of the tensor which its values are views of.
std::optional<Patch> as_patch(Graph& graph, NodeId id) {
  if (graph.op(id) != Op::Select || graph.op(graph.operand(id, 1)) != Op::At) return std::nullopt;
  NodeId whole = graph.operand(id, 1);
  while (const auto view = match<AtNode>(graph, whole)) whole = view->value();
  Patch patch{};
  return normalised(graph, whole, patch) == id ? std::optional(patch) : std::nullopt;
}

bool selects_slice(Graph& graph, NodeId id) {
  return graph.op(id) == Op::Select && !slice_of(graph, graph.operand(id, 0)).empty();
}

}  // namespace catenc::codegen
