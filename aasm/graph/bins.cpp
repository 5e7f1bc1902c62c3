#include "aasm/graph/bins.h"

#include <fmt/core.h>

#include "aasm/graph/operator_reducer.h"
#include "aasm/graph/structure.h"

namespace catenc::aasm {

Value sum_into_bins(Value axis, Value index, Value bin, Value value, Order order) {
  Reducer reducer = operator_reducer(Op::Add, value.type(), DType::F64);
  reducer.kind = ReducerKind::Bins;
  reducer.name = fmt::format("bins_{}", name(value.type()));
  reducer.step = [](const Values& total, const Values& in) {
    return Values{total[0] + select(in[0] == in[1], cast(in[2], DType::F64), 0)};
  };
  return reduce(axis, {index, bin, value}, reducer, order)[0];
}

}  // namespace catenc::aasm
