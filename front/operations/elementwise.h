// The steps of every elementwise operation: convert, broadcast, compute.
#pragma once

#include <functional>
#include <string_view>

#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"

namespace catenc::front {

// Converts the operands to `type` while they are still small, broadcasts them, and gives them to
// `compute`. The result is weak if the type is. `verb` goes in errors: "cannot add shapes ...".
Tensor elementwise(Parameters operands, Type type, std::string_view verb,
                   const std::function<Value(const Values&)>& compute);

// Its last step, for a value over indices(shape). Bools with axes are never weak.
Tensor elementwise_result(Value value, const Values& shape, bool weak, Parameters operands);

// The type of arithmetic that means nothing on bools, which count as i64 for it.
Type numeric(Type type);

}  // namespace catenc::front
