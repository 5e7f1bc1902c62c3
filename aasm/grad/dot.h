#pragma once
#include <fmt/core.h>
#include "aasm/graph/operator_reducer.h"
namespace catenc::aasm {
inline Reducer grad_dot_reducer(DType element, DType state) {
  Reducer reducer = operator_reducer(Op::Add, element, state);
  reducer.kind = ReducerKind::Dot;
  reducer.name = fmt::format("dot_{}_{}", name(element), name(state));
  reducer.step = [=](const Values& total, const Values& factors) {
    return Values{fma(cast(factors[0], state), cast(factors[1], state), total[0])};
  };
  return reducer;
}
}  // namespace catenc::aasm
