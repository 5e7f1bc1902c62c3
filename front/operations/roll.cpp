// roll, which moves elements along axes and wraps them round.
#include <fmt/format.h>

#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc {
namespace {

using namespace front;

// Above this, a list of shifts is surely a mistake.
constexpr std::size_t kMostShifts = 256;

// A vector of shifts stands for its elements. Unless its length is a constant, it must have one
// element, or one for each axis.
Tensors each_shift(const Tensors& shifts, std::size_t axes) {
  if (shifts.size() != 1 || shifts[0].ndim() != 1) return shifts;
  const Tensor& vector = shifts[0];
  const Value length = shape_of(vector)[0];
  const std::size_t count = length.constant_value().value_or(axes);
  if (count > kMostShifts) fail(fmt::format("roll takes at most {} shifts", kMostShifts));
  require((length == count) | (length == 1),
          fmt::format("roll needs one shift for each axis, not {{}} for {}", axes), {length});
  Tensors elements;
  for (std::size_t k = 0; k < count; ++k)
    elements.push_back(vector[minimum(static_cast<int>(k), vector.size() - 1)]);
  return elements;
}

// The index, below the extent, whose element a shift brings to `index`.
Value shifted_from(Value index, const Tensor& shift, Value extent) {
  const Value period = simplified(aasm::max(extent, 1));
  const Value back = index - simplified(whole_number(shift, "a shift") % period);
  return simplified(select(back < 0, back + period, back));
}

}  // namespace

Tensor detail::roll_along(Tensor x, const Tensors& shifts, const Axes& axes) {
  if (!axes.list && x.ndim() != 1) {
    return derived(reshape(roll_along(reshape(x, x.size()), shifts, 0), x.shape()), {x});
  }
  const std::vector<int> along = axes.list.value_or(std::vector{0});
  const Tensors by = each_shift(shifts, along.size());
  if (by.size() != along.size() && by.size() != 1 && along.size() != 1) {
    fail(fmt::format("roll needs one shift for each axis, not {} for {}", by.size(), along.size()));
  }
  const Values& shape = shape_of(x);
  Values source = aasm::indices(shape);
  const std::size_t pairs = by.size() == 1 ? along.size() : by.size();
  for (std::size_t k = 0; k < pairs; ++k) {
    const std::size_t number = axis_number(along[k % along.size()], shape.size());
    source[number] = shifted_from(source[number], by[k % by.size()], shape[number]);
  }
  return derived(make_like(x, element_at(value_of(x), shape, source), is_weak(x)), {x});
}

Tensor roll(Tensor x, Tensor shift, std::optional<int> axis) {
  Tensor rolled = detail::roll_along(x, {shift}, axis ? Axes(*axis) : Axes());
  return derived(std::move(rolled), {x, shift});
}

}  // namespace catenc
