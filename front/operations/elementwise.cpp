#include "front/operations/elementwise.h"

#include "front/trace/broadcast.h"
#include "front/trace/draw_order.h"
#include "front/trace/shapes.h"

namespace catenc::front {

Tensor elementwise(Parameters operands, Type type, std::string_view verb,
                   const std::function<Value(const Values&)>& compute) {
  const Values shape = common_shape(Tensors(operands.begin(), operands.end()), verb);
  Values values;
  for (const Tensor& x : operands) values.push_back(broadcast_value(convert(x, type), shape));
  Value result = compute(values);
  // A weak integer is u64 only when it is above the range of i64. A constant result that is back in
  // that range, such as 2**63 - 1, is i64 again.
  const std::optional<aasm::Bits> bits = simplified(result).constant_value();
  if (type.weak && result.type() == DType::U64 && bits && *bits >> 63 == 0) {
    result = cast(result, DType::I64);
  }
  return elementwise_result(result, shape, type.weak, operands);
}

Tensor elementwise_result(Value value, const Values& shape, bool weak, Parameters operands) {
  Layout layout = computed_from(shape, layouts_of({operands.begin(), operands.end()}));
  weak = weak && (shape.empty() || value.type() != DType::Bool);
  return derived(make_laid_out(value, std::move(layout), weak), operands);
}

Type numeric(Type type) { return type.dtype == DType::Bool ? Type{DType::I64, type.weak} : type; }

}  // namespace catenc::front
