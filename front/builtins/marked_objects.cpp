#include "front/builtins/marked_objects.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "front/builtins/conversion.h"
#include "front/trace/derivatives.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

bool is_made_of_numbers(const Object& x) {
  if (const auto* tuple = x.get<Tuple>())
    return std::ranges::all_of(tuple->items(), is_made_of_numbers);
  const auto* number = x.get<Tensor>();
  return number && is_number(*number) && number->dtype() != DType::Bool;
}

// `model`, which stands at this index of `all`, with its numbers taken from there.
Object read_from(const Tensor& all, const Object& model, Values index) {
  const auto* tuple = model.get<Tuple>();
  if (!tuple) return make_tensor(element_at(value_of(all), shape_of(all), index), {}, true);
  Objects items;
  index.emplace_back();
  for (const Object& item : tuple->items()) {
    index.back() = i64(std::ssize(items));
    items.push_back(read_from(all, item, index));
  }
  return Tuple(std::move(items), tuple->is_list());
}

}  // namespace

Object differentiate_by(std::string_view name, const Object& x) {
  if (!awaits_variable(name)) return x;
  if (const auto* tensor = x.get<Tensor>()) return differentiate_by(name, *tensor);
  if (const auto* list = x.get<List>()) {
    List marked = *list;
    marked.rows = differentiate_by(name, list->rows);
    return marked;
  }
  if (!is_made_of_numbers(x)) {
    fail(
        fmt::format("cannot differentiate by '{}', which is {}; pass a number, an array or a list "
                    "of numbers",
                    name, describe(x)));
  }
  const Tensor numbers = array_of({x, fmt::format("'{}'", name)}, DType::F64);
  const Tensor weak = make_tensor(value_of(numbers), shape_of(numbers), true);
  return read_from(differentiate_by(name, weak), x, {});
}

Object with_decimal_points(const Object& x) {
  if (const auto* tuple = x.get<Tuple>()) {
    Objects items;
    for (const Object& item : tuple->items()) items.push_back(with_decimal_points(item));
    return tuple->with(std::move(items));
  }
  const auto* number = x.get<Tensor>();
  if (!number || !is_number(*number) || !aasm::is_integer(number->dtype())) return x;
  const std::optional<Scalar> known = constant_of(*number);
  return known ? Object(Tensor(aasm::to_double(known->type, known->bits))) : x;
}

}  // namespace catenc::front
