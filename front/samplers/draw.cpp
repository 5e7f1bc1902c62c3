#include "front/samplers/draw.h"

#include "front/trace/broadcast.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::samplers {

Values draw_shape(const Shape& size, const Tensors& parameters) {
  if (size.empty() && !parameters.empty()) return front::common_shape(parameters);
  return front::extents_of(size);
}

Draw::Draw(Values shape, int words_per_element) : shape_(std::move(shape)) {
  front::Trace& trace = front::Trace::current();
  const Cipher cipher = trace.options().cipher;
  const Value counter =
      trace.take_blocks(blocks_touched(cipher, front::element_count(shape_), words_per_element));
  words_ =
      element_words(cipher, trace.seed(), counter, front::flat_index(shape_), words_per_element);
}

Value Draw::of(const Tensor& parameter) const { return front::broadcast_value(parameter, shape_); }

Tensor Draw::result(Value value, DType type) const {
  return front::make_tensor(cast(value, type), shape_);
}

}  // namespace catenc::samplers
