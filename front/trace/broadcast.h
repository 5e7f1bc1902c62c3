// Broadcasting, by NumPy's rules, for sizes that may be known only at run time.
//
// To stretch an axis of 1 takes no operation, since the value does not mention that axis. Two other
// extents must be equal. If they are different nodes, as in ones(n) + ones(m), one of them becomes
// the result's, and a check makes sure that the other equals it.
#pragma once

#include <string_view>
#include <vector>

#include "front/trace/trace.h"

namespace catenc::front {

// The shape that they all broadcast to. `verb` goes in the error: "cannot add shapes ...".
Values common_shape(const std::vector<Values>& shapes, std::string_view verb = "broadcast");
Values common_shape(const Tensors& tensors, std::string_view verb = "broadcast");

// The elements of `x` over indices(shape). Checks that it broadcasts to that shape.
Value broadcast_value(const Tensor& x, const Values& shape);

// The index in `from` that each element of `to` takes, after the same check.
Values broadcast_index(const Values& from, const Values& to);

}  // namespace catenc::front
