#include "front/algorithms/reducers.h"

#include <fmt/format.h>

namespace catenc::front {
namespace {

using aasm::Op;
using aasm::Reducer;
using aasm::Value;
using aasm::Values;

Values select_each(Value condition, const Values& a, const Values& b) {
  Values chosen;
  for (std::size_t k = 0; k < a.size(); ++k) chosen.push_back(select(condition, a[k], b[k]));
  return chosen;
}

}  // namespace

// Within a chunk the state is its first element and the sums of d and d * d about that, which
// cancel little however far the data are from zero. Chunks combine by Chan's formula.
Reducer moments_reducer(DType element) {
  Reducer reducer{.kind = aasm::ReducerKind::Moments,
                  .name = fmt::format("moments_{}", aasm::name(element)),
                  .state = {DType::F64, DType::F64, DType::F64}};
  reducer.start = [](const Values& first) {
    const Value origin = cast(first[0], DType::F64);
    return Values{origin, like(origin, 0), like(origin, 0)};
  };
  reducer.step = [](const Values& state, const Values& x) {
    const Value d = cast(x[0], DType::F64) - state[0];
    return Values{state[0], state[1] + d, state[2] + d * d};
  };
  reducer.merge = [](const Values& left, const Values& right) {
    return Values{left[0], left[1] + right[1], left[2] + right[2]};
  };
  reducer.finish = [](const Values& state, Value count) {
    const Value n = cast(count, DType::F64);
    const Value shift = state[1] / max(n, 1);
    return Values{n, state[0] + shift, max(state[2] - state[1] * shift, 0)};
  };
  reducer.combine = [](const Values& left, const Values& right) {
    const Value n = left[0] + right[0];
    const Value gap = right[1] - left[1];
    const Value shift = gap * (right[0] / n);
    return Values{n, left[1] + shift, left[2] + right[2] + gap * shift * left[0]};
  };
  return reducer;
}

Reducer extreme_reducer(Op op, DType element) {
  const auto better = [=](const Values& left, const Values& right) {
    const Value earlier = right[1] < left[1];
    Value wins = op == Op::Min ? right[0] < left[0] : right[0] > left[0];
    wins = wins | ((right[0] == left[0]) & earlier);
    if (aasm::is_float(element)) {
      wins = wins | ((right[0] != right[0]) & ((left[0] == left[0]) | earlier));
    }
    return select_each(wins, right, left);
  };
  return {.kind = aasm::ReducerKind::Extreme,
          .name = fmt::format("arg{}_{}", name(op), aasm::name(element)),
          .state = {element, DType::I64},
          .any_order = true,
          .start = [](const Values& first) { return first; },
          .step = better,
          .merge = better};
}

Reducer first_true_reducer(const std::vector<DType>& values) {
  Reducer reducer{.kind = aasm::ReducerKind::FirstTrue,
                  .name = "first_true",
                  .state = {DType::I64},
                  .any_order = true};
  for (const DType type : values) {
    reducer.name += fmt::format("_{}", aasm::name(type));
    reducer.state.push_back(type);
  }
  reducer.start = [](const Values& first) {
    Values state{like(first[1], kNoIndex)};
    for (std::size_t k = 2; k < first.size(); ++k) state.push_back(like(first[k], 0));
    return state;
  };
  reducer.step = [](const Values& state, const Values& element) {
    return select_each(element[0] & (element[1] < state[0]), {element.begin() + 1, element.end()},
                       state);
  };
  reducer.merge = [](const Values& left, const Values& right) {
    return select_each(right[0] < left[0], right, left);
  };
  return reducer;
}

}  // namespace catenc::front
