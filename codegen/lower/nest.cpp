#include "codegen/lower/nest.h"

#include <algorithm>
#include <bit>

#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/scans.h"
#include "codegen/analysis/shared_blocks.h"
#include "codegen/lower/bins.h"
#include "codegen/lower/domain.h"
#include "codegen/lower/product.h"
#include "codegen/lower/scan_loop.h"
#include "codegen/lower/scatter.h"
#include "codegen/lower/sort.h"
#include "codegen/lower/stacks.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

constexpr std::int64_t kPeriodicRun = 512;

struct LoopOrder {
  Nodes outer;                       // serial loops, outermost first, which threads share
  Nodes lanes;                       // one loop. If empty, the body has lanes loops of its own
  Nodes inner;                       // serial loops inside the lanes
  std::optional<NodeId> sequential;  // innermost: the axis of the nest's scans, sort or bins
  std::optional<NodeId> jammed;      // after the outer loops: see Traversal::jammed
};

LoopOrder order_of(const Graph& graph, const Nest& nest) {
  const Nodes values = values_of(nest.stores);
  LoopOrder order{.outer = nest.domain};
  for (const NodeId axis : nest.domain) {
    if (!scans_along(graph, axis, values).empty()) order.sequential = axis;
  }
  if (const auto sort = match<SortNode>(graph, values[0])) order.sequential = sort->axis();
  if (const auto bin = binned_axis(graph, nest)) order.sequential = bin;
  if (order.sequential) std::erase(order.outer, *order.sequential);
  const auto lanes = std::ranges::find(order.outer, nest.traversal.lanes);
  if (lanes == order.outer.end()) return order;
  order.lanes = {*lanes};
  const auto inner_end = nest.traversal.is_innermost ? lanes + 1 : order.outer.end();
  order.inner.assign(lanes + 1, inner_end);
  order.outer.erase(lanes, inner_end);
  const NodeId last = nest.domain.back();
  const bool is_whole = !nest.window || nest.window->axis != last;
  if (nest.traversal.jammed > 1 && is_whole && std::erase(order.outer, last) > 0)
    order.jammed = last;
  return order;
}

Nodes bound_variables(const Bindings& bindings) {
  Nodes variables;
  for (const VariableBinding& binding : bindings) variables.push_back(binding.variable);
  return variables;
}

class NestWriter {
 public:
  NestWriter(Inliner& inliner, const Nest& nest, LoopOrder order, Sharing sharing)
      : inliner_(inliner),
        out_(inliner.builder()),
        nest_(nest),
        order_(std::move(order)),
        loops_(inliner, nest, sharing) {}

  std::vector<ParallelLoop> write(const Bindings& bindings) {
    loops_.over(order_.outer, bindings, [&](const Bindings& outer) {
      if (order_.lanes.empty()) return innermost(outer);
      if (order_.jammed) return jammed_loop(*order_.jammed, outer);
      const Nodes periodic = periodic_values();
      periodic.empty() ? lanes_loop(outer) : periodic_loop(periodic, outer);
    });
    return loops_.parallel();
  }

  // Whether the block divides the index of the collapsed loop, to get back one of its axes.
  [[nodiscard]] bool divides(const Block& block) const {
    const Graph& graph = out_.graph();
    return std::ranges::any_of(reachable(graph, nodes_of(block)), [&](NodeId id) {
      return (graph.op(id) == Op::Row || graph.op(id) == Op::Col) &&
             graph.operand(id, 0) == lanes_step_;
    });
  }

 private:
  [[nodiscard]] Value lanes_count() const {
    Value count = loops_.length(order_.lanes[0]);
    for (const NodeId axis : std::span(order_.lanes).subspan(1))
      count = count * loops_.length(axis);
    return count;
  }

