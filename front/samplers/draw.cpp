#include "front/samplers/draw.h"

#include <optional>
#include <utility>

#include "front/trace/broadcast.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::samplers {

Values draw_shape(const Shape& size, const Tensors& parameters) {
  if (size.empty() && !parameters.empty()) return front::common_shape(parameters);
  return front::extents_of(size);
}

Draw::Draw(Values shape, int words_per_element, Method method) : shape_(std::move(shape)) {
  if (std::optional<Words> points = take_points(shape_, words_per_element, method)) {
    words_ = std::move(*points);
    return;
  }
  front::Trace& trace = front::Trace::current();
  if (const auto& element = trace.state().bodies.back().element) {
    const Value first = trace.take_blocks(front::element_count(shape_) * words_per_element);
    const Value own = first + cast(front::flat_index(shape_) * words_per_element, DType::U64);
    for (int k = 0; k < words_per_element; ++k) words_.push_back(element->stream.word(own + k));
    return;
  }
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
