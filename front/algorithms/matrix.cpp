#include "front/algorithms/matrix.h"

#include <algorithm>
#include <optional>

#include "front/algorithms/reducers.h"

namespace catenc::front {
namespace {

using aasm::Value;
using aasm::Values;

// Up to this many columns, if their number is a constant, each has a formula of its own. That
// gives the same bits, and lets one pass over the rows do all the work.
constexpr aasm::Bits kMostSpelledOut = 8;

std::optional<Values> spelled_out(Value extent) {
  const aasm::Bits count = extent.constant_value().value_or(0);
  if (count == 0 || count > kMostSpelledOut) return std::nullopt;
  Values indices;
  for (aasm::Bits k = 0; k < count; ++k) indices.push_back(like(extent, k));
  return indices;
}

std::size_t position_of(Value axis) { return aasm::AxisNode(axis).position(); }

// Adds the axes of `x`, keeping the first axis first, and says whether any was new.
bool add_axes(Value x, Values& axes) {
  const std::size_t before = axes.size();
  for (const aasm::NodeId id : x.graph->axes(x.id)) {
    if (std::ranges::find(axes, id, &Value::id) == axes.end()) axes.push_back({x.graph, id});
  }
  std::ranges::sort(axes, std::greater{}, position_of);
  return axes.size() != before;
}

// An axis to reduce the terms along, before all those that they have already.
Value axis_for(Value count, const Term& term) {
  Values axes;
  add_axes(term(like(count, 0)), axes);
  return aasm::axis(axes.empty() ? 0 : position_of(axes[0]) + 1, count);
}

Value sum_of_products(Value count, const Term& a, const Term& b, aasm::Order order) {
  const Value k = axis_for(count, [&](Value first) { return a(first) * b(first); });
  aasm::Reducer reducer = dot_reducer(DType::F64, DType::F64);
  if (order != aasm::Order::Sequential) {  // so it is no blocked product, which runs in order
    reducer.kind = aasm::ReducerKind::Custom;
    reducer.name = "products_f64";
  }
  Values factors{a(k), b(k)};
  std::ranges::sort(factors, {}, &Value::id);  // so that a.T @ a has each sum once
  return aasm::reduce(k, factors, reducer, order)[0];
}

Value chosen_by(Value index, const Values& indices, const Term& term) {
  Value chosen = term(indices[0]);
  for (std::size_t k = 1; k < indices.size(); ++k) {
    chosen = select(index == indices[k], term(indices[k]), chosen);
  }
  return chosen;
}

}  // namespace

Value Matrix::value() const {
  const Values index = aasm::indices({rows, columns});
  return element(index[0], index[1]);
}

Matrix matrix_of(Value value, Value rows, Value columns) {
  const Values index = aasm::indices({rows, columns});
  return {rows, columns,
          [=](Value i, Value j) { return aasm::at(value, {{{index[0], i}, {index[1], j}}}); }};
}

Matrix column_of(Value rows, const Term& element) {
  return shared({rows, like(rows, 1), [&](Value i, Value /*j*/) { return element(i); }});
}

Matrix transposed(const Matrix& a) {
  return {a.columns, a.rows, [a](Value i, Value j) { return a(j, i); }};
}

Matrix identity_matrix(Value size) {
  return {size, size, [](Value i, Value j) { return cast(i == j, DType::F64); }};
}

Value over(aasm::Op op, Value count, const Term& term) {
  const Value k = axis_for(count, term);
  const Value terms = term(k);
  return aasm::reduce(k, {terms}, operator_reducer(op, terms.type(), terms.type()),
                      aasm::Order::Sequential)[0];
}

Value place_of_greatest(Value count, const Term& term) {
  const Value k = axis_for(count, term);
  const Value terms = term(k);
  return aasm::reduce(k, {terms, k}, extreme_reducer(aasm::Op::Max, terms.type()),
                      aasm::Order::Sequential)[1];
}

Value anywhere(Value condition) {
  for (const Value axis : aasm::values(*condition.graph, condition.graph->axes(condition.id))) {
    condition =
        aasm::reduce(axis, {condition}, operator_reducer(aasm::Op::Or, DType::Bool, DType::Bool),
                     aasm::Order::InOrder)[0];
  }
  return condition;
}

Matrix product(const Matrix& a, const Matrix& b) {
  if (const std::optional<Values> inner = spelled_out(a.columns)) {
    return {a.rows, b.columns, [=](Value i, Value j) {
              Value total = constant(*i.graph, DType::F64, 0);
              for (const Value k : *inner) total = fma(a(i, k), b(k, j), total);
              return total;
            }};
  }
  return shared({a.rows, b.columns, [&](Value i, Value j) {
                   return sum_of_products(
                       a.columns, [&](Value k) { return a(i, k); },
                       [&](Value k) { return b(k, j); }, aasm::Order::Sequential);
                 }});
}

Matrix column_products(const Matrix& a, const Matrix& b) {
  const std::optional<Values> left = spelled_out(a.columns);
  const std::optional<Values> right = spelled_out(b.columns);
  const Matrix first = left && right ? a : shared(a);
  const Matrix second = left && right ? b : shared(b);
  const auto total = [&](Value i, Value j) {
    return sum_of_products(
        a.rows, [&](Value k) { return first(k, i); }, [&](Value k) { return second(k, j); },
        aasm::Order::Strided);
  };
  if (!left || !right) return shared({a.columns, b.columns, total});
  return shared({a.columns, b.columns, [&](Value i, Value j) {
                   return chosen_by(i, *left, [&](Value p) {
                     return chosen_by(j, *right, [&](Value q) { return total(p, q); });
                   });
                 }});
}

Matrices iterate(Value count, const Matrices& start, const MatrixStep& next,
                 const std::function<Value(const Matrices&)>& goes_on) {
  const Value step = aasm::new_step(count);
  const auto go = [&](const Matrices& state) {
    return goes_on ? goes_on(state) : constant(*count.graph, DType::Bool, true);
  };
  std::vector<aasm::Carry> carries{{aasm::carried(step, 0, DType::Bool, {}), go(start), {}}};
  std::vector<Values> axes(start.size());
  for (std::size_t k = 0; k < start.size(); ++k) {
    carries.push_back({{}, start[k].value(), {}});
    add_axes(carries.back().init, axes[k]);
    for (const Value axis : aasm::indices({start[k].rows, start[k].columns}))
      add_axes(axis, axes[k]);
  }

  // A matrix may take on another's batch in a step. Then the step is built again.
  Matrices state = start;
  for (bool grew = true; grew;) {
    for (std::size_t k = 0; k < state.size(); ++k) {
      aasm::Carry& carry = carries[k + 1];
      carry.carried = aasm::carried(step, k + 1, carry.init.type(), axes[k]);
      state[k] = matrix_of(carry.carried, start[k].rows, start[k].columns);
    }
    state = next(step, state);
    grew = false;
    for (std::size_t k = 0; k < state.size(); ++k) {
      carries[k + 1].next = state[k].value();
      grew |= add_axes(carries[k + 1].next, axes[k]);
    }
  }
  carries[0].next = go(state);

  const Values last = aasm::close_loop(step, carries);
  for (std::size_t k = 0; k < state.size(); ++k) {
    state[k] = matrix_of(last[k + 1], start[k].rows, start[k].columns);
  }
  return state;
}

}  // namespace catenc::front
