#include "front/operations/interpolation.h"

#include <cmath>

namespace catenc::front {
namespace {

// Less accurate than adding a share of b - a, but it does not need that difference to be finite.
Value weighted_mean(Value a, Value b, Value t) {
  return select(t == 0, a, a * (1 - t) + b * t);  // 0 * inf is NaN
}

}  // namespace

Value interpolate(Value a, Value b, Value t) {
  const Value gap = b - a;
  const Value from_nearer_end = select(t < 0.5, a + gap * t, b - gap * (1 - t));
  return select((t == 0) | (a == b), a,
                select(abs(gap) < INFINITY, from_nearer_end, weighted_mean(a, b, t)));
}

Value evenly_spaced(Value first, Value last, Value index, Value gaps) {
  const Value span = settled(last - first);
  const Value count = cast(gaps, DType::F64);
  const Value step = settled(span / count);
  const Value k = cast(index, DType::F64);
  // A step rounds to 0 where the ends are only a few subnormals apart.
  const Value offset = settled(select(settled(step == 0), k / count * span, k * step));
  const Value inner = settled(
      select(settled(abs(span) < INFINITY), offset + first, weighted_mean(first, last, k / count)));
  return select(index == gaps, last, inner);
}

}  // namespace catenc::front
