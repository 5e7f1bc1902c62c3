#include "front/language/leaves.h"

#include <fmt/core.h>

#include <algorithm>

namespace catenc::front::language {

Object with_leaves(const Object& model, std::span<const Tensor>& leaves) {
  if (model.get<Tensor>()) return std::exchange(leaves, leaves.subspan(1)).front();
  if (children(model).empty()) return model;
  Objects items;
  for (const Object& child : children(model)) items.push_back(with_leaves(child, leaves));
  if (const auto* dict = model.get<Dict>()) return Dict{dict->keys, Tuple(std::move(items))};
  return Tuple(std::move(items), model.get<Tuple>()->is_list());
}

bool same_structure(const Object& a, const Object& b) {
  if (a.index() != b.index()) return false;
  if (const auto* type = a.get<DType>()) return *type == *b.get<DType>();
  if (const auto* text = a.get<std::string>()) return *text == *b.get<std::string>();
  // A function's name points into the text of its definition, so equal addresses mean one function.
  if (const auto* f = a.get<Function>()) return f->name.data() == b.get<Function>()->name.data();
  if (a.get<Dict>() && a.get<Dict>()->keys != b.get<Dict>()->keys) return false;
  return std::ranges::equal(children(a), children(b), same_structure);
}

Objects merged(const Tensor& condition, const std::vector<Sides>& values) {
  Tensors true_leaves;
  Tensors false_leaves;
  Names names;
  for (const auto& [name, if_true, if_false] : values) {
    if (!same_structure(if_true, if_false)) {
      fail(
          fmt::format("'{}' is {} on one side of this 'if' and {} on the other; the condition is "
                      "known only at run time, so only numbers and tensors may differ",
                      name, describe(if_true), describe(if_false)));
    }
    append_leaves(if_true, true_leaves);
    append_leaves(if_false, false_leaves);
    names.resize(true_leaves.size(), std::string(name));
  }
  const Tensors leaves = merge(condition, true_leaves, false_leaves, names);
  std::span<const Tensor> rest = leaves;
  Objects result;
  for (const Sides& value : values) result.push_back(with_leaves(value.if_true, rest));
  return result;
}

}  // namespace catenc::front::language
