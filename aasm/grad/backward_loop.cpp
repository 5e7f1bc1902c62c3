// Runs a loop backwards. The new loop carries the adjoints of the old one's carried values. It also
// collects the shares of what the body reads from outside: in a running total, or, where the
// element changes from step to step, in a *stack* with a row for each step.
//
//   for t in range(n):                 for t in reversed(range(n)):
//     x = x * v[t // 4] + c              dc += dx
//                                        stack[t] = dx * tape[t]
//                                        dx = dx * v[t // 4]
//
// Here x has an axis of paths, and so do dc and the stack. They are summed after the loop, so each
// path's steps stay independent of the other paths', and tiles and shards divide them as before.
#include "aasm/grad/axes.h"
#include "aasm/grad/sweep.h"
#include "aasm/graph/operator_reducer.h"

namespace catenc::aasm {
namespace {

// A sum along a constant extent of up to this is not worth leaving for later.
constexpr Bits kMostSummedAtOnce = 64;

// The extents of the axes along which the loop's elements are independent, such as the paths.
NodeSet independent_extents(const Reversal& reversal, LoopNode loop) {
  const Graph& graph = reversal.graph;
  const auto extent = [&](NodeId along) { return AxisNode(graph, along).extent(); };
  NodeSet extents;
  for (const LoopCarry carry : loop.carries()) {
    if (!reversal.active.contains(carry.carried)) continue;
    for (const NodeId along : graph.axes(carry.carried)) {
      if (graph.constant_value(extent(along)).value_or(~Bits{0}) > kMostSummedAtOnce)
        extents.insert(extent(along));
    }
  }
  const auto is_inside = [&](NodeId id) { return graph.varies_with(id, loop.step()); };
  for (const NodeId id : reachable_while(graph, graph.operands(loop.id()), is_inside)) {
    if (!reversal.active.contains(id)) continue;
    const auto result = match<ResultNode>(graph, id);
    if (const auto reduction = result ? match<ReduceNode>(graph, result->tuple()) : std::nullopt)
      extents.erase(extent(reduction->axis()));
    if (const auto writes = match<ScatterNode>(graph, id))
      extents.erase(extent(writes->target_axis()));
    const auto view = match<AtNode>(graph, id);
    if (!view || !is_inside(view->value())) continue;
    for (const auto [along, index] : view->bindings()) {
      if (graph.op(index) != Op::Axis || extent(index) != extent(along))
        extents.erase(extent(along));
    }
  }
  for (const NodeId along : graph.axes(loop.go().carried)) extents.insert(extent(along));
  return extents;
}

Value greatest(Value x) {
  for (const Value along : values(*x.graph, x.graph->axes(x.id)))
    x = reduce(along, {x}, operator_reducer(Op::Max, x.type(), x.type()), Order::Strided)[0];
  return x;
}

class BackwardLoop {
 public:
  BackwardLoop(Reversal& reversal, LoopNode loop, NodeSet lanes)
      : reversal_(reversal),
        graph_(reversal.graph),
        loop_(loop),
        history_(reversal.histories.at(loop.step())),
        lanes_(std::move(lanes)),
        count_(history_.rows ? extent_of(*history_.rows) : max(greatest(history_.taken), 0)),
        backward_(new_step(count_)),
        t_(max(count_ - 1 - backward_.step, 0)) {
    lanes_.merge(independent_extents(reversal, loop));
    const bool all_take_all =
        history_.is_counted || (!history_.rows && graph_.axes(history_.taken.id).empty());
    if (!all_take_all) live_ = t_ < history_.taken;
  }

