#include "codegen/rewrite/patches.h"

#include <algorithm>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Each slice's value passes through every select, so the code grows as the square of this.
constexpr std::size_t kMostSlices = 32;

using Slice = std::vector<AxisBinding>;

// The terms `axis == scalar` of a conjunction, which is false outside that slice.
Slice slice_of(const Graph& graph, NodeId condition) {
  Slice slice;
  walk({&condition, 1}, [&](NodeId term, Worklist& next) {
    if (graph.op(term) == Op::And) return next.add(graph.operands(term));
    if (graph.op(term) != Op::Eq) return;
    for (const std::size_t side : {0, 1}) {
      const AxisBinding found{graph.operand(term, side), graph.operand(term, 1 - side)};
      if (graph.op(found.axis) == Op::Axis && graph.axes(found.index).empty() &&
          std::ranges::count(slice, found.axis, &AxisBinding::axis) == 0) {
        slice.push_back(found);
      }
    }
  });
  std::ranges::sort(slice, {}, &AxisBinding::axis);
  return slice;
}

bool can_be_base(const Graph& graph, NodeId id) {
  const auto result = match<ResultNode>(graph, id);
  return graph.op(id) == Op::Carried || (result && graph.op(result->tuple()) == Op::Loop);
}

bool is_same_slice(const Slice& a, const Slice& b) {
  return std::ranges::equal(a, b, [](AxisBinding x, AxisBinding y) {
    return x.axis == y.axis && x.index == y.index;
  });
}

// The only tensor that a value equals outside some slices, and those slices.
struct Footprint {
  NodeId base;
  std::vector<Slice> slices;
};

std::optional<Footprint> footprint_of(const Graph& graph, NodeId value) {
  Nodes bases;
  std::vector<Slice> slices;
  walk({&value, 1}, [&](NodeId id, Worklist& next) {
    if (graph.op(id) != Op::Select) return bases.push_back(id);
    next.add(graph.operand(id, 2));
    const Slice slice = slice_of(graph, graph.operand(id, 0));
    if (slice.empty()) return next.add(graph.operand(id, 1));
    const auto is_known = [&](const Slice& other) { return is_same_slice(slice, other); };
    if (slices.size() <= kMostSlices && std::ranges::none_of(slices, is_known))
      slices.push_back(slice);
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

NodeId normalised(Graph& graph, NodeId value) {
  const std::optional<Footprint> footprint = footprint_of(graph, value);
  if (!footprint) return value;
  Value patched{&graph, footprint->base};
  for (const Slice& slice : footprint->slices) {
    std::vector<Binding> bindings;
    std::optional<Value> inside;
    for (const auto [axis, index] : slice) {
      const Value along{&graph, axis};
      bindings.push_back({along, within({&graph, index}, along)});
      const Value matches = along == bindings.back().index;
      inside = inside ? *inside & matches : matches;
    }
    patched = select(inside.value(), at({&graph, value}, bindings), patched);
  }
  return patched.id;
}

// Whether the value is a view of something at just this slice, as the normal form's are.
bool is_view_at(const Graph& graph, NodeId value, const Slice& slice) {
  const auto view = match<AtNode>(graph, value);
  return view && !slice.empty() && view->bindings().size() == slice.size() &&
         std::ranges::all_of(slice, [&](AxisBinding binding) {
           return view->index_of(binding.axis) == binding.index;
         });
}

}  // namespace

Program normalise_patches(const Program& program) {
  Graph& graph = *program.graph;
  const Nodes old_roots = roots(program);
  Rewrite rewrite(graph);
  for (const NodeId id : reachable(graph, old_roots)) {
    NodeId rebuilt = rewrite.rebuilt(id).id;
    if (const auto loop = match<LoopNode>(graph, rebuilt);
        loop && graph.axes(loop->go().carried).empty()) {
      Nodes operands{loop->step()};
      for (const LoopCarry carry : loop->carries()) {
        operands.insert(operands.end(), {carry.carried, normalised(graph, carry.init),
                                         normalised(graph, carry.next)});
      }
      rebuilt = graph.make(Op::Loop, DType::Bool, operands);
    }
    rewrite.set(id, rebuilt);
  }
  return verified("finding patches", with_roots(program, rewrite(old_roots)));
}

std::optional<Patch> as_patch(const Graph& graph, NodeId id) {
  Patch patch{id};
  std::optional<NodeId> whole;  // what all the values are views of
  for (; graph.op(patch.base) == Op::Select; patch.base = graph.operand(patch.base, 2)) {
    const NodeId value = graph.operand(patch.base, 1);
    Slice slice = slice_of(graph, graph.operand(patch.base, 0));
    if (!is_view_at(graph, value, slice)) return std::nullopt;
    if (whole.value_or(AtNode(graph, value).value()) != AtNode(graph, value).value())
      return std::nullopt;
    whole = AtNode(graph, value).value();
    patch.writes.push_back({std::move(slice), value});
  }
  // A program's own write can look like the normal form, but is then no view of a patch of its base.
  const std::optional<Footprint> own = whole ? footprint_of(graph, *whole) : std::nullopt;
  if (!own || own->base != patch.base || own->slices.size() != patch.writes.size())
    return std::nullopt;
  return patch;
}

bool selects_slice(const Graph& graph, NodeId id) {
  return graph.op(id) == Op::Select && !slice_of(graph, graph.operand(id, 0)).empty();
}

}  // namespace catenc::codegen
