// Looking values up among edges: digitize and interp.
#include "front/operations/edges.h"

#include <catenc/statistics.h>
#include <fmt/format.h>

#include "front/operations/matrices.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {
namespace {

using namespace front;

Value interp_end(const std::optional<Tensor>& given, Value otherwise) {
  if (given && given->ndim() != 0) fail("interp: 'left' and 'right' must each be one number");
  return given ? value_of(convert(*given, {otherwise.type()})) : otherwise;
}

// x % period, where a whole turn is no jump.
Tensor within_period(const Tensor& x, const Tensor& period) {
  return differentiated_as(x % period, [&] { return x - hold(floor_divide(x, period)) * period; });
}

// The points within one period, in order, and one more at each end from the neighbouring periods.
std::pair<Tensor, Tensor> one_period(const Tensor& xp, const Tensor& fp, const Tensor& period) {
  const Tensor wrapped = within_period(xp, period);
  const Tensor order = argsort(hold(wrapped));
  const Tensor xs = wrapped[order];
  const Tensor ys = fp[order];
  const Slice first{.stop = 1};
  const Slice last{.start = -1};
  return {concatenate({xs[last] - period, xs, xs[first] + period}),
          concatenate({ys[last], ys, ys[first]})};
}

}  // namespace

Value front::item_of(const Tensor& vector, Value k) {
  return element_at(value_of(vector), shape_of(vector), {clamped(k, shape_of(vector)[0])});
}

Value front::holds_for_each(Value count, const std::function<Value(Value)>& holds) {
  const Value step = aasm::new_step(count);
  const Value next = holds(step);
  const Values axes = aasm::values(*next.graph, next.graph->axes(next.id));
  const aasm::Carry go{aasm::carried(step, 0, DType::Bool, axes), truth_value(true), next};
  return aasm::close_loop(step, {&go, 1})[0];
}

Value front::never_falls(const Tensor& edges) {
  const Tensor numbers = edges.dtype() == DType::Bool ? astype(edges, DType::U8) : edges;
  return holds_for_each(shape_of(edges)[0],
                        [&](Value k) { return item_of(numbers, k) <= item_of(numbers, k + 1); });
}

void front::require_vector(const Tensor& x, std::string_view what) {
  if (x.ndim() == 1) return;
  fail(fmt::format("{} must be a vector, not a tensor of shape {}", what, shape_text(shape_of(x))));
}

Type front::comparing_type(const Tensor& x, const Tensor& edges) {
  if (aasm::is_float(x.dtype()) != aasm::is_float(edges.dtype())) {
    return {aasm::is_float(x.dtype()) && is_weak(edges) ? x.dtype() : DType::F64};
  }
  return promote({x.dtype()}, {edges.dtype()});
}

Tensor added::digitize(Tensor x, Tensor bins, bool right) {
  const JumpName named("digitize");
  require_vector(bins, "digitize: 'bins'");
  const Type type = comparing_type(x, bins);
  const Tensor edges = convert(bins, type);
  const Tensor falls = make_tensor(simplified(item_of(edges, i64(-1)) < item_of(edges, i64(0))));
  const Tensor rising = where(falls, flip(edges), edges);
  require(never_falls(rising), "digitize: 'bins' must rise or fall all the way, and hold no NaN");
  const Tensor place = searchsorted(rising, convert(x, type), !right);
  return derived(where(falls, bins.size() - place, place), {x, bins});
}

Tensor added::interp(Tensor x, Tensor xp, Tensor fp, const std::optional<Tensor>& left,
                     const std::optional<Tensor>& right, const std::optional<Tensor>& period) {
  require_vector(xp, "interp: 'xp'");
  require_vector(fp, "interp: 'fp'");
  const Value count = shape_of(xp)[0];
  require_of_shapes(simplified(count == shape_of(fp)[0]) & (count > 0),
                    "interp: 'xp' and 'fp' need the same length, of 1 or more, not {} and {}",
                    {shape_of(xp), shape_of(fp)});
  const Type type = at_least_default(common_type({x, xp, fp}));
  const Tensor points = convert(x, type);
  const Tensor xs = convert(xp, type);
  const Tensor ys = convert(fp, type);
  if (period) {
    if (period->ndim() != 0) fail("interp: 'period' must be one number");
    const Tensor length = abs(convert(*period, type));
    require(length > 0, "interp: 'period' cannot be {}", {length});
    const auto [wrapped_xs, wrapped_ys] = one_period(xs, ys, length);
    return derived(interp(within_period(points, length), wrapped_xs, wrapped_ys), {x, xp, fp});
  }
  require(never_falls(xs),
          "interp: 'xp' must rise and hold no NaN; sort the points by argsort(xp)");

  const Value at = value_of(points);
  const Value after = value_of(searchsorted(hold(xs), hold(points), true));
  const Value x0 = item_of(xs, after - 1);
  const Value y0 = item_of(ys, after - 1);
  const Value x1 = item_of(xs, after);
  const Value y1 = item_of(ys, after);
  // As in NumPy, an end that is infinite gives way to the other.
  const Value slope = (y1 - y0) / (x1 - x0);
  Value y = slope * (at - x0) + y0;
  y = select(y == y, y, select(y0 == y1, y0, slope * (at - x1) + y1));
  y = select(at == x0, y0, select(after == count, interp_end(right, y0), y));
  y = select(at != at, at, select(after == 0, interp_end(left, y1), y));
  y = differentiated_as(y, [&] {
    Value line = select(after == 0, y1, select(after == count, y0, slope * (at - x0) + y0));
    // The only jumps are to a `left` or a `right` that is given.
    if (right) line = select(at > item_of(xs, count - 1), interp_end(right, y0), line);
    return left ? select(at < item_of(xs, i64(0)), interp_end(left, y1), line) : line;
  });
  return derived(make_tensor(y, shape_of(x), type.weak), {x, xp, fp});
}

}  // namespace catenc
