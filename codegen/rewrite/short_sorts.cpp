#include "codegen/rewrite/short_sorts.h"

#include <algorithm>

#include "aasm/graph/operator_reducer.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "codegen/analysis/positions.h"
#include "codegen/rewrite/each_node.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

constexpr double kLongestCountedRow = 64;  // half as long if its keys have 64 bits

Value counted_order(Value along, Value key) {
  const Value size{along.graph, AxisNode(along).extent()};
  const Value other = axis(kOtherKeyPosition, size);
  const auto sum = [&](Value terms) {
    return reduce(other, {terms}, operator_reducer(Op::Add, DType::I32, DType::I32),
                  Order::Sequential)[0];
  };
  // An equal key comes before if it is earlier in the row.
  const Value theirs = at(key, {{{along, other}}});
  const Value rank = sum(cast((theirs < key) | ((theirs == key) & (other < along)), DType::I32));
  const Value place = sum(
      select(at(rank, {{{along, other}}}) == cast(along, DType::I32), cast(other, DType::I32), 0));
  // The facts of a Sort say that it is in range, and those of a sum do not.
  return cast(min(cast(place, DType::U64), cast(max(size - 1, 0), DType::U64)), DType::I64);
}

}  // namespace

Program count_short_sorts(const Program& program, SizeHints& sizes) {
  Graph& graph = *program.graph;
  const auto change = [&](NodeId id) {
    const auto sort = match<SortNode>(graph, id);
    if (!sort) return id;
    Nodes rows = graph.axes(id);
    std::erase(rows, sort->axis());
    const double longest = kLongestCountedRow / (width(graph.type(sort->key())) == 64 ? 2 : 1);
    if (std::ranges::none_of(rows, [&](NodeId row) { return sizes.is_long(row); }) ||
        sizes.exceeds(sort->axis(), longest))
      return id;
    return counted_order({&graph, sort->axis()}, {&graph, sort->key()}).id;
  };
  return verified("counting short sorts", with_each_node(program, change));
}

}  // namespace catenc::codegen
