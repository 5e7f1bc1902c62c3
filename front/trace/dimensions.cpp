#include "front/trace/dimensions.h"

#include "aasm/random/sobol.h"
#include "front/trace/trace_state.h"

namespace catenc::front {

Dimensions Dimensions::exactly(Value count) {
  return {simplified(cast(count, DType::U64)),
          simplified(min(cast(count, DType::F64), aasm::kUnboundedDimensions))};
}

Dimensions operator+(const Dimensions& a, const Dimensions& b) {
  if (!a || !b) return a ? a : b;
  return {simplified(a.count + b.count),
          simplified(min(a.most + b.most, aasm::kUnboundedDimensions))};
}

Dimensions either_dimensions(Value condition, const Dimensions& a, const Dimensions& b) {
  if (!a && !b) return {};
  const Dimensions x = a ? a : Dimensions::exactly(i64(0));
  const Dimensions y = b ? b : Dimensions::exactly(i64(0));
  const bool is_settled = aasm::known_before_launch(condition);
  return {simplified(is_in_vmap() && !is_settled ? max(x.count, y.count)
                                                 : select(condition, x.count, y.count)),
          simplified(is_settled && condition.graph->free(condition.id).empty()
                         ? select(condition, x.most, y.most)
                         : max(x.most, y.most))};
}

Dimensions take_dimensions(const Dimensions& more) {
  TracedBody& body = trace_state().bodies.back();
  const Dimensions before = body.dimensions_before + body.dimensions;
  body.dimensions = body.dimensions + more;
  return before;
}

}  // namespace catenc::front
