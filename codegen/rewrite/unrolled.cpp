#include "codegen/rewrite/unrolled.h"

namespace catenc::codegen {

using namespace aasm;

Values unrolled_reduction(std::span<const Values> row, const Reducer& reducer, Order order) {
  std::vector<Values> states(order == Order::Strided ? row.size() : 1, reducer.start(row[0]));
  for (std::size_t j = 0; j < row.size(); ++j) {
    Values& state = states[j % states.size()];
    state = reducer.step(state, row[j]);
  }
  for (std::size_t gap = kPartials / 2; gap > 0; gap /= 2) {
    for (std::size_t j = 0; j < gap && j + gap < states.size(); ++j)
      states[j] = reducer.merge(states[j], states[j + gap]);
  }
  return reducer.finished(states[0], constant(*row[0][0].graph, DType::I64, row.size()));
}

Values unrolled_scan(std::span<const Values> row, const Reducer& reducer) {
  Values zeros;
  for (const Value element : row[0]) zeros.push_back(like(element, 0));
  Values state = reducer.start(zeros);
  for (const Values& element : row) state = reducer.step(state, element);
  return state;
}

Value unrolled_sort(const Values& keys, std::int64_t place) {
  const Value zero = constant(*keys[0].graph, DType::I32, 0);
  Value found = zero;
  for (std::size_t k = 1; k < keys.size(); ++k) {
    Value rank = zero;
    for (std::size_t j = 0; j < keys.size(); ++j) {
      if (j != k) rank = rank + cast(j < k ? keys[j] <= keys[k] : keys[j] < keys[k], DType::I32);
    }
    found = select(rank == place, k, found);
  }
  return cast(found, DType::I64);
}

}  // namespace catenc::codegen
