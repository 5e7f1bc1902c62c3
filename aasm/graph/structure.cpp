#include "aasm/graph/structure.h"

#include <algorithm>

namespace catenc::aasm {
namespace {

bool is_unit(Value extent) { return extent.constant_value() == Bits{1}; }

Value make(Op op, DType type, const Values& operands, std::uint64_t imm = 0) {
  Graph* graph = operands[0].graph;
  return {graph, graph->make(op, type, ids(operands), imm)};
}

Values fold_along(Op op, Value axis, const Values& elements, const Reducer& reducer, Order order) {
  Values operands{axis};
  operands.insert(operands.end(), elements.begin(), elements.end());
  const Value tuple = make(op, DType::Bool, operands,
                           ReduceNode::immediate(axis.graph->add_reducer(reducer), order));
  Values state;
  for (const DType type : reducer.state)
    state.push_back(make(Op::Result, type, {tuple}, state.size()));
  return state;
}

// Adds the axes of `values` to `axes`, and says whether any was new.
bool gather_axes(const Values& values, Values& axes) {
  const std::size_t before = axes.size();
  for (const Value value : values) {
    for (const NodeId id : value.graph->axes(value.id)) {
      if (std::ranges::find(axes, id, &Value::id) == axes.end()) axes.push_back({value.graph, id});
    }
  }
  return axes.size() != before;
}

}  // namespace

Value axis(std::size_t position, Value extent) {
  return make(Op::Axis, DType::I64, {extent}, position);
}

Values indices(const Values& shape) {
  Values index;
  for (const Value extent : shape) {
    const std::size_t position = shape.size() - 1 - index.size();
    index.push_back(is_unit(extent) ? like(extent, 0) : axis(position, extent));
  }
  return index;
}

Value ravel(Graph& graph, const Values& index, const Values& shape) {
  std::optional<Value> flat;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    if (!is_unit(shape[k])) flat = flat ? apply(Op::Join, {*flat, shape[k], index[k]}) : index[k];
  }
  return flat.value_or(constant(graph, DType::I64, 0));
}

Values unravel(Value flat, const Values& shape) {
  Values index(shape.size(), like(flat, 0));
  const auto first =
      static_cast<std::size_t>(std::ranges::find_if_not(shape, is_unit) - shape.begin());
  for (std::size_t k = shape.size(); k-- > first;) {
    if (k == first) {
      index[k] = flat;
    } else if (!is_unit(shape[k])) {
      index[k] = apply(Op::Col, {flat, shape[k]});
      flat = apply(Op::Row, {flat, shape[k]});
    }
  }
  return index;
}

Value at(Value x, std::span<const Binding> bindings) {
  Graph& graph = *x.graph;
  Values operands{x};
  for (const auto& [axis, index] : bindings) {
    if (axis.op() != Op::Axis || axis.id == index.id || !graph.varies_with(x.id, axis.id)) continue;
    if (x.id == axis.id) return index;
    if (info(x.op()).group == Group::Memory && x.operand(0).id == axis.id) {
      return make(x.op(), x.type(), {index}, graph.imm(x.id));
    }
    operands.insert(operands.end(), {axis, index});
  }
  return operands.size() == 1 ? x : make(Op::At, x.type(), operands);
}

Values reduce(Value axis, const Values& elements, const Reducer& reducer, Order order) {
  return fold_along(Op::Reduce, axis, elements, reducer, order);
}

Values scan(Value axis, const Values& elements, const Reducer& reducer) {
  return fold_along(Op::Scan, axis, elements, reducer, Order::Sequential);
}

Value sort_order(Value axis, Value key) { return make(Op::Sort, DType::I64, {axis, key}); }

Value scatter(Value target, Value source, Value base, Value index, Value value, ScatterMode mode) {
  return make(Op::Scatter, base.type(), {target, source, base, index, value},
              static_cast<std::uint64_t>(mode));
}

Value new_step(Value count) {
  return make(Op::Step, DType::I64, {count}, count.graph->new_identity());
}

Value carried(Value step, std::size_t number, DType type, const Values& axes) {
  Values operands{step};
  for (const Value index : axes) {
    if (index.op() == Op::Axis) operands.push_back(index);
  }
  return make(Op::Carried, type, operands, number);
}

Values close_loop(Value step, std::span<const Carry> carries) {
  Values operands{step};
  for (const Carry& carry : carries)
    operands.insert(operands.end(), {carry.carried, carry.init, carry.next});
  const Value loop = make(Op::Loop, DType::Bool, operands);
  Values last;
  for (const Carry& carry : carries) {
    last.push_back(make(Op::Result, carry.carried.type(), {loop}, last.size()));
  }
  return last;
}

Values loop_per_element(std::int64_t limit, const Values& state, const LoopBody& body) {
  const Value step = new_step(constant(*state[0].graph, DType::I64, limit));
  Values axes;
  gather_axes(state, axes);
  while (true) {
    Values current;
    for (const Value init : state)
      current.push_back(carried(step, current.size(), init.type(), axes));
    const Values next = body(step, current);
    if (gather_axes(next, axes)) continue;
    std::vector<Carry> carries;
    for (std::size_t k = 0; k < state.size(); ++k)
      carries.push_back({current[k], state[k], next[k]});
    return close_loop(step, carries);
  }
}

Values rarely(Value condition, const Values& inputs, const Values& otherwise,
              const std::function<Values(const Values&)>& slow) {
  // The inputs are carried so that the slow path depends on the loop and stays inside it.
  Values state{condition};
  state.insert(state.end(), inputs.begin(), inputs.end());
  const auto results = std::ssize(state);
  state.insert(state.end(), otherwise.begin(), otherwise.end());
  const Values last = loop_per_element(1, state, [&](Value, const Values& current) {
    Values next(current.begin(), current.begin() + results);
    for (const Value value : slow({next.begin() + 1, next.end()})) next.push_back(value);
    return next;
  });
  return {last.begin() + results, last.end()};
}

}  // namespace catenc::aasm
