#include "front/operations/selection.h"

#include <fmt/core.h>

#include "front/trace/bounds.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

std::optional<std::int64_t> small_constant(std::optional<Value> bound) {
  if (!bound) return 0;
  const std::optional<aasm::Bits> bits = bound->constant_value();
  if (!bits || !is_true(fits(*bound, DType::I32))) return std::nullopt;
  return aasm::to_int(DType::I64, *bits);
}

// A length in a form that later code recognises: x[1:] and x[:-1] get one node, and x[:1] is seen
// to have at most one element.
Value canonical_length(std::optional<Value> start, std::optional<Value> stop, Value extent,
                       Value general) {
  const std::optional<std::int64_t> first = small_constant(start);
  const std::optional<std::int64_t> end = small_constant(stop);
  if (!first || !end) return as_extent(general);
  if (*first >= 0 && (!stop || *end < 0)) return as_extent(extent - (*first - *end));
  if (*end - *first != 1) return as_extent(general);
  const Value length = simplified(min(general, 1));
  trace_state().extents.insert(length.id);
  return length;
}

// Whether this is the index of an axis, or of a loop, of that very extent.
bool counts_up_to(Value index, Value extent) {
  if (index.op() == aasm::Op::Axis) return aasm::AxisNode(index).extent() == extent.id;
  return index.op() == aasm::Op::Step && aasm::StepNode(index).count() == extent.id;
}

}  // namespace

Progression slice_positions(const Slice& slice, Value extent) {
  const auto given = [](const std::optional<Tensor>& bound) {
    return bound ? std::optional(whole_number(*bound, "a bound of a slice")) : std::nullopt;
  };
  const std::optional<Value> start = given(slice.start);
  const std::optional<Value> stop = given(slice.stop);
  const Value step = slice.step ? checked_step(*slice.step, "a slice") : i64(1);

  const Value falling = step < 0;
  const Value low = simplified(select(falling, i64(-1), 0));
  const Value high = simplified(extent + low);
  const auto inside = [&](std::optional<Value> bound, Value if_falling, Value if_rising) {
    if (!bound) return simplified(select(falling, if_falling, if_rising));
    return simplified(select(*bound < 0, max(*bound + extent, low), min(*bound, high)));
  };
  Progression positions = progression(inside(start, high, low), inside(stop, low, high), step);
  if (!aasm::known_before_launch(positions.count)) {
    fail(
        "the bounds of a slice cannot depend on array elements, draws or a value that a loop "
        "changes; write x[start + arange(length)]");
  }
  if (is_true(step == 1)) {
    positions.count = canonical_length(start, stop, extent, positions.count);
  } else {
    positions.count = !start && !stop && is_true(step == -1) ? extent : as_extent(positions.count);
  }
  if (!is_true(positions.start == 0)) positions.start = clamped(positions.start, extent);
  return positions;
}

Tensor checked_indices(const Tensor& indices, Value extent, std::size_t axis) {
  const Values& shape = shape_of(indices);
  const Value given = value_of(indices);
  if (given.type() == DType::Bool) {
    fail("cannot index with bools, because a shape cannot depend on data; use where(mask, a, b)");
  }
  if (aasm::is_float(given.type())) {
    if (!is_weak(indices) && !shape.empty()) {
      fail(fmt::format("indices must be integers, not {}; convert them with astype",
                       aasm::name(given.type())));
    }
    require(floor(given) == given, "an index must be a whole number, not {}", {given}, shape);
  }
  Value index = cast(given, DType::I64);
  if (!is_within(index, extent)) {
    if (!aasm::is_unsigned(given.type()))
      index = simplified(select(index < 0, index + extent, index));
    require(cast(index, DType::U64) < cast(extent, DType::U64),
            fmt::format("index {{}} is out of range for axis {}, of size {{}}", axis),
            {given, extent}, shape);
  }
  // Recorded bounds hold only in a call that passes its checks, so those indices are clamped too.
  const Value position = counts_up_to(index, extent) ? index : clamped(index, extent);
  return make_laid_out(position, layout_of(indices));
}

}  // namespace catenc::front
