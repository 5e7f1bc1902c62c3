// One draw from the generator of the call: its shape, its words and its parameters' elements.
#pragma once

#include "front/samplers/points.h"
#include "front/samplers/words.h"
#include "front/trace/trace.h"

namespace catenc::samplers {

// The extents of `size`, or the parameters' broadcast shape if it is empty.
Values draw_shape(const Shape& size, const Tensors& parameters = {});

// One word for a type of up to 32 bits, and two for the others.
constexpr int words_for(DType type) { return aasm::width(type) == 64 ? 2 : 1; }

class Draw {
 public:
  // Advances the counter.
  Draw(Values shape, int words_per_element, Method method = Method::Inversion);

  [[nodiscard]] const Values& shape() const { return shape_; }
  [[nodiscard]] const Words& words() const { return words_; }

  // The parameter's element for each of the draw's, in its own type or another.
  [[nodiscard]] Value of(const Tensor& parameter) const;
  [[nodiscard]] Value of(const Tensor& parameter, DType type) const {
    return cast(of(parameter), type);
  }

  // The value, converted, as a tensor of the draw's shape.
  [[nodiscard]] Tensor result(Value value, DType type) const;

 private:
  Values shape_;
  Words words_;
};

}  // namespace catenc::samplers
