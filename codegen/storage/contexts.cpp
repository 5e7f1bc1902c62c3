#include "codegen/storage/contexts.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "codegen/storage/traversal.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// What one copy of a value costs, on a scale where storing it costs kStoreWeight. A copy under a
// view, as in a stencil, is dear: it recomputes elements that a load would find in the cache. A
// copy in another kernel is cheaper, since it spares a trip to memory. One under a scalar index
// computes only a slice.
constexpr int kViewWeight = 12;
constexpr int kKernelWeight = 4;
constexpr int kSliceWeight = 1;
constexpr int kStoreWeight = 32;

bool contains(NodeSpan nodes, NodeId id) { return std::ranges::find(nodes, id) != nodes.end(); }

// An index, and the bound axes that were cut from it.
struct FlatIndex {
  NodeId index;
  Nodes axes;
};

// Joins each Row with its Col, as long as there is such a pair.
std::vector<FlatIndex> rejoined(const Graph& graph, std::vector<FlatIndex> parts) {
  for (auto column = parts.begin(); column != parts.end();) {
    const auto row = std::ranges::find_if(parts, [&](const FlatIndex& other) {
      return graph.op(column->index) == Op::Col && graph.op(other.index) == Op::Row &&
             std::ranges::equal(graph.operands(other.index), graph.operands(column->index));
    });
    if (row == parts.end()) {
      ++column;
      continue;
    }
    row->index = graph.operand(row->index, 0);
    row->axes.insert(row->axes.end(), column->axes.begin(), column->axes.end());
    parts.erase(column);
    column = parts.begin();
  }
  return parts;
}

}  // namespace

// Loops past the last bit are left out of the count.
Contexts::LoopSet Contexts::Context::add_loop(NodeId variable, int depth) {
  if (depths.size() == std::numeric_limits<LoopSet>::digits) return 0;
  depths.push_back(depth);
  variables.push_back(variable);
  const LoopSet bit = LoopSet{1} << (depths.size() - 1);
  open |= bit;
  return bit;
}

Contexts::Reach Contexts::Context::reach(NodeId variable) const {
  const auto found = reaches.find(variable);
  return found == reaches.end() ? Reach{} : found->second;
}

ContextId Contexts::add(Context context) {
  all_.push_back(std::move(context));
  return static_cast<ContextId>(all_.size() - 1);
}

ContextId Contexts::kernel(const KernelLoops& loops) {
  if (const auto known = kernels_.find(loops); known != kernels_.end()) return known->second;
  const Traversal& traversal = loops.traversal;
  Context root{.kind = Kind::Kernel,
               .bound = loops.domain,
               .length = traversal.length,
               .is_flat = traversal.flattens,
               .admits_scans = loops.admits_scans,
               .scan_axis = loops.scan_axis,
               .generation = loops.generation,
               .weight = kKernelWeight};
  Nodes steps = loops.steps;
  std::ranges::sort(steps, {}, [&](NodeId step) { return StepNode(*graph_, step).identity(); });
  for (const NodeId step : steps) {
    const LoopSet around = root.open;
    root.reaches[step] = {0, root.add_loop(step, 0), around};
  }
  int depth = 1;
  Nodes nest = loops.domain;
  if (traversal.is_innermost) nest = with_fastest(nest, traversal.lanes.value());
  for (const NodeId axis : nest) {
    const LoopSet loop = root.add_loop(axis, depth);
    root.reaches[axis] = {depth, loop};
    root.own |= loop;
    if (axis == traversal.lanes) root.lanes = loop;
    if (!traversal.flattens) ++depth;
  }
  return kernels_[loops] = add(std::move(root));
}

ContextId Contexts::scalars(int generation) {
  if (const auto known = scalars_.find(generation); known != scalars_.end()) return known->second;
  return scalars_[generation] =
             add({.kind = Kind::Kernel, .is_exact = false, .generation = generation, .weight = 0});
}

Contexts::Reach Contexts::reach_of(const Context& around, NodeId index, bool& is_exact) {
  Reach found;
  for (const NodeId variable : graph_->free(index))
    found.depth = std::max(found.depth, around.reach(variable).depth);
  const ToldApart& told = injectivity_.of(index);
  for (const NodeId variable : told.variables) found.tells |= around.reach(variable).tells;
  is_exact &= told.is_exact;
  return found;
}

