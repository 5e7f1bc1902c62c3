#include "front/trace/bounds.h"

#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::Op;

bool is_natural(Value x) {
  return aasm::to_int(x.type(), trace_state().facts.of(x.id).low) >= 0 ||
         aasm::is_unsigned(x.type());
}

std::optional<IndexBounds> bounds_of(Value x) {
  const auto& recorded = trace_state().bounds;
  aasm::Graph& graph = *x.graph;
  const auto along = [&](aasm::NodeId axis) {
    return IndexBounds{i64(0), {&graph, aasm::AxisNode(graph, axis).extent()}};
  };
  while (true) {
    if (const auto found = recorded.find(x.id); found != recorded.end()) return found->second;
    if (x.op() == Op::Axis) return along(x.id);
    if (x.op() == Op::Sort) return along(aasm::SortNode(x).axis());
    const bool widens =
        x.op() == Op::Cast && x.type() == DType::I64 && aasm::is_integer(x.operand(0).type());
    if (x.op() != Op::At && !widens) return std::nullopt;
    x = widens ? x.operand(0) : Value{&graph, aasm::AtNode(x).value()};
  }
}

}  // namespace

void record_bounds(const Tensor& x, const Tensor& low, const Tensor& high) {
  if (!aasm::is_integer(x.dtype()) || low.ndim() != 0 || high.ndim() != 0) return;
  if (low.dtype() == DType::U64 || high.dtype() == DType::U64) return;
  const Value value = value_of(x);
  if (value.constant_value() || value.op() == Op::Axis) return;
  const auto integer = [](const Tensor& bound) {
    return simplified(cast(value_of(bound), DType::I64));
  };
  trace_state().bounds.insert_or_assign(value.id, IndexBounds{integer(low), integer(high)});
}

bool is_within(Value x, Value extent) {
  if (const std::optional<aasm::Bits> limit = extent.constant_value()) {
    if (is_natural(x) && trace_state().facts.of(x.id).high < *limit) return true;
  }
  const std::optional<IndexBounds> bounds = bounds_of(x);
  if (!bounds || !is_natural(bounds->low)) return false;
  return is_true(bounds->high <= extent) || max(bounds->high, 0).id == extent.id;
}

}  // namespace catenc::front
