#include "front/operations/progression.h"

#include <fmt/format.h>

#include "front/trace/bounds.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {

Value Progression::at(Value index) const { return simplified(start + simplified(index * step)); }

void Progression::bound(const Tensor& members) const {
  const auto scalar = [](Value x) { return make_tensor(simplified(x)); };
  if (is_true(step > 0)) record_bounds(members, scalar(start), scalar(stop));
  if (is_true(step < 0)) record_bounds(members, scalar(stop + 1), scalar(start + 1));
}

Value checked_step(const Tensor& step, std::string_view function) {
  const Value gap = whole_number(step, fmt::format("the step of {}", function));
  require(gap != 0, fmt::format("the step of {} cannot be 0", function));
  return simplified(select(gap == 0, 1, gap));
}

Progression progression(const Tensor& start, const Tensor& stop, const Tensor& step,
                        std::string_view function) {
  const std::string bound = fmt::format("a bound of {}", function);
  const Value first = whole_number(start, bound);
  const Value end = whole_number(stop, bound);
  return progression(first, end, checked_step(step, function));
}

Progression progression(Value start, Value stop, Value step) {
  if (is_true((start == 0) & (step == 1))) {
    // The same node as the extent of a tensor of that size.
    const bool is_extent = trace_state().extents.contains(stop.id);
    return {start, stop, step, is_extent ? stop : simplified(max(stop, 0))};
  }
  const Value rising = step > 0;
  const Value low = simplified(select(rising, start, stop));
  const Value high = simplified(select(rising, stop, start));
  // Unsigned, because the distance between two i64 need not fit in one.
  const Value distance = cast(high - low, DType::U64);
  const Value stride = simplified(cast(abs(step), DType::U64));
  const Value count = is_true(stride == 1) ? distance : (distance - 1) / stride + 1;
  const Value capped = cast(min(count, aasm::highest(DType::I64)), DType::I64);
  return {start, stop, step, simplified(select(low < high, capped, 0))};
}

}  // namespace catenc::front
