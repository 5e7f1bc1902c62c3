#include "aasm/graph/bins.h"

#include <fmt/format.h>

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

std::optional<NodeId> bin_axis(const Graph& graph, NodeId id) {
  if (graph.op(id) != Op::Reduce) return std::nullopt;
  const ReduceNode sums(graph, id);
  if (sums.reducer().kind != ReducerKind::Bins || sums.order() == Order::Tree) return std::nullopt;
  const NodeId bin = terms_of(sums)[0].bin;
  if (graph.op(bin) != Op::Axis || bin == sums.axis()) return std::nullopt;
  for (const BinnedTerm term : terms_of(sums)) {
    if (term.bin != bin || graph.varies_with(term.index, bin) || graph.varies_with(term.value, bin))
      return std::nullopt;
  }
  return bin;
}

}  // namespace catenc::aasm
