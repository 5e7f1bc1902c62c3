// Extents and axis numbers. An extent is an i64 that is known before launch and never
// negative. Equal sizes are one node where that can be seen, and are checked where it cannot.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "front/trace/trace.h"

namespace catenc::front {

// A scalar that is an integer or a whole float, as an i64. `what` names it in errors: "a size".
Value whole_number(const Tensor& x, std::string_view what);

// The extent for a size that the user gave, and the shape for several. Both are checked, and a
// shape's number of elements is then below 2^61.
Value extent_of(const Tensor& size);
Values extents_of(const Shape& shape);

// An i64 that is known before launch as an extent, with no check: 0 if it is negative.
Value as_extent(Value count);

// Refuses a shape, made of other shapes' extents, whose rank or number of elements is too large.
void require_size(const Values& shape);
void require_rank(std::size_t rank);

// The product of the extents.
Value element_count(const Values& shape);

// The row-major position of each element: an i64 over indices(shape).
Value flat_index(const Values& shape);

// The value, which is over indices(shape), at an index for each axis. They must be in range.
Value element_at(Value value, const Values& shape, const Values& index);

// Some axes of a shape merged into one, in row-major order, for a reduction to run along. Equal
// shapes and axes give the same Axis node, which lets their reductions share a pass.
struct Flattening {
  Value axis;
  Value count;
  aasm::Order order;
  std::vector<aasm::Binding> bindings;

  // A value over indices(shape), over `axis` and the other axes, which keep their positions.
  [[nodiscard]] Value elements(Value value) const { return aasm::at(value, bindings); }
};
Flattening flatten_axes(const Values& shape, const std::vector<bool>& chosen);

// For each axis, whether it is among these. Refuses one that is named twice.
std::vector<bool> chosen_axes(const Axes& axes, std::size_t rank);

inline bool is_unit(Value extent) { return extent.constant_value() == aasm::Bits{1}; }

// Also true of the extent of a slice such as x[:1], which has one element unless `x` is empty.
inline bool at_most_one(Value extent) {
  return is_unit(extent) || (extent.op() == aasm::Op::Min && is_unit(extent.operand(1)));
}

// An axis counted from the first, given one that may be negative.
std::size_t axis_number(int axis, std::size_t rank);

// A scalar check on extents, whose message has a "{}" for each shape. If constants decide that it
// fails, it throws at once, even in a branch.
void require_of_shapes(Value condition, const std::string& message,
                       const std::vector<Values>& shapes);

// "(3, n)" for an error at trace time, with "?" for an extent that has no short name.
std::string shape_text(const Values& shape);

}  // namespace catenc::front
