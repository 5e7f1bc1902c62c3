#include "front/variables.h"

#include <fmt/core.h>

#include "front/checks.h"
#include "front/elements.h"
#include "front/shapes.h"

namespace catenc::front {

Form form_of(const Tensor& x) { return {type_of(x), shape_of(x)}; }

Contents conform(const Tensor& x, const Form& form, const std::string& message) {
  const Values& shape = shape_of(x);
  if (!is_weak(x) || !shape.empty()) {
    require_of_shapes(truth_value(shape.size() == form.shape.size()), message, {form.shape, shape});
    for (std::size_t k = 0; k < shape.size(); ++k) {
      require_of_shapes(shape[k] == form.shape[k], message, {form.shape, shape});
    }
  }
  // Being stale is an error only for code that reads the elements, so it is passed on.
  const auto [value, stale] = contents_of(x);
  const Tensor converted = convert(make_tensor(value, shape, is_weak(x)), form.type);
  return {broadcast_value(converted, form.shape), stale};
}

std::string variable_name(const Names& names, std::size_t number) {
  return number < names.size() ? fmt::format("'{}'", names[number])
                               : fmt::format("value {}", number + 1);
}

}  // namespace catenc::front
