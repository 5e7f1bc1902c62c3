#include "aasm/grad/history.h"

#include "aasm/grad/axes.h"
#include "aasm/grad/checkpoints.h"

namespace catenc::aasm {
namespace {

// A loop that may end early, and has a constant count above this, is meant as a `while`.
constexpr std::int64_t kMostTapedSteps = 1 << 16;

Nodes nodes_in(const Graph& graph, LoopNode loop) {
  return reachable_while(graph, graph.operands(loop.id()),
                         [&](NodeId id) { return graph.varies_with(id, loop.step()); });
}

bool lies_in_inner_loop(const Graph& graph, NodeId id, NodeId step) {
  return std::ranges::any_of(graph.free(id), [&](NodeId other) {
    return graph.op(other) == Op::Step && graph.imm(other) > graph.imm(step);
  });
}

// The carried values, and what is cheaper to read than to compute from them again: a reduction, a
// loop, or one slice of a carried tensor.
Nodes worth_taping(const Graph& graph, LoopNode loop) {
  NodeSet stateful;
  Nodes found;
  for (const NodeId id : nodes_in(graph, loop)) {
    const auto own = match<CarriedNode>(graph, id);
    const bool is_carried = own && own->step() == loop.step();
    const auto is_stateful = [&](NodeId operand) { return stateful.contains(operand); };
    if (is_carried || std::ranges::any_of(graph.operands(id), is_stateful)) stateful.insert(id);

    const Nodes axes = graph.axes(id);
    const auto view = match<AtNode>(graph, id);
    const bool is_slice =
        view && is_stateful(view->value()) && axes.size() < graph.axes(view->value()).size();
    const bool is_result = graph.op(id) == Op::Result && is_stateful(id);
    const auto changes = [&](NodeId along) { return graph.varies_with(along, loop.step()); };
    const auto is_own = [&](NodeId along) { return contains(axes, along); };
    if ((is_carried || is_slice || is_result) && id != loop.go().carried &&
        !lies_in_inner_loop(graph, id, loop.step()) && std::ranges::none_of(axes, changes) &&
        std::ranges::all_of(graph.axes(loop.go().carried), is_own)) {
      found.push_back(id);
    }
  }
  return found;
}

// The floats that follow from draws alone, and that the rest of the body reads. To load one is
// several times as fast as to draw it again.
Nodes draws_in(const Graph& graph, LoopNode loop, const NodeSet& active) {
  NodeSet drawn;
  NodeSet others;  // those that are active, or read what the loop carries
  NodeSet found;
  for (const NodeId id : reachable(graph, graph.operands(loop.id()))) {
    const NodeSpan in = graph.operands(id);
    const auto reads = [&](const NodeSet& set) {
      return std::ranges::any_of(in, [&](NodeId operand) { return set.contains(operand); });
    };
    const auto own = match<CarriedNode>(graph, id);
    if (!active.contains(id) && !reads(others) && !(own && own->step() == loop.step())) {
      if (graph.op(id) == Op::Counter || graph.op(id) == Op::Seed || reads(drawn)) drawn.insert(id);
      continue;
    }
    if (!graph.varies_with(id, loop.step()) && !active.contains(id)) continue;
    others.insert(id);
    for (const NodeId operand : in) {
      if (drawn.contains(operand) && is_float(graph.type(operand)) &&
          graph.varies_with(operand, loop.step()) &&
          !lies_in_inner_loop(graph, operand, loop.step())) {
        found.insert(operand);
      }
    }
  }
  return {found.begin(), found.end()};
}

// Adds a tape for each of the values, and returns the carry of the first.
std::size_t add_tapes(OpenLoop& loop, const Values& taped, History& history) {
  Graph& graph = *loop.step.graph;
  std::size_t position = 0;
  for (const Value x : taped)
    position = std::max(position, position_before(graph, graph.axes(x.id)));
  const Value rows = axis(position, max(Value{&graph, StepNode(loop.step).count()}, 0));
  history.rows = rows;
  const std::size_t first = loop.carries.size();
  for (const Value x : taped) {
    Nodes axes = graph.axes(x.id);
    axes.push_back(rows.id);
    Carry& tape = loop.carries[loop.carry(like(x, 0), axes)];
    tape.next = select(rows == loop.step, x, tape.carried);
  }
  return first;
}

// A loop whose elements all take every step, and change only while their `go` holds. It stays in
// one kernel with its tapes, as the loop itself would not. `taped` is moved into it.
OpenLoop in_lockstep(const OpenLoop& loop, Values& taped) {
  Graph& graph = *loop.step.graph;
  OpenLoop copy(new_step({&graph, StepNode(loop.step).count()}));
  Rewrite inside(graph);
  inside.set(loop.step.id, copy.step.id);
  Values roots;
  for (const auto& [own, init, next] : loop.carries) {
    inside.set(own.id, copy.carries[copy.carry(init, graph.axes(own.id))].carried.id);
    roots.push_back(select(loop.carries[0].carried, next, own));
  }
  roots.insert(roots.end(), taped.begin(), taped.end());
  roots = moved_out_of(loop.step.id, roots, inside);
  for (std::size_t k = 0; k < loop.carries.size(); ++k) copy.carries[k + 1].next = roots[k];
  taped.assign(roots.begin() + std::ssize(loop.carries), roots.end());
  return copy;
}

NodeId with_history(Graph& graph, LoopNode loop, bool is_taped, const Nodes& draws,
                    History& history) {
  const Nodes go_axes = graph.axes(loop.go().carried);
  OpenLoop open({&graph, loop.step()});
  open.carries.clear();
  for (const auto [own, init, next] : loop.carries())
    open.carries.push_back({{&graph, own}, {&graph, init}, {&graph, next}});
  history.carries = open.carries.size();
  history.is_counted = is_counted(graph, loop);
  open.carries[open.carry(like(open.step, 0), go_axes)].next = open.step + 1;

  if (is_taped) {
    Nodes nodes = worth_taping(graph, loop);
    const std::size_t states = nodes.size();
    for (const NodeId draw : draws) {
      const auto is_alike = [&](NodeId id) { return graph.axes(id) == graph.axes(draw); };
      if (std::ranges::any_of(nodes, is_alike)) nodes.push_back(draw);
    }
    Values taped = values(graph, nodes);
    std::optional<OpenLoop> copy;
    if (!history.is_counted && !go_axes.empty()) copy = in_lockstep(open, taped);
    OpenLoop& taping = copy ? *copy : open;
    const std::size_t first = add_tapes(taping, taped, history);
    const Values last = taping.close();
    for (std::size_t k = 0; k < nodes.size(); ++k)
      (k < states ? history.tapes : history.draws).emplace_back(nodes[k], last[first + k]);
  }
  const Values last = open.close();
  history.taken = history.is_counted ? max(Value{&graph, loop.count()}, 0) : last[history.carries];
  return ResultNode(last[0]).tuple();
}

}  // namespace

bool has_tapes(const Graph& graph, NodeId step, const Activity& activity) {
  const LoopNode loop = activity.loops().at(step);
  const NodeId count = loop.count();
  const auto outer_has_tapes = [&](NodeId outer) { return has_tapes(graph, outer, activity); };
  if (!graph.known_before_launch(count) || !std::ranges::all_of(graph.free(count), outer_has_tapes))
    return false;
  // A size in the body needs a step that is known before launch, which a replay's is not.
  const auto is_axis = [&](NodeId id) { return graph.op(id) == Op::Axis; };
  if (is_counted(graph, loop) || std::ranges::any_of(nodes_in(graph, loop), is_axis)) return true;
  // Elements that stop on their own are independent only with tapes.
  return !graph.axes(loop.go().carried).empty() &&
         to_int(DType::I64, graph.constant_value(count).value_or(0)) <= kMostTapedSteps;
}

Recorded record_histories(Graph& graph, NodeSpan roots, const Activity& activity,
                          const NodeSet& active) {
  Recorded recorded;
  Rewrite rebuilt(graph);
  for (const NodeId id : reachable(graph, roots)) {
    NodeId node = rebuilt.rebuilt(id).id;
    if (const auto old = match<LoopNode>(graph, id); old && is_active(*old, active)) {
      const LoopNode loop(graph, node);
      node = with_history(graph, loop, has_tapes(graph, old->step(), activity),
                          rebuilt(draws_in(graph, *old, active)), recorded.histories[loop.step()]);
    }
    rebuilt.set(id, node);
  }
  recorded.roots = rebuilt(roots);
  return recorded;
}

Rewrite recall(LoopNode loop, const History& history, Value t, Value live, OpenLoop& backward) {
  Rewrite state(*t.graph);
  state.set(loop.step(), t.id);
  state.set(loop.go().carried, live.id);
  if (!history.rows) replay(loop, history.carries, history.taken, t, backward, state);
  for (const auto& [node, tape] : history.tapes)
    state.set(node, at(tape, {{{*history.rows, t}}}).id);

  // A loop that needs no tape of its state keeps to memory that does not grow with the steps.
  const Graph& graph = *t.graph;
  Nodes nexts;
  for (const Carry& carry : backward.carries) nexts.push_back(carry.next.id);
  const Nodes read =
      reachable_while(graph, nexts, [&](NodeId id) { return graph.varies_with(id, loop.step()); });
  for (const auto& [draw, tape] : history.draws) {
    const auto is_read_alike = [&, axes = graph.axes(draw)](const auto& other) {
      return std::ranges::binary_search(read, other.first) && graph.axes(other.first) == axes;
    };
    if (std::ranges::any_of(history.tapes, is_read_alike))
      state.set(draw, at(tape, {{{*history.rows, t}}}).id);
  }
  return state;
}

}  // namespace catenc::aasm
