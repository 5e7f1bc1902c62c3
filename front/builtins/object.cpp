#include "front/builtins/object.h"

#include <fmt/format.h>

#include <atomic>
#include <utility>

#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {

Identity new_identity() {
  static std::atomic<Identity> next = 1;
  return next.fetch_add(1, std::memory_order_relaxed);
}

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

Tuple Tuple::with(Objects items) const {
  Tuple changed(std::move(items), is_list_);
  changed.identity_ = identity_;
  return changed;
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
  if (const auto* maybe = object.get<Maybe>()) return maybe->held.items();
  if (const auto* composite = object.get<Composite>()) return composite->parts.items();
  return {};
}

namespace {

// The tensors that the object holds itself, and not through its children.
template <class AnObject, class Visit>
void visit_own_leaves(AnObject& object, Visit visit) {
  if (auto* tensor = std::get_if<Tensor>(&object)) visit(*tensor);
  if (auto* maybe = std::get_if<Maybe>(&object)) visit(maybe->is_held);
  if (auto* list = std::get_if<List>(&object)) {
    visit(list->rows);
    visit(list->length);
  }
  if (auto* masked = std::get_if<Masked>(&object)) {
    visit(masked->values);
    visit(masked->mask);
  }
}

std::size_t wrappers_in(const Object& object) {
  if (const auto* items = object.get<Iterable>()) return items->wrappers;
  if (const auto* function = object.get<Function>()) return function->wrappers;
  std::size_t count = 0;
  for (const Object& child : children(object)) count += wrappers_in(child);
  return count;
}

}  // namespace

std::size_t count_wrappers(const Object& sources) {
  const std::size_t count = 1 + wrappers_in(sources);
  if (count > kMaxItemDepth) {
    fail(
        fmt::format("this is made of more than {} calls of zip, vmap and their kin, one in another",
                    kMaxItemDepth));
  }
  return count;
}

void append_leaves(const Object& object, Tensors& leaves) {
  for (const Object& child : children(object)) append_leaves(child, leaves);
  visit_own_leaves(object, [&](const Tensor& leaf) { leaves.push_back(leaf); });
}

Object with_leaves(const Object& model, std::span<const Tensor>& leaves) {
  Objects items;
  for (const Object& child : children(model)) items.push_back(with_leaves(child, leaves));
  Object result = with_children(model, std::move(items));

  visit_own_leaves(result,
                   [&](Tensor& leaf) { leaf = std::exchange(leaves, leaves.subspan(1)).front(); });
  if (auto* list = std::get_if<List>(&result)) {
    list->row = nullptr;
    if (list->is_length_a_size && !list->is_growing && list->rows.ndim() > 0)
      list->length = list->rows.shape()[0];
  }
  return result;
}

Object with_children(const Object& model, Objects items) {
  Object result = model;
  auto* tuple = std::get_if<Tuple>(&result);
  if (auto* dict = std::get_if<Dict>(&result)) tuple = &dict->values;
  if (auto* maybe = std::get_if<Maybe>(&result)) tuple = &maybe->held;
  if (auto* composite = std::get_if<Composite>(&result)) tuple = &composite->parts;
  if (tuple) *tuple = tuple->with(std::move(items));
  return result;
}

Object certain(Object object, std::string_view name) {
  const Maybe* maybe = object.get<Maybe>();
  if (!maybe) return object;
  const std::string subject = name.empty()         ? "this"
                              : name == kTheResult ? std::string(name)
                                                   : fmt::format("'{}'", name);
  const std::string message =
      subject + " is None here; test for that with 'is None', or give it a value on every path";
  if (maybe->held.items().empty()) fail(message);
  require(maybe->is_held, message);
  return certain(maybe->held.items()[0], name);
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
  if (const auto* dict = object.get<Dict>())
    return dict->class_name.empty() ? "a dict" : fmt::format("a {} object", dict->class_name);
  if (const auto* library = object.get<Library>()) return fmt::format("'{}'", library->path);
  if (const auto* iterable = object.get<Iterable>())
    return iterable->range ? "a range" : "an iterator";
  if (const auto* list = object.get<List>())
    return list->is_length_a_size ? "a list" : "a list whose length depends on data";
  if (object.get<Masked>()) return "a selection whose length depends on data";
  if (const auto* composite = object.get<Composite>())
    return composite->kind == Composite::Kind::Complex ? "complex"
                                                       : "a string that depends on data";
  if (object.get<Maybe>()) return "a value that may be None";
  if (object.get<Slice>()) return "a slice";
  return object.get<Ellipsis>() ? "'...'" : "None";
}

}  // namespace catenc::front