  std::vector<std::pair<NodeId, Share>> run(const std::map<std::size_t, Shares>& results) {
    for (const auto& [member, shares] : results) {
      for (const Share& share : shares) adjoints_[{member, share.domain}].init = share.value;
    }
    for (std::size_t k = 0; k < history_.carries; ++k) expect_adjoint(k);
    SharesByNode outside;
    while (!sweep_body(outside)) continue;
    for (const auto& [node, shares] : outside) collect(node, shares);

    // So far the body is in terms of the forward loop's step and state.
    const std::size_t own = backward_.carries.size();
    const Value live = live_.value_or(constant(graph_, DType::Bool, true));
    const Rewrite state = recall(loop_, history_, t_, live, backward_);
    Values nexts;
    for (std::size_t k = 0; k < own; ++k) nexts.push_back(backward_.carries[k].next);
    nexts = moved_out_of(loop_.step(), nexts, state);
    for (std::size_t k = 0; k < own; ++k) backward_.carries[k].next = nexts[k];

    const Values last = backward_.close();
    if (!lies_in_loop(graph_, loop_.id()))
      reversal_.outermost_loops.push_back({loop_.id(), ResultNode(last[0]).tuple(), lanes_});
    std::vector<std::pair<NodeId, Share>> shares;
    for (const auto& [key, adjoint] : adjoints_) {
      shares.emplace_back(loop_.carries()[key.first].init,
                          dense_share(key.second, last[adjoint.number]));
    }
    const auto at_end = [&](Value x) {
      const auto carried = match<CarriedNode>(graph_, x.id);
      return carried && carried->step() == backward_.step.id ? last[carried->number()] : x;
    };
    for (auto& [node, collected] : collected_) {
      auto& [share, factor] = collected;
      share.value = cast(at_end(share.value), derivative_type(graph_.type(node)));
      if (factor) share.value = scaled(share.value, {*factor});
      for (Binding& binding : share.index) binding.index = cast(at_end(binding.index), DType::I64);
      shares.emplace_back(node, share);
    }
    return shares;
  }

 private:
  // A carried value has an adjoint for each domain that its shares have: its own axes, and perhaps
  // pending ones, as when a discount factor that all the paths share is carried beside them.
  using AdjointKey = std::pair<std::size_t, Nodes>;
  struct Adjoint {
    std::optional<Value> init;
    std::size_t number = 0;  // among the backward loop's carries
  };

  // A share in which a Carried node of the backward loop stands for its last value.
  struct Collected {
    Share share;
    std::optional<Value> factor;  // of its value
  };

  // Saves a sweep, where a carry is all but certain to have an adjoint over its own axes.
  void expect_adjoint(std::size_t member) {
    const NodeId carried = loop_.carries()[member].carried;
    Nodes axes = graph_.axes(carried);
    const auto is_lane = [&](NodeId id) { return lanes_.contains(AxisNode(graph_, id).extent()); };
    std::ranges::sort(axes);
    if (reversal_.active.contains(carried) &&
        (lanes_.empty() || std::ranges::any_of(axes, is_lane)))
      adjoints_[{member, axes}];
  }

  // Carries the adjoints through one step. It fails if it has found that another is needed.
  bool sweep_body(SharesByNode& outside) {
    backward_ = OpenLoop(backward_.step);
    Sweep sweep(reversal_, loop_.step(), lanes_);
    for (auto& [key, adjoint] : adjoints_) {
      const LoopCarry carry = loop_.carries()[key.first];
      const Value zero = constant(graph_, derivative_type(graph_.type(carry.carried)), 0);
      adjoint.number = backward_.carry(adjoint.init.value_or(zero), key.second);
      const Value own = backward_.carries[adjoint.number].carried;
      sweep.add(carry.next, dense_share(key.second, live_ ? select(*live_, own, 0) : own));
    }
    outside = sweep.run();

    const std::size_t known = adjoints_.size();
    std::map<AdjointKey, Value> nexts;
    for (std::size_t k = 0; k < history_.carries; ++k) {
      const auto found = outside.extract(loop_.carries()[k].carried);
      if (!found) continue;
      Shares merged;
      for (const Share& share : found.mapped()) add_share(merged, sweep.settle(share, found.key()));
      for (const Share& share : merged) {
        nexts.emplace(AdjointKey{k, share.domain}, share.value);
        adjoints_[{k, share.domain}];
      }
    }
    if (adjoints_.size() != known) return false;
    for (const auto& [key, adjoint] : adjoints_) {
      Carry& carry = backward_.carries[adjoint.number];
      const Value next = nexts.contains(key) ? nexts.at(key) : like(carry.carried, 0);
      carry.next = live_ ? select(*live_, next, carry.carried) : next;
    }
    return true;
  }

  [[nodiscard]] bool changes(NodeId id) const {
    return graph_.varies_with(id, loop_.step()) || graph_.varies_with(id, backward_.step.id);
  }