  [[nodiscard]] Bindings at_lane(Value flat, Bindings bindings) const {
    const Nodes& axes = order_.lanes;
    Values shape;
    for (const NodeId axis : axes) shape.push_back(loops_.length(axis, bindings));
    const Values index = axes.size() == 1 ? Values{flat} : unravel(flat, shape);
    for (std::size_t j = 0; j < axes.size(); ++j) bindings = loops_.at(axes[j], index[j], bindings);
    return bindings;
  }

  void lanes_loop(const Bindings& bindings) {
    std::int64_t most = kGrain;
    if (order_.lanes.size() == 1) {
      const std::int64_t steps = inliner_.most(inliner_.extent(order_.lanes[0], bindings));
      const auto filled = static_cast<Bits>(std::clamp(steps, kLongestShort, kGrain));
      most = std::min(loops_.most_lanes(), static_cast<std::int64_t>(std::bit_ceil(filled)));
    }
    loops_.lanes(lanes_count(), bindings, most, [&](Value step) {
      lanes_step_ = step.id;
      inner_loops(order_.inner, at_lane(step, bindings));
    });
  }

  // Unroll and jam. Each block's number is written so that its steps have the same node for it,
  // which holds because the axis's extent is a multiple of their number.
  void jammed_loop(NodeId axis, const Bindings& bindings) {
    Graph& graph = out_.graph();
    const std::int64_t together = nest_.traversal.jammed;
    const SharedBlocks shared = find_shared_blocks(graph, values_of(nest_.stores), axis);
    const auto take_step = [&](Value group, std::int64_t k, const Bindings& in_lane) {
      const Bindings here = bind(in_lane, axis, join(group, out_.index(together), out_.index(k)));
      for (const NodeId id : shared.sharing == together ? shared.nodes : Nodes()) {
        if (!std::ranges::includes(bound_variables(here), graph.free(id))) continue;
        const Value node{&graph, id};
        const auto number = static_cast<std::int64_t>(node.operand(1).constant_value().value());
        const Value row = inliner_.value(node.operand(0).operand(0).id, here);
        const Value column = join(group, out_.index(together >> number), out_.index(k >> number));
        inliner_.define(
            id, here,
            {node.op() == Op::And ? out_.index(k & number)
                                  : join(row, loops_.length(axis, here) >> number, column)});
      }
      innermost(here);
    };
    loops_.serial(loops_.length(axis) / together, bindings, [&](Value group) {
      loops_.lanes(lanes_count(), bindings, loops_.most_lanes(), [&](Value step) {
        for (std::int64_t k = 0; k < together; ++k) take_step(group, k, at_lane(step, bindings));
      });
    });
  }

  // The vectors that the stores broadcast along the last axis of a flat loop.
  [[nodiscard]] Nodes periodic_values() const {
    const Graph& graph = out_.graph();
    const Nodes last{order_.lanes.back()};
    if (!nest_.traversal.is_periodic || order_.lanes.size() == 1 ||
        (nest_.window && nest_.window->axis == last[0]))
      return {};
    Nodes found;
    walk(values_of(nest_.stores), [&](NodeId id, Worklist& next) {
      if (graph.axes(id) != last && is_elementwise(graph.op(id))) next.add(graph.operands(id));
      if (graph.axes(id) == last && id != last[0]) found.push_back(id);
    });
    return found;
  }

  // Each of those is first repeated in a table, so that a run of lanes loads it and does not
  // gather.
  void periodic_loop(const Nodes& periodic, const Bindings& bindings) {
    const NodeId last = order_.lanes.back();
    const Value period = loops_.length(last, bindings);
    const Value total = inliner_.value(lanes_count().id, bindings);
    const auto column = [&](Value flat) { return apply(Op::Col, {flat, period}); };
    std::vector<DType> types;
    for (const NodeId id : periodic) types.push_back(out_.graph().type(id));
    const TupleArray tables(out_, types, kPeriodicRun + kLongestMedium);
    out_.lanes(min(total, kPeriodicRun + min(period, kLongestMedium)), [&](Value k) {
      tables.write(k, inliner_.values(periodic, bind(bindings, last, column(k))));
    });
    loops_.serial((lanes_count() + (kPeriodicRun - 1)) / kPeriodicRun, bindings, [&](Value run) {
      out_.lanes(min(total - run * kPeriodicRun, kPeriodicRun), [&](Value k) {
        const Bindings inner = at_lane(join(run, out_.index(kPeriodicRun), k), bindings);
        const Values found = tables.read(column(run * kPeriodicRun) + k);
        for (std::size_t j = 0; j < found.size(); ++j)
          inliner_.define(periodic[j], inner, {found[j]});
        innermost(inner);
      });
    });
  }

