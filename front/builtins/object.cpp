#include "front/builtins/object.h"

#include <fmt/core.h>

#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {

Tuple::Tuple(Objects items, bool is_list) : total_(items.size()), is_list_(is_list) {
  for (const Object& item : items) {
    const Dict* dict = item.get<Dict>();
    if (const Tuple* inner = dict ? &dict->values : item.get<Tuple>()) {
      total_ += inner->total_;
      depth_ = std::max(depth_, inner->depth_ + 1);
    }
  }
  require_room(total_);
  if (depth_ > kMaxItemDepth) {
    fail(fmt::format("tuples are nested more than {} deep", kMaxItemDepth));
  }
  items_ = std::make_shared<const Objects>(std::move(items));
}

void Tuple::require_room(std::size_t count) {
  if (count > kMaxItems) {
    fail(fmt::format(
        "a tuple or list may hold {} items in all; pass data as an array or a .npy file",
        kMaxItems));
  }
}

Tuple tuple_of(std::span<const Tensor> tensors) {
  return Tuple(Objects(tensors.begin(), tensors.end()));
}

std::span<const Object> children(const Object& object) {
  if (const auto* tuple = object.get<Tuple>()) return tuple->items();
  if (const auto* dict = object.get<Dict>()) return dict->values.items();
  return {};
}

void append_leaves(const Object& object, Tensors& leaves) {
  if (const auto* tensor = object.get<Tensor>()) leaves.push_back(*tensor);
  for (const Object& child : children(object)) append_leaves(child, leaves);
}

std::string describe(const Object& object) {
  if (const auto* tensor = object.get<Tensor>()) {
    if (tensor->ndim() > 0) return "a tensor of shape " + shape_text(shape_of(*tensor));
    const std::optional<Scalar> number = constant_of(*tensor);
    return number ? aasm::to_text(number->type, number->bits) : "a run-time number";
  }
  if (const auto* type = object.get<DType>()) return fmt::format("the type {}", aasm::name(*type));
  if (const auto* text = object.get<std::string>()) return fmt::format("the string \"{}\"", *text);
  if (const auto* tuple = object.get<Tuple>())
    return fmt::format("a {} of {}", tuple->is_list() ? "list" : "tuple", tuple->items().size());
  if (const auto* function = object.get<Function>())
    return fmt::format("the function '{}'", function->name);
  if (object.get<Dict>()) return "a dict";
  if (object.get<Slice>()) return "a slice";
  return object.get<Ellipsis>() ? "'...'" : "None";
}

}  // namespace catenc::front
