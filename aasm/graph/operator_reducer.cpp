#include "aasm/graph/operator_reducer.h"

#include <fmt/format.h>

#include <cmath>

namespace catenc::aasm {
namespace {

Bits identity(Op op, DType type) {
  if (op == Op::Mul) return from_int(type, 1);
  if (op == Op::Min) return is_float(type) ? from_double(type, INFINITY) : highest(type);
  if (op == Op::Max) return is_float(type) ? from_double(type, -INFINITY) : lowest(type);
  return op == Op::And ? all_ones(type) : 0;
}

}  // namespace

Reducer operator_reducer(Op op, DType element, DType state) {
  const auto step = [=](const Values& left, const Values& right) {
    return Values{apply(op, {left[0], cast(right[0], state)})};
  };
  std::map<std::size_t, Op> extrema;
  if (is_float(state) && (op == Op::Min || op == Op::Max)) extrema[0] = op;
  return {.kind = ReducerKind::Operator,
          .name = fmt::format("{}_{}_{}", name(op), name(element), name(state)),
          .state = {state},
          .any_order = !is_float(state) || !extrema.empty(),
          .extrema = extrema,
          .start =
              [=](const Values& first) {
                Graph* graph = first[0].graph;
                return Values{{graph, graph->constant(state, identity(op, state))}};
              },
          .step = step,
          .merge = step};
}

Reducer dot_reducer(DType element, DType state) {
  Reducer reducer = operator_reducer(state == DType::Bool ? Op::Or : Op::Add, element, state);
  reducer.kind = ReducerKind::Dot;
  reducer.name = fmt::format("dot_{}_{}", name(element), name(state));
  reducer.step = [=](const Values& total, const Values& factors) {
    const Value a = cast(factors[0], state);
    const Value b = cast(factors[1], state);
    if (state == DType::Bool) return Values{total[0] | (a & b)};
    return Values{is_float(state) ? fma(a, b, total[0]) : total[0] + a * b};
  };
  return reducer;
}

}  // namespace catenc::aasm
