#include "front/trace/checks.h"

#include <algorithm>

#include "front/algorithms/reducers.h"
#include "front/trace/broadcast.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

bool has_axes(Value x) { return !x.graph->axes(x.id).empty(); }

bool varies_with_a_step(Value x) { return x.graph->free(x.id).size() > x.graph->axes(x.id).size(); }

bool is_constant(Value x) { return x.constant_value().has_value(); }

void add_to(TracedBody& body, PendingCheck check) {
  TraceState& state = trace_state();
  if (!has_axes(check.failed) && std::ranges::none_of(check.values, has_axes)) {
    check.failed = check.failed & (element_count(check.shape) > 0);
    check.shape.clear();
  }
  check.failed = simplified(check.failed);
  if (state.facts.of(check.failed.id).high == 0) return;

  for (Value& value : check.values) value = simplified(value);
  if (&body == state.bodies.data() && check.shape.empty() && is_true(check.failed) &&
      std::ranges::all_of(check.values, is_constant)) {
    std::vector<aasm::Bits> bits;
    for (const Value value : check.values) bits.push_back(state.graph->imm(value.id));
    throw aasm::failure(*state.graph,
                        {check.failed.id, check.message, aasm::ids(check.values), check.position},
                        bits);
  }

  const CheckKey key{check.failed.id, aasm::ids(check.shape)};
  if (state.bodies[0].checked.contains(key) || !body.checked.insert(key).second) return;
  body.checks.push_back(std::move(check));
}

}  // namespace

void add_check(PendingCheck check) { add_to(trace_state().bodies.back(), std::move(check)); }

void require(Value condition, const std::string& message, const Values& values,
             const Values& shape) {
  add_check({~condition, shape, message, values, Trace::current().position()});
}

void require(const Tensor& condition, const std::string& message, const Tensors& values) {
  const Values& shape = shape_of(condition);
  Values elements;
  for (const Tensor& value : values) elements.push_back(broadcast_value(value, shape));
  require(truth(condition), message, elements, shape);
}

void require_shape(Value condition, const std::string& message, const Values& values) {
  TraceState& state = trace_state();
  const bool hoists = is_true(state.bodies.back().taken) && !varies_with_a_step(condition);
  Values shown = values;
  for (Value& value : shown) {
    // An extent that changes from step to step has no value yet, so it is shown as -1.
    if (hoists && varies_with_a_step(value)) value = i64(-1);
  }
  add_to(hoists ? state.bodies.front() : state.bodies.back(),
         {~condition, {}, message, shown, state.position});
}

Value refit(Value index, Value extent) {
  const TraceState& state = trace_state();
  const bool checked_first = is_true(state.bodies.back().taken) && !varies_with_a_step(index) &&
                             !varies_with_a_step(extent);
  return checked_first ? index : clamped(index, extent);
}

Value clamped(Value index, Value extent) {
  const Value last = simplified(cast(max(extent - 1, 0), DType::U64));
  if (last.constant_value() == aasm::Bits{0}) return i64(0);
  return simplified(cast(min(cast(index, DType::U64), last), DType::I64));
}

PendingCheck to_scalar(const PendingCheck& check) {
  if (check.shape.empty()) return check;
  const Flattening flat = flatten_axes(check.shape, std::vector(check.shape.size(), true));
  Values elements{flat.elements(check.failed), flat.axis};
  std::vector<DType> types;
  for (const Value value : check.values) {
    if (!has_axes(value)) continue;
    elements.push_back(flat.elements(value));
    types.push_back(value.type());
  }
  const Values first = aasm::reduce(flat.axis, elements, first_true_reducer(types), flat.order);

  PendingCheck scalar{first[0] != kNoIndex, {}, check.message, {}, check.position};
  std::size_t next = 1;
  for (const Value value : check.values) {
    scalar.values.push_back(has_axes(value) ? first[next++] : value);
  }
  return scalar;
}

}  // namespace catenc::front

namespace catenc {

void check(const Tensor& condition, const std::string& message) {
  front::require(condition, message);
}

}  // namespace catenc