  void inner_loops(NodeSpan axes, const Bindings& bindings) {
    if (axes.empty()) return innermost(bindings);
    const bool is_tiled = nest_.window && nest_.window->axis == axes[0];
    out_.serial(
        is_tiled ? loops_.length(axes[0], bindings) : inliner_.extent(axes[0], bindings),
        [&](Value step) { inner_loops(axes.subspan(1), loops_.at(axes[0], step, bindings)); });
  }

  void innermost(const Bindings& bindings) {
    const Op op = out_.graph().op(nest_.stores[0].value);
    if (op == Op::Sort) return lower_sort(inliner_, nest_, bindings);
    if (op == Op::Scatter) return lower_scatter(inliner_, nest_.stores[0], bindings);
    if (binned_axis(out_.graph(), nest_)) return lower_bins(inliner_, nest_, bindings);
    const std::vector<Store> stores = lower_stacks(inliner_, nest_, bindings);
    Nodes nodes;
    for (const Store& store : stores) nodes.insert(nodes.end(), {store.offset, store.value});
    const auto store_all = [&](Value, const Values& built) {
      for (std::size_t k = 0; k < stores.size(); ++k) {
        out_.write({false, stores[k].buffer}, built[2 * k], built[2 * k + 1]);
      }
    };
    if (!order_.sequential) return store_all({}, inliner_.values(nodes, bindings));
    const ScanLoop loop(inliner_, *order_.sequential, inliner_.extent(*order_.sequential, bindings),
                        nodes, bindings);
    loop.each_chunk([&](const ScanLoop::Chunk& chunk) { loop.in_any_order(chunk, store_all); });
  }

  Inliner& inliner_;
  Builder& out_;
  const Nest& nest_;
  LoopOrder order_;
  DomainLoops loops_;
  NodeId lanes_step_{};
};

// The order with so many more axes in its lanes loop.
LoopOrder collapsed(LoopOrder order, std::size_t more) {
  const auto first = order.outer.end() - static_cast<std::ptrdiff_t>(more);
  order.lanes.insert(order.lanes.begin(), first, order.outer.end());
  order.outer.erase(first, order.outer.end());
  return order;
}

}  // namespace

std::vector<ParallelLoop> write_nest(Inliner& inliner, const Nest& nest, const Bindings& bindings,
                                     Sharing sharing) {
  if (nest.traversal.blocked) return lower_product(inliner, nest, bindings, sharing);
  const LoopOrder order = order_of(inliner.graph(), nest);
  const bool may_collapse =
      !order.lanes.empty() && order.inner.empty() && !order.sequential && !order.jammed;
  std::size_t more = may_collapse ? order.outer.size() : 0;
  // The rows of a tile do not follow one another, unless it is cut from the first axis.
  const bool flattens =
      nest.traversal.flattens && (!nest.window || nest.window->axis == nest.domain[0]);
  for (; more > 0 && !flattens; --more) {
    std::vector<Local> locals;
    Builder out(inliner.graph(), locals);
    Inliner trial = inliner.trial(out);
    NestWriter writer(trial, nest, collapsed(order, more), sharing);
    writer.write(bindings);
    if (!writer.divides(out.take())) break;
  }
  return NestWriter(inliner, nest, collapsed(order, more), sharing).write(bindings);
}

}  // namespace catenc::codegen
