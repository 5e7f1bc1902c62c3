// What is known about the range of an index, so that one which is drawn in range needs no check. A
// check would be a pass of its own, and draw every value again.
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

std::optional<Bounds> bounds_of(Value x) {
  const auto& recorded = trace_state().bounds;
  for (;; x = x.operand(0)) {
    if (const auto found = recorded.find(x.id); found != recorded.end()) return found->second;
    if (x.op() == Op::Axis) return Bounds{i64(0), x.operand(0)};
    if (x.op() == Op::Sort) return Bounds{i64(0), x.operand(0).operand(0)};
    const bool widens =
        x.op() == Op::Cast && x.type() == DType::I64 && aasm::is_integer(x.operand(0).type());
    if (x.op() != Op::At && !widens) return std::nullopt;
  }
}

}  // namespace

void record_bounds(const Tensor& x, const Tensor& low, const Tensor& high) {
  if (!aasm::is_integer(x.dtype()) || low.ndim() != 0 || high.ndim() != 0) return;
  if (low.dtype() == DType::U64 || high.dtype() == DType::U64) return;
  const Value value = value_of(x);
  if (value.constant_value() || value.op() == Op::Axis) return;
  const auto integer = [](const Tensor& bound) {
    return settled(cast(value_of(bound), DType::I64));
  };
  trace_state().bounds.insert_or_assign(value.id, Bounds{integer(low), integer(high)});
}

bool is_within(Value x, Value extent) {
  if (const std::optional<aasm::Bits> limit = extent.constant_value()) {
    if (is_natural(x) && trace_state().facts.of(x.id).high < *limit) return true;
  }
  const std::optional<Bounds> bounds = bounds_of(x);
  if (!bounds || !is_natural(bounds->low)) return false;
  return is_true(bounds->high <= extent) || max(bounds->high, 0).id == extent.id;
}

}  // namespace catenc::front
