// Points between two f64 ends. They have NumPy's bits wherever its formulas work, and are also
// right where an end is infinite or the difference of the ends overflows. Between -inf and inf
// there is only NaN.
#pragma once

#include "front/trace/trace.h"

namespace catenc::front {

// The point a share `t` of the way from a to b, for t in [0, 1).
Value interpolate(Value a, Value b, Value t);

// Point `index` of those that cut [first, last] into `gaps` equal parts. Both are i64.
Value evenly_spaced(Value first, Value last, Value index, Value gaps);

}  // namespace catenc::front
