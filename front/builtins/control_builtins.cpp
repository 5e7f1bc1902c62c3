// The rows of the table for control flow.
#include <catenc/vmap.h>

#include <utility>

#include "front/builtins/builtins.h"

namespace catenc::front {
namespace {

// The object, with its tensors replaced by the first of `leaves`, which are then dropped.
Object refilled(const Object& model, std::span<const Tensor>& leaves) {
  if (model.get<Tensor>()) return std::exchange(leaves, leaves.subspan(1)).front();
  if (children(model).empty()) return model;
  Objects items;
  for (const Object& child : children(model)) items.push_back(refilled(child, leaves));
  if (const auto* dict = model.get<Dict>()) return Dict{dict->keys, Tuple(std::move(items))};
  return Tuple(std::move(items), model.get<Tuple>()->is_list());
}

// A list is an array to run over. A tuple or a dict holds several arguments.
Object call_for_each_element(const Function& function, const std::optional<Tensor>& size,
                             Actuals actuals) {
  Tensors arguments;
  for (Objects* objects : {&actuals.positional, &actuals.named}) {
    for (Object& object : *objects) {
      if (const auto* list = object.get<Tuple>(); list != nullptr && list->is_list())
        object = array_of({object, "an argument of vmap's function"}, std::nullopt);
      append_leaves(object, arguments);
    }
  }
  Object model;
  const auto body = [&](const Tensors& own) {
    Actuals given = actuals;
    std::span<const Tensor> rest = own;
    for (Objects* objects : {&given.positional, &given.named}) {
      for (Object& object : *objects) object = refilled(object, rest);
    }
    model = function.call(given);
    Tensors results;
    append_leaves(model, results);
    return results;
  };
  const Tensors stacked = vmap(body, size, arguments);
  std::span<const Tensor> rest = stacked;
  return refilled(model, rest);
}

Object for_each_element(Given f, const std::optional<Tensor>& size) {
  const auto* function = f.object.get<Function>();
  if (function == nullptr) f.refuse("a function");
  return Function{function->name, [function = *function, size](const Actuals& actuals) {
                    return call_for_each_element(function, size, actuals);
                  }};
}

}  // namespace

std::vector<BuiltinGroup> control_builtins() {
  return {{"Control flow",
           {
               {"vmap(f, size=None)", for_each_element,
                "A function that runs `f` for each element along the first axis of its array "
                "arguments, or `size` times, and stacks the results."},
           }}};
}

}  // namespace catenc::front
