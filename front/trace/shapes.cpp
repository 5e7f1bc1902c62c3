#include "front/trace/shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/limits.h"
#include "front/trace/checks.h"
#include "front/trace/derivatives.h"
#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::Op;

// Leaves room to count a draw's words in an i64.
constexpr double kMaxElements = 0x1p61;

std::string tuple_text(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return "(" + text + (items.size() == 1 ? ",)" : ")");
}

std::string extent_text(Value extent) {
  if (const auto bits = extent.constant_value()) return aasm::to_text(DType::I64, *bits);
  if (extent.op() == Op::Max && extent.operand(1).constant_value()) extent = extent.operand(0);
  if (extent.op() == Op::Cast) extent = extent.operand(0);
  const std::vector<aasm::Input>& inputs = trace_state().inputs;
  const std::uint64_t imm = extent.graph->imm(extent.id);
  if (extent.op() == Op::Param) return inputs[imm].name;
  if (extent.op() != Op::Extent) return "?";
  return fmt::format("{}.shape[{}]", inputs[aasm::field_input(imm)].name, aasm::field_axis(imm));
}

// The message with each "{}" replaced by the text of the next shape.
template <class Text>
std::string with_shapes(std::string message, const std::vector<Values>& shapes, Text text_of) {
  std::size_t from = 0;
  for (const Values& shape : shapes) {
    const std::string text = text_of(shape);
    from = message.find("{}", from);
    message.replace(from, 2, text);
    from += text.size();
  }
  return message;
}

}  // namespace

Value whole_number(const Tensor& x, std::string_view what) {
  if (x.ndim() != 0) {
    fail(fmt::format("{} must be one number, not a tensor of shape {}", what,
                     shape_text(shape_of(x))));
  }
  const Value value = value_of(x);
  if (value.type() == DType::Bool) fail(fmt::format("{} must be a number, not a bool", what));
  if (aasm::is_float(value.type())) {
    refuse_variable(value, what);
    require(floor(value) == value, fmt::format("{} must be a whole number, not {{}}", what),
            {value});
  }
  if (aasm::is_float(value.type()) || value.type() == DType::U64) {
    require(abs(cast(value, DType::F64)) < 0x1p63, fmt::format("{{}} is too large for {}", what),
            {value});
  }
  return simplified(cast(value, DType::I64));
}

Value as_extent(Value count) {
  auto& extents = trace_state().extents;
  count = simplified(count);
  if (extents.contains(count.id)) return count;
  const Value extent = simplified(max(count, 0));
  extents.insert(extent.id);
  return extent;
}

Value extent_of(const Tensor& size) {
  const Value count = whole_number(size, "a size");
  if (trace_state().extents.contains(count.id)) return count;
  if (!aasm::known_before_launch(count)) {
    fail(
        "a size cannot depend on array elements, draws or a value that a loop changes; use the "
        "largest size, and mask with where, or select with x[mask]");
  }
  require(count >= 0, "a size cannot be negative, but this one is {}", {count});
  return as_extent(count);
}

Values extents_of(const Shape& shape) {
  require_rank(shape.size());
  Values extents;
  for (const Tensor& size : shape) extents.push_back(extent_of(size));
  require_size(extents);
  return extents;
}

void require_rank(std::size_t rank) {
  if (rank > kMaxRank) {
    fail(fmt::format("a tensor may have at most {} axes, and this one has {}", kMaxRank, rank));
  }
}

void require_size(const Values& shape) {
  require_rank(shape.size());
  // An empty axis counts as one, so that no product of some of the extents overflows either.
  std::optional<Value> product;
  for (const Value extent : shape) {
    const Value factor = cast(max(extent, 1), DType::F64);
    product = product ? *product * factor : factor;
  }
  if (product) require_of_shapes(*product < kMaxElements, "the shape {} is too large", {shape});
}

void require_of_shapes(Value condition, const std::string& message,
                       const std::vector<Values>& shapes) {
  if (is_true(condition)) return;
  if (is_false(condition)) fail(with_shapes(message, shapes, shape_text));
  Values extents;
  const auto pattern = [&](const Values& shape) {
    extents.insert(extents.end(), shape.begin(), shape.end());
    return tuple_text(std::vector<std::string>(shape.size(), "{}"));
  };
  const std::string text = with_shapes(message, shapes, pattern);
  require_shape(condition, text, extents);
}

Value element_count(const Values& shape) {
  Value count = i64(1);
  for (const Value extent : shape) count = simplified(count * extent);
  trace_state().extents.insert(count.id);
  return count;
}

Value flat_index(const Values& shape) {
  return aasm::ravel(Trace::current().graph(), aasm::indices(shape), shape);
}

Value element_at(Value value, const Values& shape, const Values& index) {
  const Values axes = aasm::indices(shape);
  std::vector<aasm::Binding> bindings;
  for (std::size_t k = 0; k < axes.size(); ++k) bindings.push_back({axes[k], index[k]});
  return aasm::at(value, bindings);
}

Flattening flatten_axes(const Values& shape, const std::vector<bool>& chosen) {
  const Values index = aasm::indices(shape);
  Values extents;
  Values axes;
  std::size_t position = shape.size();
  for (std::size_t k = 0; k < shape.size(); ++k) {
    if (!chosen[k] || is_unit(shape[k])) continue;
    extents.push_back(shape[k]);
    axes.push_back(index[k]);
    position = shape.size() - 1 - k;
  }
  const Value count = element_count(extents);
  const bool last = chosen.empty() || chosen.back();
  Flattening flat{aasm::axis(position, count), count,
                  last ? aasm::Order::Strided : aasm::Order::InOrder};
  const Values parts = aasm::unravel(flat.axis, extents);
  for (std::size_t k = 0; k < axes.size(); ++k) flat.bindings.push_back({axes[k], parts[k]});
  return flat;
}

std::vector<bool> chosen_axes(const Axes& axes, std::size_t rank) {
  std::vector<bool> chosen(rank, !axes.list);
  for (const int axis : axes.list.value_or(std::vector<int>{})) {
    const std::size_t number = axis_number(axis, rank);
    if (chosen[number]) fail(fmt::format("axis {} is named twice", number));
    chosen[number] = true;
  }
  return chosen;
}

std::size_t axis_number(int axis, std::size_t rank) {
  const int count = static_cast<int>(rank);
  if (axis < -count || axis >= count) {
    fail(fmt::format("axis {} is out of range for a tensor with {} {}", axis, rank,
                     rank == 1 ? "axis" : "axes"));
  }
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::string shape_text(const Values& shape) {
  std::vector<std::string> items;
  for (const Value extent : shape) items.push_back(extent_text(extent));
  return tuple_text(items);
}

}  // namespace catenc::front
