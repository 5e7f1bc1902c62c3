// Comparisons, and the operations that choose between operands.
#include "front/operations/elementwise.h"
#include "front/trace/broadcast.h"
#include "front/trace/shapes.h"

namespace catenc {
namespace {

using namespace front;
using aasm::Op;

// Compares the true values of integers of any two types.
Value compare_exactly(Op op, Value a, Value b) {
  const auto negative = [](Value x) { return cast(x < 0, DType::I8); };
  const Value same_sign = negative(a) == negative(b);
  return select(same_sign, apply(op, {cast(a, DType::U64), cast(b, DType::U64)}),
                apply(op, {negative(b), negative(a)}));
}

// A weak integer is narrowed to the tensor's type. If it does not fit, it lies on the same side of
// every element as it does of 0.
Value compare_narrowly(Op op, Value a, Value b, bool first_is_weak) {
  const Value weak = first_is_weak ? a : b;
  const DType type = first_is_weak ? b.type() : a.type();
  const Value zero = like(weak, 0);
  const Value outside = first_is_weak ? apply(op, {weak, zero}) : apply(op, {zero, weak});
  const Value inside = apply(op, {simplified(cast(a, type)), simplified(cast(b, type))});
  return simplified(select(fits(weak, type), inside, outside));
}

Tensor compare(Op op, const Tensor& a, const Tensor& b) {
  Type type = common_type({a, b});
  const bool integers = aasm::is_integer(a.dtype()) && aasm::is_integer(b.dtype());
  const bool one_weak = is_weak(a) != is_weak(b);
  const bool no_common_type = aasm::is_signed(a.dtype()) != aasm::is_signed(b.dtype()) &&
                              (a.dtype() == DType::U64 || b.dtype() == DType::U64);
  if (integers && (one_weak || no_common_type)) {
    const Values shape = common_shape({a, b}, "compare");
    const Value x = broadcast_value(a, shape);
    const Value y = broadcast_value(b, shape);
    const Value result =
        one_weak ? compare_narrowly(op, x, y, is_weak(a)) : compare_exactly(op, x, y);
    return elementwise_result(result, shape, type.weak, {a, b});
  }
  const auto weak_integer = [](const Tensor& x) {
    return is_weak(x) && aasm::is_integer(x.dtype());
  };
  if (type.dtype == DType::F16 && (weak_integer(a) || weak_integer(b))) type.dtype = DType::F32;
  return elementwise({a, b}, type, "compare", [&](const Values& x) {
    const DType ordered = x[0].type() == DType::Bool ? DType::U8 : x[0].type();
    return apply(op, {cast(x[0], ordered), cast(x[1], ordered)});
  });
}

Value lesser(Value a, Value b) { return a.type() == DType::Bool ? a & b : min(a, b); }
Value greater(Value a, Value b) { return a.type() == DType::Bool ? a | b : max(a, b); }

}  // namespace

Tensor operator==(Tensor a, Tensor b) { return compare(Op::Eq, a, b); }
Tensor operator!=(Tensor a, Tensor b) { return compare(Op::Ne, a, b); }
Tensor operator<(Tensor a, Tensor b) { return compare(Op::Lt, a, b); }
Tensor operator<=(Tensor a, Tensor b) { return compare(Op::Le, a, b); }
Tensor operator>(Tensor a, Tensor b) { return compare(Op::Lt, b, a); }
Tensor operator>=(Tensor a, Tensor b) { return compare(Op::Le, b, a); }

Tensor operator!(Tensor x) { return elementwise_result(~truth(x), shape_of(x), is_weak(x), {x}); }

Tensor where(Tensor condition, Tensor a, Tensor b) {
  const Type type = common_type({a, b});
  const Values shape = common_shape({condition, a, b}, "choose between");
  const Value chosen = broadcast_value(convert(condition, {DType::Bool}), shape);
  const Value if_true = broadcast_value(convert(a, type), shape);
  const Value if_false = broadcast_value(convert(b, type), shape);
  return elementwise_result(select(chosen, if_true, if_false), shape, type.weak, {condition, a, b});
}

Tensor minimum(Tensor a, Tensor b) {
  return elementwise({a, b}, common_type({a, b}), "compare",
                     [](const Values& x) { return lesser(x[0], x[1]); });
}

Tensor maximum(Tensor a, Tensor b) {
  return elementwise({a, b}, common_type({a, b}), "compare",
                     [](const Values& x) { return greater(x[0], x[1]); });
}

Tensor clip(Tensor x, Tensor low, Tensor high) {
  return elementwise({x, low, high}, common_type({x, low, high}), "clip",
                     [](const Values& v) { return lesser(greater(v[0], v[1]), v[2]); });
}

}  // namespace catenc
