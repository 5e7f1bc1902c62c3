#include "front/operations/elementwise.h"

#include "front/shapes.h"

namespace catenc::front {

Tensor elementwise(Parameters operands, Type type, std::string_view verb,
                   const std::function<Value(const Values&)>& compute) {
  Values shape = common_shape(Tensors(operands.begin(), operands.end()), verb);
  Values values;
  for (const Tensor& x : operands) values.push_back(broadcast_value(convert(x, type), shape));
  Value result = compute(values);
  // A weak u64 stands for a literal beyond i64, so a constant that is back in range is one no more.
  const std::optional<aasm::Bits> bits = settled(result).constant_value();
  if (type.weak && result.type() == DType::U64 && bits && *bits >> 63 == 0) {
    result = cast(result, DType::I64);
  }
  const bool weak = type.weak && (shape.empty() || result.type() != DType::Bool);
  return derived(make_tensor(result, std::move(shape), weak), operands);
}

Type numeric(Type type) { return type.dtype == DType::Bool ? Type{DType::I64, type.weak} : type; }

}  // namespace catenc::front
