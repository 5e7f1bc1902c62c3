#include "codegen/schedule/contexts.h"

#include <algorithm>

namespace catenc::codegen {
namespace {

using namespace aasm;

// What a copy of a value costs. A second view in one kernel, as in a stencil, redoes every element
// for want of a load from the cache; another pass saves a whole array; a fixed index redoes little.
constexpr int kViewWeight = 12;
constexpr int kPassWeight = 4;
constexpr int kSliceWeight = 1;
constexpr int kMostWeight = 32;

bool contains(NodeSpan nodes, NodeId id) { return std::ranges::find(nodes, id) != nodes.end(); }

}  // namespace

void Uses::add(const Uses& other) {
  for (const ContextId context : other.contexts) {
    if (std::ranges::find(contexts, context) == contexts.end()) contexts.push_back(context);
  }
  reuse = std::max(reuse, other.reuse);
}

ContextId Contexts::intern(Key key, Context context) {
  const auto [entry, added] =
      known_.try_emplace(std::move(key), static_cast<ContextId>(all_.size()));
  if (added) all_.push_back(std::move(context));
  return entry->second;
}

ContextId Contexts::root(const Nodes& domain) {
  return intern({{}, 0, domain}, {.bound = domain, .weight = kPassWeight});
}

ContextId Contexts::walking_root(const Nodes& domain, NodeId axis) {
  Nodes key = domain;
  key.push_back(axis);
  return intern({{}, 1, key}, {.bound = domain, .scan_axis = axis, .weight = kPassWeight});
}

ContextId Contexts::closed_root(const Nodes& domain) {
  return intern({{}, 2, domain}, {.bound = domain, .closed = true, .weight = kPassWeight});
}

ContextId Contexts::enter(ContextId outer, NodeId binder) {
  const NodeSpan in = graph_->operands(binder);
  const Context& around = at(outer);
  Context inner{.outer = outer,
                .binder = graph_->op(binder),
                .in_loop = around.in_loop,
                .nesting = around.nesting,
                .weight = around.weight};
  if (inner.binder != Op::At) {
    inner.bound = {in[0]};
    inner.in_loop = true;
    inner.nesting += static_cast<int>(inner.binder == Op::Reduce);
    return intern({outer, 0, {binder}}, inner);
  }
  for (std::size_t k = 1; k < in.size(); k += 2) {
    inner.bound.push_back(in[k]);
    inner.indices.push_back(in[k + 1]);
    if (graph_->axes(in[k + 1]).empty()) inner.fixed.push_back(in[k]);
  }
  inner.weight = inner.fixed.empty() && around.weight != kSliceWeight ? kViewWeight : kSliceWeight;
  // Views of different values at the same indices share whatever lies beneath both.
  return intern({outer, 1, Nodes(in.begin() + 1, in.end())}, inner);
}

Contexts::Hoisted Contexts::hoist(ContextId context, Nodes axes, NodeId operand) const {
  const auto needs = [&](NodeId variable) { return graph_->varies_with(operand, variable); };
  while (at(context).outer && std::ranges::none_of(at(context).bound, needs)) {
    std::erase_if(axes, [&](NodeId axis) { return contains(at(context).bound, axis); });
    context = *at(context).outer;
  }
  const Nodes own = graph_->axes(operand);
  if (own.empty()) return {context, false};
  // Later axes are inner loops, which the operand is hoisted out of, but a reduction's is
  // innermost.
  const bool innermost = at(context).binder == Op::Reduce;
  const bool repeats = std::ranges::any_of(axes, [&](NodeId axis) {
    return !needs(axis) && !contains(at(context).fixed, axis) &&
           (innermost || graph_->imm(axis) > graph_->imm(own.back()));
  });
  return {context, repeats};
}

bool Contexts::admit_scan(ContextId context, NodeId scan) {
  Context& here = all_[static_cast<std::size_t>(context)];
  const NodeId axis = graph_->operand(scan, 0);
  if (here.binder == Op::At) return contains(here.fixed, axis) && graph_->axes(scan).size() > 1;
  if (here.closed || !contains(here.bound, axis)) return false;
  if (!here.scan_axis) here.scan_axis = axis;
  return here.scan_axis == axis;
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
                        graph_->operand(*prefix, 0) != graph_->operand(axis, 0);
  return is_bound ? prefix : std::nullopt;
}

bool Contexts::binds_step(ContextId context, NodeId step) const {
  return at(context).binder == Op::Loop && at(context).bound[0] == step;
}

bool Contexts::too_many(const std::vector<ContextId>& contexts) const {
  int weight = 0;
  for (const ContextId context : contexts) weight += at(context).weight;
  return weight > kMostWeight;
}

}  // namespace catenc::codegen