  [[nodiscard]] bool moves(const Share& share) const {
    return std::ranges::any_of(share.index, [&](const Binding& b) { return changes(b.index.id); });
  }

  void collect(NodeId node, const Shares& shares) {
    const Sweep scope(reversal_, loop_.step(), lanes_);
    Shares merged;
    for (Share share : shares) {
      share = contracted(share, node, scope.pending(share, node), reversal_.nesting);
      const bool is_ragged =
          std::ranges::any_of(share.domain, [&](NodeId id) { return changes(id); });
      const bool must_settle = is_ragged || (moves(share) && !history_.rows);
      add_share(merged, must_settle ? scope.settle(share, node) : share);
    }
    for (const Share& share : merged)
      collected_.emplace_back(node, moves(share) ? stacked(share) : totalled(share));
  }

  Collected totalled(Share share) {
    const Nodes axes = graph_.axes(share.value.id);
    Carry& total = backward_.carries[backward_.carry(constant(graph_, DType::F64, 0), axes)];
    total.next = accumulated(total.carried, share.value);
    share.value = total.carried;
    return {share};
  }

  Collected stacked(Share share) {
    const std::size_t position =
        std::max(AxisNode(*history_.rows).position(), position_before(graph_, share.domain));
    const Value rows = axis(position, count_);
    for (auto& [along, index] : share.index) {
      if (!changes(index.id)) continue;
      if (is_formula_of_step(index)) {
        index = at_each_step(index, rows);
      } else if (const Value extent = extent_of(along); graph_.free(extent.id).empty()) {
        reversal_.narrow_extents.insert(extent.id);
        index = stack(cast(index, DType::U32), rows);
      } else {
        index = stack(index, rows);
      }
    }
    // Shares that differ only by a factor for each step, as in an interpolation, have one stack.
    Factored value = factored(
        share.value, [&](Value x) { return graph_.axes(x.id).empty() && is_formula_of_step(x); });
    if (value.factor) value.factor = at_each_step(*value.factor, rows);
    share.value = stack(value.rest, rows);
    share.domain.push_back(rows.id);
    std::ranges::sort(share.domain);
    return {share, value.factor};
  }

  [[nodiscard]] Value at_each_step(Value formula, Value rows) const {
    Rewrite each(graph_);
    each.set(loop_.step(), rows.id);
    return moved_out_of(loop_.step(), {formula}, each)[0];
  }

  Value stack(Value x, Value rows) {
    const auto [known, is_new] = stacks_.try_emplace({x.id, rows.id});
    if (is_new) {
      Nodes axes = graph_.axes(x.id);
      axes.push_back(rows.id);
      Carry& carry = backward_.carries[backward_.carry(like(x, 0), axes)];
      carry.next = select(rows == t_, x, carry.carried);
      known->second = carry.carried;
    }
    return known->second;
  }

  // Whether a value can be computed for all the steps at once, and so needs no stack.
  [[nodiscard]] bool is_formula_of_step(Value x) const {
    const Nodes parts = reachable_while(graph_, {&x.id, 1}, [&](NodeId id) { return changes(id); });
    return std::ranges::all_of(parts, [&](NodeId id) {
      const auto view = match<AtNode>(graph_, id);
      return id == loop_.step() || info(graph_.op(id)).group != Group::Structure ||
             (view && !changes(view->value()));
    });
  }

  Reversal& reversal_;
  Graph& graph_;
  LoopNode loop_;
  const History& history_;
  NodeSet lanes_;
  Value count_;
  OpenLoop backward_;
  Value t_;                    // the forward loop's step
  std::optional<Value> live_;  // which elements took that step, unless all did
  std::map<AdjointKey, Adjoint> adjoints_;
  std::map<std::pair<NodeId, NodeId>, Value> stacks_;  // by value and axis
  std::vector<std::pair<NodeId, Collected>> collected_;
};

}  // namespace

std::vector<std::pair<NodeId, Share>> reverse_loop(Reversal& reversal, LoopNode loop,
                                                   const std::map<std::size_t, Shares>& results,
                                                   NodeSet outer_lanes) {
  return BackwardLoop(reversal, loop, std::move(outer_lanes)).run(results);
}

}  // namespace catenc::aasm