// A reshape cuts one loop's step into a row and a column, and only both together tell it. So they
// take its place, as two loops of its depth.
void Contexts::split_flat_loops(Context& view, const Context& around) {
  std::vector<FlatIndex> parts;
  for (std::size_t k = 0; k < view.bound.size(); ++k)
    parts.push_back({view.indices[k], {view.bound[k]}});
  for (const auto& [index, axes] : rejoined(*graph_, std::move(parts))) {
    if (axes.size() == 1) continue;
    const Reach whole = reach_of(around, index, view.is_exact);
    if (whole.tells == 0) continue;
    const bool is_own = (view.own & whole.tells) != 0;
    view.open &= ~whole.tells;
    for (const NodeId axis : axes) {
      const LoopSet part = view.add_loop(axis, whole.depth);
      view.reaches[axis] = {whole.depth, part};
      view.parts |= part;
      if (is_own) view.own |= part;
      if ((around.lanes & whole.tells) != 0) view.lanes = part;
      view.is_flat |= view.lanes == part;
    }
  }
}

// The key omits the value: views of different values at the same indices share what both need.
ContextId Contexts::enter(ContextId outer, AtNode view) {
  Key key{outer};
  for (const auto [axis, index] : view.bindings()) {
    key.bound.push_back(axis);
    key.detail.push_back(index);
  }
  if (const auto known = inner_.find(key); known != inner_.end()) return known->second;
  const Context& around = at(outer);
  Context inner = around;
  inner.kind = Kind::View;
  inner.outer = outer;
  inner.bound = key.bound;
  inner.indices = key.detail;
  bool is_slice = around.weight <= kSliceWeight;
  for (const auto [axis, index] : view.bindings()) {
    inner.reaches[axis] = reach_of(around, index, inner.is_exact);
    is_slice |= measures_->of(index).rank == 0;
  }
  split_flat_loops(inner, around);
  inner.weight = is_slice ? kSliceWeight : kViewWeight;
  return inner_[key] = add(std::move(inner));
}

ContextId Contexts::enter_loop(ContextId outer, Kind kind, NodeId variable, NodeId owner) {
  const Key key{outer, {variable}, {owner}};
  if (const auto known = inner_.find(key); known != inner_.end()) return known->second;
  Context inner = at(outer);
  inner.kind = kind;
  inner.outer = outer;
  inner.bound = {variable};
  inner.indices.clear();
  inner.admits_scans = true;
  inner.scan_axis.reset();
  inner.weight = std::max(inner.weight, kSliceWeight);
  // It stands where its own result does, and no deeper.
  int depth = 0;
  for (const NodeId other : graph_->free(owner)) depth = std::max(depth, inner.reach(other).depth);
  for (std::size_t k = 0; k < inner.depths.size(); ++k) {
    if (inner.depths[k] > depth) inner.open &= ~(LoopSet{1} << k);
  }
  const LoopSet loop = inner.add_loop(variable, depth + 1);
  LoopSet steps_around = 0;
  for (const NodeId other : kind == Kind::Loop ? graph_->free(owner) : NodeSpan()) {
    if (graph_->op(other) == Op::Step)
      steps_around |= inner.reach(other).tells | inner.reach(other).steps_around;
  }
  inner.reaches[variable] = {depth + 1, loop, steps_around};
  if (kind == Kind::Reduction) {
    ++inner.reduction_depth;
    if (inner.lanes == 0) inner.lanes = loop;
  }
  return inner_[key] = add(std::move(inner));
}

ContextId Contexts::enter(ContextId outer, ReduceNode reduction) {
  return enter_loop(outer, Kind::Reduction, reduction.axis(), reduction.id());
}

ContextId Contexts::enter(ContextId outer, LoopNode loop) {
  return enter_loop(outer, Kind::Loop, loop.step(), loop.id());
}

