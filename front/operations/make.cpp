// New tensors: filled, listed and evenly spaced.
#include <fmt/format.h>

#include <algorithm>

#include "front/operations/interpolation.h"
#include "front/operations/progression.h"
#include "front/trace/checks.h"
#include "front/trace/derivatives.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"

namespace catenc {
namespace {

using namespace front;

Tensor filled(Layout layout, const Tensor& value, DType dtype) {
  Tensor result = make_laid_out(constant(dtype, 0), std::move(layout));
  write(result, value);
  return result;
}

// An end of a range of that type, as an f64.
Value real_scalar(const Tensor& x, DType type, std::string_view function) {
  if (x.ndim() != 0) {
    fail(fmt::format("{} takes numbers, not a tensor of shape {}", function,
                     shape_text(shape_of(x))));
  }
  return simplified(cast(value_of(type == DType::F64 ? convert(x, {type}) : x), DType::F64));
}

Value known_length(Value count) {
  if (!aasm::known_before_launch(count)) {
    fail(
        "the length of arange cannot depend on array elements, draws or a value that a loop "
        "changes; write start + arange(length)");
  }
  const Value extent = as_extent(count);
  require_size({extent});
  return extent;
}

Tensor integer_range(const Tensor& start, const Tensor& stop, const Tensor& step, DType dtype) {
  const Progression range = progression(start, stop, step, "arange");
  const Values shape{known_length(range.count)};
  const Value value = range.at(aasm::indices(shape)[0]);
  if (aasm::is_integer(dtype)) {
    const Value last = range.at(shape[0] - 1);
    require((shape[0] == 0) | (fits(range.start, dtype) & fits(last, dtype)),
            fmt::format("a range from {{}} to {{}} does not fit in {}", aasm::name(dtype)),
            {range.start, last});
  }
  Tensor result = make_tensor(cast(value, dtype), shape);
  range.bound(result);
  return result;
}

Tensor real_range(const Tensor& start, const Tensor& stop, const Tensor& step, DType dtype) {
  const Value first = real_scalar(start, dtype, "arange");
  const Value end = real_scalar(stop, dtype, "arange");
  const Value gap = real_scalar(step, dtype, "arange");
  require(gap != 0, "the step of arange cannot be 0");
  const Value count = ceil((end - first) / gap);
  require(count == count, "arange cannot count from {} to {} in steps of {}", {first, end, gap});
  const Values shape{known_length(cast(count, DType::I64))};
  return make_tensor(cast(first + cast(aasm::indices(shape)[0], DType::F64) * gap, dtype), shape);
}

}  // namespace

Tensor array(const Tensors& items, std::optional<DType> dtype) {
  if (items.empty()) return zeros(0, dtype.value_or(default_float()));
  const DType type = dtype.value_or(concrete(common_type(items)));
  Tensors converted;
  for (const Tensor& item : items)
    converted.push_back(filled(row_major(shape_of(item)), item, type));
  return stack(converted);
}

Tensor copy(Tensor x) { return derived(make_tensor(value_of(x), shape_of(x), is_weak(x)), {x}); }

Tensor full(const Shape& shape, Tensor value, std::optional<DType> dtype) {
  return derived(
      filled(row_major(extents_of(shape)), value, dtype.value_or(concrete(type_of(value)))),
      {value});
}

Tensor zeros(const Shape& shape, DType dtype) { return full(shape, false, dtype); }
Tensor ones(const Shape& shape, DType dtype) { return full(shape, true, dtype); }
Tensor empty(const Shape& shape, DType dtype) { return zeros(shape, dtype); }

Tensor full_like(Tensor x, Tensor value, std::optional<DType> dtype) {
  const Layout layout = copied_from(shape_of(x), {&layout_of(x), 1});
  return derived(filled(layout, value, dtype.value_or(concrete(type_of(x)))), {x, value});
}

Tensor zeros_like(Tensor x, std::optional<DType> dtype) {
  return full_like(std::move(x), false, dtype);
}
Tensor ones_like(Tensor x, std::optional<DType> dtype) {
  return full_like(std::move(x), true, dtype);
}
Tensor empty_like(Tensor x, std::optional<DType> dtype) { return zeros_like(std::move(x), dtype); }

Tensor arange(Tensor stop, std::optional<DType> dtype) {
  return arange(0, std::move(stop), 1, dtype);
}

Tensor arange(Tensor start, Tensor stop, Tensor step, std::optional<DType> dtype) {
  if (!aasm::is_float(start.dtype()) && !aasm::is_float(step.dtype())) {
    // A parameter such as n=1e6 is a bound, where the literal in arange(6.0) asks for floats.
    const bool asks_for_floats = aasm::is_float(stop.dtype()) && constant_of(stop);
    const DType type = dtype.value_or(asks_for_floats ? concrete(type_of(stop)) : DType::I64);
    if (aasm::is_float(stop.dtype())) refuse_variable(value_of(stop), "the length of arange");
    const Tensor end =
        aasm::is_float(stop.dtype()) ? where(step > 0, ceil(stop), floor(stop)) : stop;
    return integer_range(start, end, step, type);
  }
  return real_range(start, stop, step, dtype.value_or(concrete(common_type({start, stop, step}))));
}

Tensor linspace(Tensor start, Tensor stop, Tensor num, bool endpoint, DType dtype) {
  const Value first = real_scalar(start, dtype, "linspace");
  const Value last = real_scalar(stop, dtype, "linspace");
  const Values shape = extents_of(num);
  const Value gaps = max(endpoint ? shape[0] - 1 : shape[0], 1);
  const Value value = evenly_spaced(first, last, aasm::indices(shape)[0], gaps);
  return derived(make_tensor(cast(aasm::is_integer(dtype) ? floor(value) : value, dtype), shape),
                 {start, stop});
}

}  // namespace catenc
