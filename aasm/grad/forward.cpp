#include "aasm/grad/forward.h"

#include "aasm/graph/operator_reducer.h"
#include "aasm/graph/rewrite.h"

namespace catenc::aasm {
namespace {

Value applied(const Scale& scale, Value d) { return scaled(d, scale); }
Value applied(const Keep& keep, Value d) { return kept(d, keep); }
Value applied(const Gather& gather, Value d) { return at(d, gather.bindings); }
Value applied(const Recurrence& recurrence, Value d) { return recurred(d, recurrence); }

// The sum of (x - mean(x)) * d in one pass, which tiles and shards need. Within a chunk the state
// is the first x, and the sums of e = x - that, of d and of e * d. A finished one is the count, the
// mean, the sum of d and the result.
Reducer centred_products() {
  Reducer reducer{.name = "centred_products_f64", .state = std::vector(4, DType::F64)};
  reducer.start = [](const Values& first) {
    const Value zero = like(first[0], 0);
    return Values{first[0], zero, zero, zero};
  };
  reducer.step = [](const Values& state, const Values& in) {
    const Value e = in[0] - state[0];
    return Values{state[0], state[1] + e, state[2] + in[1], state[3] + e * in[1]};
  };
  reducer.merge = [](const Values& a, const Values& b) {
    return Values{a[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
  };
  reducer.finish = [](const Values& state, Value count) {
    const Value n = cast(count, DType::F64);
    const Value shift = state[1] / max(n, 1);
    return Values{n, state[0] + shift, state[2], state[3] - shift * state[2]};
  };
  reducer.combine = [](const Values& a, const Values& b) {
    const Value n = a[0] + b[0];
    const Value gap = (b[1] - a[1]) / n;
    return Values{n, a[1] + gap * b[0], a[2] + b[2],
                  a[3] + b[3] + gap * (a[0] * b[2] - b[0] * a[2])};
  };
  return reducer;
}

Value applied(const Total& total, Value d) {
  if (total.mean)
    return reduce(total.axis, {*total.factor, cast(d, DType::F64)}, centred_products(),
                  total.order)[3];
  if (total.factor && total.order == Order::Sequential) {
    const Reducer dot = dot_reducer(d.type(), d.type());
    return reduce(total.axis, {d, *total.factor}, dot, total.order)[0];
  }
  const Reducer sum = operator_reducer(Op::Add, d.type(), DType::F64);
  return reduce(total.axis, {total.factor ? d * *total.factor : d}, sum, total.order)[0];
}

Value applied(const Spread& spread, Value d) {
  return scatter(spread.target, spread.source, like(d, 0), spread.index, d, ScatterMode::Add);
}

class ForwardPass {
 public:
  ForwardPass(Graph& graph, NodeSpan variables, const Activity& activity)
      : graph_(graph), rebuilt_(graph), activity_(activity) {
    for (const NodeId& id : variables) directions_.push_back({id, activity.active({&id, 1})});
  }

  Nodes run(NodeSpan roots) {
    for (const NodeId id : reachable(graph_, roots)) visit(id);
    Nodes results = rebuilt_(roots);
    for (const Direction& direction : directions_)
      results.push_back(tangent(direction, rebuilt_(roots[0])).id);
    return results;
  }

 private:
  struct Direction {
    NodeId variable;
    NodeSet active;
    std::unordered_map<NodeId, Value> tangents;  // by rebuilt node
  };

  // A carried tangent, and the number of the carry that it belongs to.
  struct CarriedTangent {
    const Direction* direction;
    std::size_t number;
    Value carried;
  };

  void visit(NodeId id) {
    const auto loop = match<LoopNode>(graph_, id);
    const Value node = loop ? extended(*loop) : rebuilt_.rebuilt(id);
    rebuilt_.set(id, node.id);
    for (Direction& direction : directions_) {
      if (direction.active.contains(id)) direction.tangents[node.id] = derive(direction, id, node);
    }
  }

  [[nodiscard]] Value tangent(const Direction& direction, NodeId id) const {
    const auto found = direction.tangents.find(id);
    if (found != direction.tangents.end()) return found->second;
    return constant(graph_, derivative_type(graph_.type(id)), 0);
  }

  Value derive(const Direction& direction, NodeId id, Value node) {
    const DType type = derivative_type(node.type());
    if (id == direction.variable) return constant(graph_, type, 1);
    if (const auto own = match<CarriedNode>(graph_, id)) {
      std::vector<CarriedTangent>& added = added_[own->step()];
      const std::size_t number = activity_.loops().at(own->step()).carries().size() + added.size();
      const Values axes = values(graph_, CarriedNode(node).axes());
      added.push_back({&direction, own->number(),
                       carried({&graph_, rebuilt_(own->step())}, number, type, axes)});
      return added.back().carried;
    }
    if (const std::optional<LoopNode> loop = loop_of_result(graph_, id)) {
      const LoopCarry carry = loop->carries()[ResultNode(node).member()];
      const std::size_t number = CarriedNode(tangent(direction, rebuilt_(carry.carried))).number();
      return {&graph_, graph_.make(Op::Result, type, {ResultNode(node).tuple()}, number)};
    }
    // These are linear already. In their own form, the tangent of a write is written in place too.
    const auto writes = match<ScatterNode>(graph_, node.id);
    if (writes && (writes->mode() == ScatterMode::Set || writes->mode() == ScatterMode::Add)) {
      return scatter({&graph_, writes->target_axis()}, {&graph_, writes->source_axis()},
                     tangent(direction, writes->base()), {&graph_, writes->index()},
                     tangent(direction, writes->value()), writes->mode());
    }
    if (node.op() == Op::Select) {
      return select(node.operand(0), tangent(direction, node.operand(1).id),
                    tangent(direction, node.operand(2).id));
    }
    return cast(sum_of_terms(direction, node), type);
  }

  [[nodiscard]] Value sum_of_terms(const Direction& direction, Value node) const {
    std::optional<Value> sum;
    const Terms terms = terms_of(node).value();
    for (const Term& term : terms) {
      if (!direction.tangents.contains(term.operand)) continue;
      Value d = tangent(direction, term.operand);
      for (const LinearMap& map : term.maps)
        d = std::visit([&](const auto& own) { return applied(own, d); }, map);
      sum = sum ? *sum + cast(d, sum->type()) : d;
    }
    return sum.value();
  }

  Value extended(LoopNode loop) {
    const auto now = [&](NodeId id) { return Value{&graph_, rebuilt_(id)}; };
    std::vector<Carry> carries;
    for (const auto [own, init, next] : loop.carries())
      carries.push_back({now(own), now(init), now(next)});
    for (const auto& [direction, number, own] : added_[loop.step()]) {
      carries.push_back({own, tangent(*direction, carries[number].init.id),
                         tangent(*direction, carries[number].next.id)});
    }
    return {&graph_, ResultNode(close_loop(now(loop.step()), carries)[0]).tuple()};
  }

  Graph& graph_;
  Rewrite rebuilt_;
  const Activity& activity_;
  std::vector<Direction> directions_;
  std::unordered_map<NodeId, std::vector<CarriedTangent>> added_;  // by step
};

}  // namespace

Nodes differentiate_forward(Graph& graph, NodeSpan roots, NodeSpan variables,
                            const Activity& activity) {
  return ForwardPass(graph, variables, activity).run(roots);
}

}  // namespace catenc::aasm