ContextId Contexts::hoist(ContextId context, NodeId operand) const {
  const auto needs = [&](NodeId variable) { return graph_->varies_with(operand, variable); };
  while (const std::optional<ContextId> outer = at(context).outer) {
    if (std::ranges::any_of(at(context).bound, needs)) break;
    context = *outer;
  }
  return context;
}

Evaluation Contexts::evaluate(ContextId context, NodeId id) const {
  const Context& here = at(context);
  Evaluation found;
  Reach all{.depth = 0};  // nothing leaves a host loop
  for (const NodeId variable : graph_->free(id)) {
    const Reach own = here.reach(variable);
    all = {std::max(all.depth, own.depth), all.tells | own.tells | own.steps_around};
    if (graph_->op(variable) != Op::Axis) continue;
    found.is_swept &= own.tells != 0 && own.depth > 0;
    if ((own.tells & here.lanes) != 0) found.lanes = variable;
  }
  const LoopSet untold = here.open & ~all.tells;
  for (LoopSet rest = untold; rest != 0; rest &= rest - 1) {
    const int depth = here.depths[static_cast<std::size_t>(std::countr_zero(rest))];
    if (depth > all.depth) continue;
    const bool is_part = (rest & -rest & here.parts) != 0;
    found.repetition = std::max(found.repetition, depth == 0 ? Repetition::ByHostLoop
                                                  : is_part  ? Repetition::AlongFlatRows
                                                             : Repetition::InKernel);
  }
  for (std::size_t k = 0; k < here.depths.size(); ++k) {
    if ((here.open >> k & 1) != 0 && here.depths[k] <= all.depth)
      found.loops.push_back(here.variables[k]);
  }
  found.is_exact = here.is_exact && (untold & here.own) == 0;
  if (!found.lanes) return found;
  found.length = here.length;
  found.is_flat = here.is_flat;
  for (const NodeId axis : graph_->axes(id))
    found.has_inner_axis |= here.reach(axis).depth > here.reach(*found.lanes).depth ||
                            (axis == here.scan_axis && axis != found.lanes);
  return found;
}

bool Contexts::can_fuse_scan(ContextId context, ReduceNode scan) const {
  const Context& here = at(context);
  const Evaluation evaluation = evaluate(context, scan.id());
  if (evaluation.repetition != Repetition::None || !evaluation.is_exact ||
      !contains(here.bound, scan.axis())) {
    return false;
  }
  if (here.kind == Kind::View)
    return here.reach(scan.axis()).depth < 0 && graph_->axes(scan.id()).size() > 1;
  return here.admits_scans && here.scan_axis.value_or(scan.axis()) == scan.axis();
}

void Contexts::fuse_scan(ContextId context, ReduceNode scan) {
  all_[static_cast<std::size_t>(context)].scan_axis = scan.axis();
}

std::optional<NodeId> Contexts::common_prefix(const Uses& uses, NodeId axis) const {
  std::optional<NodeId> prefix;
  for (const ContextId context : uses) {
    const Context& here = at(context);
    const auto k =
        static_cast<std::size_t>(std::ranges::find(here.bound, axis) - here.bound.begin());
    if (k >= here.indices.size()) return std::nullopt;
    const NodeId index = here.indices[k];
    if (graph_->op(index) != Op::Axis || prefix.value_or(index) != index) return std::nullopt;
    prefix = index;
  }
  // A length that changes from step to step of a loop is no bound.
  const bool is_bound = prefix && graph_->free(*prefix).size() == 1 &&
                        AxisNode(*graph_, *prefix).extent() != AxisNode(*graph_, axis).extent();
  return is_bound ? prefix : std::nullopt;
}

bool Contexts::is_body_of(ContextId context, NodeId step) const {
  return at(context).kind == Kind::Loop && contains(at(context).bound, step);
}

int Contexts::generation(const Uses& uses) const {
  int latest = 0;
  for (const ContextId context : uses) latest = std::max(latest, at(context).generation);
  return latest;
}

bool Contexts::is_cheaper_to_store(const Uses& uses) const {
  int weight = 0;
  for (const ContextId context : uses) weight += at(context).weight;
  return weight > kStoreWeight;
}

}  // namespace catenc::codegen
