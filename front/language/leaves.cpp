#include "front/language/leaves.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/elements.h"

namespace catenc::front::language {
namespace {

std::span<const Object> children(const Object& object) {
  if (const auto* tuple = object.get<Tuple>()) return tuple->items();
  if (const auto* dict = object.get<Dict>()) return dict->values.items();
  return {};
}

}  // namespace

void append_leaves(const Object& object, Tensors& leaves) {
  if (const auto* tensor = object.get<Tensor>()) leaves.push_back(*tensor);
  for (const Object& child : children(object)) append_leaves(child, leaves);
}

Object with_leaves(const Object& model, std::span<const Tensor>& leaves) {
  if (model.get<Tensor>()) return std::exchange(leaves, leaves.subspan(1)).front();
  if (children(model).empty()) return model;
  Objects items;
  for (const Object& child : children(model)) items.push_back(with_leaves(child, leaves));
  if (const auto* dict = model.get<Dict>()) return Dict{dict->keys, Tuple(std::move(items))};
  return Tuple(std::move(items));
}

bool same_structure(const Object& a, const Object& b) {
  if (a.index() != b.index()) return false;
  if (const auto* type = a.get<DType>()) return *type == *b.get<DType>();
  if (const auto* text = a.get<std::string>()) return *text == *b.get<std::string>();
  // A function's name is a view of the place that defines it.
  if (const auto* f = a.get<Function>()) return f->name.data() == b.get<Function>()->name.data();
  if (a.get<Dict>() && a.get<Dict>()->keys != b.get<Dict>()->keys) return false;
  return std::ranges::equal(children(a), children(b), same_structure);
}

Object merged(const Tensor& condition, const Object& if_true, const Object& if_false,
              std::string_view name) {
  if (!same_structure(if_true, if_false)) {
    fail(
        fmt::format("'{}' is {} on one side of this 'if' and {} on the other; the condition is "
                    "known only at run time, so only numbers and tensors may differ",
                    name, describe(if_true), describe(if_false)));
  }
  Tensors leaves;
  Tensors others;
  append_leaves(if_true, leaves);
  append_leaves(if_false, others);
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    if (is_same(leaves[k], others[k])) continue;
    leaves[k] = merge(condition, {leaves[k]}, {others[k]}, {std::string(name)})[0];
  }
  std::span<const Tensor> rest = leaves;
  return with_leaves(if_true, rest);
}

}  // namespace catenc::front::language
