// The terms of reductions, scans and scatters. Each is a weighted sum of its elements' derivatives.
#include "aasm/grad/axes.h"
#include "aasm/grad/terms.h"
#include "aasm/graph/operator_reducer.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {
namespace {

Value as_f64(Value x) { return cast(x, DType::F64); }

// Whether x gave a least or greatest value. A NaN always does.
Value attains(Value x, Value extreme) { return (cast(x, extreme.type()) == extreme) | (x != x); }

Value zero_as_one(Value x) { return select(x == 0, 1, as_f64(x)); }

// The product of all the factors but x, from that of those which are not 0, and the number that
// are.
Value product_of_others(Value x, Value nonzero_product, Value zeros) {
  return select(zeros == cast(x == 0, DType::I64), nonzero_product / zero_as_one(x), 0);
}

// The operation by which a reducer of one state takes in an element.
Op step_of(const Reducer& reducer, const Values& elements) {
  return reducer.step(reducer.start(elements), elements)[0].op();
}

std::optional<Terms> scan_terms(Value result, Value along, Value x, Op op) {
  if (op == Op::Add) return Terms{{x.id, {Recurrence{along}}}};
  const Value is_first = along == 0;
  const Value before = at(result, {{{along, max(along - 1, 0)}}});
  const Value element = cast(x, result.type());
  if (op == Op::Mul) {
    return Terms{{x.id, {Scale{select(is_first, 1, before)}, Recurrence{along, element}}}};
  }
  if (op != Op::Min && op != Op::Max) return std::nullopt;
  const Value loses = op == Op::Max ? element < before : before < element;
  const Value one = like(maths::widen(x), 1);
  const Value share = select(is_first, 1, select(loses, 0, select(element == before, 0.5, one)));
  return Terms{{x.id, {Scale{share}, Recurrence{along, 1 - share}}}};
}

std::optional<Terms> operator_terms(Value result, const Total& total, Value x, Op op) {
  const auto over_all = [&](Op with, Value elements) {
    const Reducer reducer = operator_reducer(with, elements.type(), elements.type());
    return reduce(total.axis, {elements}, reducer, total.order)[0];
  };
  if (op == Op::Add) return Terms{{x.id, {total}}};
  if (op == Op::Mul) {
    const Value product = over_all(Op::Mul, zero_as_one(x));
    const Value zeros = over_all(Op::Add, cast(x == 0, DType::I64));
    return Terms{{x.id, {Scale{product_of_others(x, product, zeros)}, total}}};
  }
  if (op != Op::Min && op != Op::Max) return std::nullopt;
  const Value wins = attains(x, result);
  const Value ties = max(over_all(Op::Add, cast(wins, DType::I64)), 1);
  return Terms{{x.id, {Keep{wins}, total, Scale{1 / as_f64(ties), true}}}};
}

// The members are the count, the mean and the sum of squared deviations.
Terms moments_terms(const Values& members, std::size_t member, const Total& total, Value x) {
  if (member == 0) return {};
  if (member == 1) return {{x.id, {total, Scale{1 / max(members[0], 1)}}}};
  const Scale twice{like(members[1], 2), true};
  return {{x.id, {Total{total.axis, total.order, as_f64(x), members[1]}, twice}}};
}

}  // namespace

std::optional<Terms> reduction_terms(Value result) {
  Graph& graph = *result.graph;
  const std::size_t member = ResultNode(result).member();
  const ReduceNode reduction(graph, ResultNode(result).tuple());
  const Reducer& reducer = reduction.reducer();
  const Values in = values(graph, reduction.elements());
  const Total total{{&graph, reduction.axis()}, reduction.order()};
  if (reduction.is_scan()) {
    if (reducer.kind != ReducerKind::Operator) return std::nullopt;
    return scan_terms(result, total.axis, in[0], step_of(reducer, in));
  }
  const Values members = reduce(total.axis, in, reducer, total.order);
  switch (reducer.kind) {
    case ReducerKind::Operator: return operator_terms(result, total, in[0], step_of(reducer, in));
    case ReducerKind::Moments: return moments_terms(members, member, total, in[0]);
    case ReducerKind::Extreme: return Terms{{in[0].id, {Keep{in[1] == members[1]}, total}}};
    case ReducerKind::FirstTrue:
      return Terms{{in[member + 1].id, {Keep{in[1] == members[0]}, total}}};
    case ReducerKind::Dot:
    case ReducerKind::Custom:
      if (in.size() != 2 || members.size() != 1 || step_of(reducer, in) != Op::Fma) break;
      return Terms{{in[0].id, {Total{total.axis, total.order, maths::widen(in[1])}}},
                   {in[1].id, {Total{total.axis, total.order, maths::widen(in[0])}}}};
    case ReducerKind::Bins:
    case ReducerKind::Merged: break;
  }
  return std::nullopt;
}

Terms scatter_terms(Value node) {
  Graph& graph = *node.graph;
  const ScatterNode writes(node);
  const Spread spread{
      {&graph, writes.target_axis()}, {&graph, writes.source_axis()}, {&graph, writes.index()}};
  const Value base{&graph, writes.base()};
  const Value value{&graph, writes.value()};
  const auto scattered = [&](Value start, Value updates, ScatterMode mode) {
    return scatter(spread.target, spread.source, start, spread.index, updates, mode);
  };
  const auto at_index = [&](Value x) {
    return at(x, {{{spread.target, kept_below(spread.index, extent_of(spread.target))}}});
  };
  const auto count = [&](Value in_base, Value in_values) {
    return scattered(cast(in_base, DType::I64), cast(in_values, DType::I64), ScatterMode::Add);
  };
  switch (writes.mode()) {
    case ScatterMode::Add: return {{base.id, {}}, {value.id, {spread}}};
    case ScatterMode::Set: {
      const Value last = scattered(like(spread.index, -1), spread.source, ScatterMode::Set);
      return {{base.id, {Keep{last < 0}}},
              {value.id, {Keep{at_index(last) == spread.source}, spread}}};
    }
    case ScatterMode::Mul: {
      const Value product = scattered(zero_as_one(base), zero_as_one(value), ScatterMode::Mul);
      const Value zeros = count(base == 0, value == 0);
      const Value others = product_of_others(value, at_index(product), at_index(zeros));
      return {{base.id, {Scale{product_of_others(base, product, zeros)}}},
              {value.id, {Scale{others}, spread}}};
    }
    case ScatterMode::Min:
    case ScatterMode::Max: break;
  }
  const Value base_wins = attains(base, node);
  const Value value_wins = attains(value, at_index(node));
  const Scale share{1 / as_f64(max(count(base_wins, value_wins), 1)), true};
  return {{base.id, {Keep{base_wins}, share}}, {value.id, {Keep{value_wins}, spread, share}}};
}

}  // namespace catenc::aasm
