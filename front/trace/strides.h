// Questions about strides and extents, which are i64 scalars that may be known only at run time.
#pragma once

#include "front/trace/trace.h"

namespace catenc::front {

// Whether outer == inner * extent for all sizes, so that two axes can be stepped through as one.
bool continues(Value outer, Value inner, Value extent);

// Whether cutting two shapes of one size in front of these axes gives parts of equal size, for all
// sizes: (n, 6) before axis 1 and (n, 2, 3) before axis 1.
bool cuts_alike(const Values& a, std::size_t a_axis, const Values& b, std::size_t b_axis);

// A scalar bool: strides can describe these elements in another shape, in row-major order.
Value reshapes_in_place(const Values& from, const Values& strides, const Values& to);

}  // namespace catenc::front
