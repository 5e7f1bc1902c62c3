#include "front/operations/interpolation.h"
#include "front/trace/slopes.h"

#include <cmath>

namespace catenc::front {

// a + (b - a) t is the more accurate form. The weighted mean takes over where b - a is not finite.
Value interpolate(Value a, Value b, Value t) {
  const Value gap = b - a;
  const Value from_nearer_end = select(t < 0.5, a + gap * t, b - gap * (1 - t));
  const Value x = select((t == 0) | (a == b), a,
                         select(abs(gap) < INFINITY, from_nearer_end, a * (1 - t) + b * t));
  return differentiated_as(x, [&] { return a * (1 - t) + b * t; });
}

// Overflow and infinite ends are dealt with in the scalars `start`, `step` and `scale`, so that no
// point costs a division.
Value evenly_spaced(Value first, Value last, Value index, Value gaps) {
  // The ends are scaled by a power of two if the span would overflow, or the step round to 0.
  const Value count = cast(gaps, DType::F64);
  const Value span = last - first;
  const Value underflows = (span != 0) & (span / count == 0);
  const Value scale =
      simplified(select(abs(span) == INFINITY, 2.0, select(underflows, 0x1p-128, like(span, 1))));

  const Value is_finite = (abs(first) < INFINITY) & (abs(last) < INFINITY);
  const Value start = simplified(select(is_finite, first / scale, first + last));
  const Value step = simplified(select(is_finite, (last / scale - start) / count, 0));
  const Value point = (cast(index, DType::F64) * step + start) * scale;
  const Value x = select(index == gaps, last, select(index == 0, 0 * step + first, point));
  return differentiated_as(x, [&] { return first + span * (cast(index, DType::F64) / count); });
}

}  // namespace catenc::front
