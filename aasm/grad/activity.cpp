#include "aasm/grad/activity.h"

#include <array>
#include <cmath>
#include <stdexcept>

#include "aasm/grad/axes.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {
namespace {

// The maths functions that jump, whatever their slope is between the jumps.
bool is_sawtooth(const Graph& graph, NodeId id) {
  constexpr std::array<std::string_view, 4> kNames{"floor_divide", "remainder", "fmod", "stepwise"};
  const auto call = match<CallNode>(graph, id);
  return call && std::ranges::find(kNames, call->function().name) != kNames.end();
}

// What users call the operation at which a derivative ends.
std::string name_of_break(const Graph& graph, NodeId id) {
  const Op op = graph.op(id);
  if (op == Op::Call) return std::string(CallNode(graph, id).function().name);
  if (op == Op::Result) {
    const Reducer& reducer = ReduceNode(graph, ResultNode(graph, id).tuple()).reducer();
    return reducer.name.substr(0, reducer.name.find('_'));
  }
  if (op == Op::Cast && graph.type(id) != DType::Bool) return "a conversion to an integer";
  return op == Op::Cast || is_comparison(op) ? "a comparison" : std::string(name(op));
}

// As isnan and isfinite do, whose answers no small change of a number alters.
bool tests_for_no_number(const Graph& graph, NodeId id) {
  if (!is_comparison(graph.op(id))) return false;
  const auto is_infinite = [&](NodeId x) {
    return std::isinf(to_double(graph.type(x), graph.constant_value(x).value_or(0)));
  };
  return graph.operand(id, 0) == graph.operand(id, 1) ||
         std::ranges::any_of(graph.operands(id), is_infinite);
}

// A member of a reduction that does not follow from its floats at all, such as their count.
bool ignores_elements(const Graph& graph, NodeId id) {
  const auto result = match<ResultNode>(graph, id);
  return result && ReduceNode(graph, result->tuple()).reducer().kind != ReducerKind::Extreme;
}

}  // namespace

std::optional<LoopNode> loop_of_result(const Graph& graph, NodeId id) {
  const auto result = match<ResultNode>(graph, id);
  return result ? match<LoopNode>(graph, result->tuple()) : std::nullopt;
}

bool is_active(LoopNode loop, const NodeSet& active) {
  return std::ranges::any_of(loop.carries(),
                             [&](LoopCarry carry) { return active.contains(carry.carried); });
}

Activity::Activity(Value result) : graph_(result.graph) {
  walk({&result.id, 1}, [&](NodeId id, Worklist& next) {
    const Nodes inputs = analyse(id);
    for (const NodeId input : inputs) edges_[input].users.push_back(id);
    next.add(inputs);
  });
  walk({&result.id, 1}, [&](NodeId id, Worklist& next) {
    useful_.insert(id);
    next.add(edges_.at(id).sources);
  });
}

// Finds the node's sources, and returns all that its value depends on.
Nodes Activity::analyse(NodeId id) {
  const bool is_real = is_float(graph_->type(id));
  Nodes& sources = edges_[id].sources;
  if (const std::optional<LoopNode> loop = loop_of_result(*graph_, id)) {
    if (loops_.emplace(loop->step(), *loop).first->second.id() != loop->id())
      throw std::logic_error("two loops that are to be differentiated share a step");
    const NodeId own = loop->carries()[ResultNode(*graph_, id).member()].carried;
    if (is_real) sources = {own};
    return {own, loop->go().carried, loop->step()};
  }
  if (const auto carried = match<CarriedNode>(*graph_, id)) {
    const LoopCarry carry = loops_.at(carried->step()).carries()[carried->number()];
    if (is_real) sources = {carry.init, carry.next};
    return {carry.init, carry.next};
  }

  const auto result = match<ResultNode>(*graph_, id);
  const NodeSpan operands = graph_->operands(result ? result->tuple() : id);
  if (!is_real) return {operands.begin(), operands.end()};
  if (std::optional<Terms> terms = terms_of({graph_, id})) {
    for (const Term& term : *terms) sources.push_back(term.operand);
    terms_[id] = std::move(*terms);
  } else {
    unknown_.insert(id);
    std::ranges::copy_if(operands, std::back_inserter(sources),
                         [&](NodeId operand) { return is_float(graph_->type(operand)); });
  }
  // A function of floats that gives an argument no slope holds it constant.
  const bool holds = graph_->op(id) == Op::Call && is_float(graph_->type(operands[0])) &&
                     !is_sawtooth(*graph_, id);
  return holds ? sources : Nodes(operands.begin(), operands.end());
}

NodeSet Activity::varied(NodeSpan variables) const {
  NodeSet found;
  walk(variables, [&](NodeId id, Worklist& next) {
    if (!edges_.contains(id)) return;
    found.insert(id);
    for (const NodeId user : edges_.at(id).users) {
      if (contains(edges_.at(user).sources, id)) next.add(user);
    }
  });
  return found;
}

NodeSet Activity::active(NodeSpan variables) const {
  NodeSet found = varied(variables);
  std::erase_if(found, [&](NodeId id) { return !useful_.contains(id); });
  return found;
}

// Whether a float's bits become a useful float again, and not just a truth value or an order.
bool Activity::returns_as_float(NodeId bits) const {
  bool returns = false;
  walk({&bits, 1}, [&](NodeId id, Worklist& next) {
    const DType type = graph_->type(id);
    if (is_float(type)) returns |= useful_.contains(id) && graph_->op(id) != Op::At;
    if (is_integer(type) && graph_->op(id) != Op::Sort) next.add(edges_.at(id).users);
  });
  return returns;
}

std::vector<Break> Activity::breaks(NodeId variable, std::size_t number) const {
  std::vector<Break> found;
  const auto add = [&](Break::Kind kind, NodeId id) {
    found.push_back({kind, id, name_of_break(*graph_, id), number});
  };
  for (const NodeId id : varied({&variable, 1})) {
    if (unknown_.contains(id) && useful_.contains(id)) add(Break::Kind::Unknown, id);
    for (const NodeId user : edges_.at(id).users) {
      const bool passes = contains(edges_.at(user).sources, id) && !is_sawtooth(*graph_, user);
      if (passes || tests_for_no_number(*graph_, user) || ignores_elements(*graph_, user)) continue;
      const bool is_lost = graph_->op(user) == Op::Bitcast && returns_as_float(user);
      add(is_lost ? Break::Kind::Unknown : Break::Kind::Jump, user);
    }
  }
  return found;
}

}  // namespace catenc::aasm
