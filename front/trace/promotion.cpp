#include "front/trace/promotion.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::is_float;
using aasm::is_integer;
using aasm::is_signed;
using aasm::width;

constexpr int kLargestF16 = 65504;

// Bools, integers, floats: each can hold the kinds before it.
int kind_of(DType type) { return is_float(type) ? 2 : is_integer(type) ? 1 : 0; }

DType promote_strong(DType a, DType b) {
  if (kind_of(a) != kind_of(b)) return kind_of(a) > kind_of(b) ? a : b;
  if (a != b && aasm::is_half(a) && aasm::is_half(b)) return DType::F32;
  if (is_signed(a) == is_signed(b)) return width(a) > width(b) ? a : b;
  const auto [with_sign, without] = is_signed(a) ? std::pair(a, b) : std::pair(b, a);
  if (without == DType::U64) return DType::F64;
  return aasm::integer_type(std::max(width(with_sign), 2 * width(without)), true);
}

}  // namespace

Type type_of(const Tensor& x) { return {x.dtype(), is_weak(x)}; }

Type promote(Type a, Type b) {
  if (!a.weak && !b.weak) return {promote_strong(a.dtype, b.dtype)};
  if (a.weak && b.weak) {
    if (kind_of(a.dtype) == kind_of(b.dtype)) return a.dtype == DType::U64 ? a : b;
    return kind_of(a.dtype) > kind_of(b.dtype) ? a : b;
  }
  const auto [weak, strong] = a.weak ? std::pair(a, b) : std::pair(b, a);
  if (kind_of(weak.dtype) <= kind_of(strong.dtype)) return strong;
  return {weak.dtype, is_float(weak.dtype)};
}

Type common_type(const Tensors& tensors) {
  // The strong types meet first, so that the order of the operands does not matter.
  std::optional<Type> strong;
  Type weak{DType::Bool, true};
  for (const Tensor& x : tensors) {
    const Type type = type_of(x);
    if (type.weak) {
      weak = promote(weak, type);
    } else {
      strong = promote(strong.value_or(type), type);
    }
  }
  return strong ? promote(*strong, weak) : weak;
}

Type floating(Type type) { return is_float(type.dtype) ? type : Type{DType::F64, true}; }

NumpyFloats::NumpyFloats()
    : default_(&trace_state().default_float),
      before_(std::exchange(*default_, Trace::current().options().real.value_or(DType::F64))) {}

DType concrete(Type type) {
  return type.weak && is_float(type.dtype) ? default_float() : type.dtype;
}

Value fits(Value x, DType type) {
  const DType from = x.type();
  Value inside = truth_value(true);
  if (aasm::highest(type) < aasm::highest(from)) inside = x <= aasm::highest(type);
  if (is_signed(from) && (!is_signed(type) || width(type) < width(from))) {
    inside = inside & (x >= aasm::to_int(type, aasm::lowest(type)));
  }
  return simplified(inside);
}

Tensor convert(const Tensor& x, Type type) {
  const Type from = type_of(x);
  if (from == type) return x;
  if (type.dtype == DType::F64 && has_digits(x)) {
    Tensor wide = x;
    widen(wide);
    return convert(wide, type);
  }
  const Value value = value_of(x);
  if (from.weak && is_integer(from.dtype) && (is_integer(type.dtype) || type.dtype == DType::F16)) {
    const Value inside = is_integer(type.dtype) ? fits(value, type.dtype)
                                                : abs(cast(value, DType::F64)) <= kLargestF16;
    require(inside,
            fmt::format("{{}} does not fit in {}; use a wider type", aasm::name(type.dtype)),
            {value}, shape_of(x));
  }
  return make_like(x, cast(value, type.dtype), type.weak);
}

Value truth(const Tensor& x) {
  const Value value = value_of(x);
  return value.type() == DType::Bool ? value : value != 0;
}

}  // namespace catenc::front

catenc::DType catenc::detail::default_float() { return front::trace_state().default_float; }
