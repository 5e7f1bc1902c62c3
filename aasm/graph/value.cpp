#include "aasm/graph/value.h"

#include <array>
#include <stdexcept>

namespace catenc::aasm {

Nodes ids(const Values& values) {
  Nodes nodes;
  nodes.reserve(values.size());
  for (const Value value : values) nodes.push_back(value.id);
  return nodes;
}

Values values(Graph& graph, NodeSpan nodes) {
  Values found;
  found.reserve(nodes.size());
  for (const NodeId id : nodes) found.push_back({&graph, id});
  return found;
}

Value apply(Op op, std::initializer_list<Value> operands) {
  const Value last = *(operands.end() - 1);
  bool valid = accepts(op, last.type()) && std::ssize(operands) == info(op).arity;
  std::array<NodeId, 3> nodes{};
  std::size_t count = 0;
  for (const Value operand : operands) {
    valid &= operand.type() == (op == Op::Select && count == 0 ? DType::Bool : last.type());
    nodes.at(count++) = operand.id;
  }
  if (!valid) {
    std::string message = "wrong operands for " + std::string(name(op)) + ":";
    for (const Value operand : operands) message.append(" ").append(name(operand.type()));
    throw std::logic_error(message);
  }
  const DType type = is_comparison(op) ? DType::Bool : last.type();
  return {last.graph, last.graph->make(op, type, NodeSpan(nodes.data(), count))};
}

Value cast(Value x, DType type) {
  return x.type() == type ? x : Value{x.graph, x.graph->make(Op::Cast, type, {x.id})};
}

Value bitcast(Value x, DType type) {
  if (width(x.type()) != width(type)) throw std::logic_error("bitcast between unequal widths");
  if (!is_float(x.type()) && !is_float(type)) return cast(x, type);
  return x.type() == type ? x : Value{x.graph, x.graph->make(Op::Bitcast, type, {x.id})};
}

Value operator-(Value x) { return is_float(x.type()) ? apply(Op::Neg, {x}) : 0 - x; }

Value operator~(Value x) { return x ^ all_ones(x.type()); }

Value abs(Value x) {
  if (is_float(x.type())) return apply(Op::Abs, {x});
  return is_signed(x.type()) ? max(x, -x) : x;
}

}  // namespace catenc::aasm
