// A tuple or a dict crosses a loop or a branch as the list of the tensors in it.
#pragma once

#include "front/builtins/object.h"
#include "front/control/control.h"

namespace catenc::front::language {

// `model` with its tensors replaced by the first of `leaves`, which are then dropped.
Object with_leaves(const Object& model, std::span<const Tensor>& leaves);

// Whether the two differ in nothing but their tensors.
bool same_structure(const Object& a, const Object& b);

// What each side of a trace_if gave for one variable or value. The name is for errors.
struct Sides {
  std::string_view name;
  Object if_true;
  Object if_false;
};

// Their values after it. They merge together because some may be the same tensor.
Objects merged(const Tensor& condition, const std::vector<Sides>& values);

}  // namespace catenc::front::language
