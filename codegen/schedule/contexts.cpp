#include "codegen/schedule/contexts.h"

#include <algorithm>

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

}  // namespace

void Uses::add(const Uses& other) {
  for (const ContextId context : other.contexts) {
    if (std::ranges::find(contexts, context) == contexts.end()) contexts.push_back(context);
  }
  recomputation = std::max(recomputation, other.recomputation);
}

ContextId Contexts::intern(Context context, Nodes detail) {
  Key key{context.kind, context.outer, context.bound, std::move(detail)};
  const auto [entry, added] =
      known_.try_emplace(std::move(key), static_cast<ContextId>(all_.size()));
  if (added) all_.push_back(std::move(context));
  return entry->second;
}

ContextId Contexts::kernel(const Nodes& domain) {
  return intern({.kind = Kind::Kernel, .bound = domain, .weight = kKernelWeight});
}

ContextId Contexts::scanning_kernel(const Nodes& domain, NodeId axis) {
  return intern(
      {.kind = Kind::ScanningKernel, .bound = domain, .scan_axis = axis, .weight = kKernelWeight},
      {axis});
}

ContextId Contexts::kernel_without_scans(const Nodes& domain) {
  return intern({.kind = Kind::KernelWithoutScans, .bound = domain, .weight = kKernelWeight});
}

Contexts::Context Contexts::inside(ContextId outer, Kind kind) const {
  const Context& around = at(outer);
  return {.kind = kind,
          .outer = outer,
          .is_outermost = around.is_outermost && kind == Kind::View,
          .reduction_depth = around.reduction_depth + static_cast<int>(kind == Kind::Reduction),
          .weight = around.weight};
}

ContextId Contexts::enter(ContextId outer, AtNode view) {
  Context inner = inside(outer, Kind::View);
  for (const auto [axis, index] : view.bindings()) {
    inner.bound.push_back(axis);
    inner.indices.push_back(index);
    if (graph_->axes(index).empty()) inner.fixed.push_back(axis);
  }
  const bool is_slice = !inner.fixed.empty() || inner.weight == kSliceWeight;
  inner.weight = is_slice ? kSliceWeight : kViewWeight;
  // The key omits the value: views of different values at the same indices share what both need.
  return intern(inner, inner.indices);
}

ContextId Contexts::enter(ContextId outer, ReduceNode reduction) {
  Context inner = inside(outer, Kind::Reduction);
  inner.bound = {reduction.axis()};
  return intern(std::move(inner), {reduction.id()});
}

ContextId Contexts::enter(ContextId outer, LoopNode loop) {
  Context inner = inside(outer, Kind::Loop);
  inner.bound = {loop.step()};
  return intern(std::move(inner), {loop.id()});
}

Contexts::Hoisted Contexts::hoist(ContextId context, Nodes axes, NodeId operand) const {
  const auto needs = [&](NodeId variable) { return graph_->varies_with(operand, variable); };
  while (at(context).outer && std::ranges::none_of(at(context).bound, needs)) {
    std::erase_if(axes, [&](NodeId axis) { return contains(at(context).bound, axis); });
    context = *at(context).outer;
  }
  const Nodes own = graph_->axes(operand);
  if (own.empty()) return {context, false};
  // Loops nest in the order of their axes, so the operand leaves those after its own last axis. A
  // reduction's loop is innermost whatever its axis, so from there the operand can leave none.
  const auto surrounds = [&](NodeId axis) {
    return at(context).kind == Kind::Reduction ||
           AxisNode(*graph_, axis).position() > AxisNode(*graph_, own.back()).position();
  };
  const bool is_repeated = std::ranges::any_of(axes, [&](NodeId axis) {
    return !needs(axis) && !contains(at(context).fixed, axis) && surrounds(axis);
  });
  return {context, is_repeated};
}

bool Contexts::try_fuse_scan(ContextId context, ReduceNode scan) {
  Context& here = all_[static_cast<std::size_t>(context)];
  if (here.kind == Kind::View) {
    return contains(here.fixed, scan.axis()) && graph_->axes(scan.id()).size() > 1;
  }
  if (here.kind == Kind::KernelWithoutScans || !contains(here.bound, scan.axis())) return false;
  if (!here.scan_axis) here.scan_axis = scan.axis();
  return here.scan_axis == scan.axis();
}

std::optional<NodeId> Contexts::common_prefix(const std::vector<ContextId>& contexts,
                                              NodeId axis) const {
  std::optional<NodeId> prefix;
  for (const ContextId context : contexts) {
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

bool Contexts::is_cheaper_to_store(const std::vector<ContextId>& contexts) const {
  int weight = 0;
  for (const ContextId context : contexts) weight += at(context).weight;
  return weight > kStoreWeight;
}

}  // namespace catenc::codegen
