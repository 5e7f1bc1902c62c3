// Extents, broadcasting and axis numbers. An extent is an i64 that is known before launch and never
// negative. Equal sizes are one node where that can be seen, and are checked where it cannot.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "front/trace.h"

namespace catenc::front {

// A scalar that is an integer or a whole float, as an i64. `what` names it in errors: "a size".
Value whole_number(const Tensor& x, std::string_view what);

// The extent for a size that the user gave, and the shape for several. Both are checked, and a
// shape's number of elements is then below 2^62.
Value extent_of(const Tensor& size);
Values extents_of(const Shape& shape);

// Refuses a shape, made of other shapes' extents, whose rank or number of elements is too large.
void require_size(const Values& shape);

// The product of the extents.
Value element_count(const Values& shape);

// The row-major position of each element: an i64 over indices(shape).
Value flat_index(const Values& shape);

// The shape that they all broadcast to. `verb` goes in the error: "cannot add shapes ...".
Values common_shape(const std::vector<Values>& shapes, std::string_view verb = "broadcast");
Values common_shape(const Tensors& tensors, std::string_view verb = "broadcast");

// The elements of `x` over indices(shape). Checks that it broadcasts to that shape.
Value broadcast_value(const Tensor& x, const Values& shape);

// The value, which is over indices(shape), at an index for each axis. They must be in range.
Value element_at(Value value, const Values& shape, const Values& index);

// An axis counted from the first, given one that may be negative.
std::size_t axis_number(int axis, std::size_t rank);

// "(3, n)" for an error at trace time, with "?" for an extent that has no short name.
std::string shape_text(const Values& shape);

}  // namespace catenc::front
