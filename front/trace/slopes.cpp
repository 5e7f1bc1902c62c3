#include "front/trace/slopes.h"

#include <algorithm>

#include "aasm/grad/marks.h"
#include "front/trace/broadcast.h"
#include "front/trace/derivatives.h"
#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

bool may_have_derivative(DType type) { return differentiates() && aasm::is_float(type); }

// A new tensor, with the mark on its elements and on their digits.
Tensor with_mark(const Tensor& x, const std::function<Value(Value)>& mark) {
  Contents contents = contents_of(x);
  contents.value = mark(contents.value);
  if (contents.unrounded) contents.unrounded = mark(*contents.unrounded);
  return make_holding(contents, layout_of(x), is_weak(x));
}

void name_jumps(std::string_view name) {
  trace_state().derivatives->places.move_to({Trace::current().position(), name});
}

}  // namespace

Value hold(Value x) { return may_have_derivative(x.type()) ? aasm::held(x) : x; }

Tensor hold(const Tensor& x) {
  return may_have_derivative(x.dtype()) ? with_mark(x, aasm::held) : x;
}

Value jump(Value x, std::string_view name) {
  if (!may_have_derivative(x.type())) return x;
  const JumpName named(name);
  return aasm::stepwise(x);
}

void jump(std::initializer_list<std::reference_wrapper<Tensor>> operands, std::string_view name) {
  for (Tensor& x : operands) {
    if (may_have_derivative(x.dtype())) x = with_mark(x, [&](Value v) { return jump(v, name); });
  }
}

JumpName::JumpName(std::string_view name)
    : is_outermost_(differentiates() && trace_state().derivatives->places.current().jump.empty()) {
  if (is_outermost_) name_jumps(name);
}

JumpName::~JumpName() {
  if (is_outermost_) name_jumps({});
}

Value differentiated_as(Value x, const std::function<Value()>& formula) {
  return with_slopes(x, [&] { return Slopes{{formula(), like(x, 1)}}; });
}

Tensor differentiated_as(const Tensor& x, const std::function<Tensor()>& formula) {
  if (!may_have_derivative(x.dtype())) return x;
  const Value smooth = broadcast_value(formula(), shape_of(x));
  return with_mark(x, [&](Value v) { return differentiated_as(v, [&] { return smooth; }); });
}

Value with_slopes(Value x, const std::function<Slopes()>& slopes) {
  if (!may_have_derivative(x.type())) return x;
  const Slopes given = slopes();
  // A constant may serve as a size, which the marks would make it unfit for.
  const auto is_constant = [](const Slope& each) {
    return simplified(each.parameter).constant_value().has_value();
  };
  if (std::ranges::all_of(given, is_constant)) return x;
  const DType type = x.type();
  x = aasm::held(x);
  for (const auto [parameter, slope] : given)
    x = aasm::with_slope(x, cast(parameter, type), cast(slope, type));
  return x;
}

}  // namespace catenc::front
