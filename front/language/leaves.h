// A tuple or a dict crosses a loop or a branch as the list of the tensors in it.
#pragma once

#include "front/builtins/object.h"
#include "front/control.h"

namespace catenc::front::language {

void append_leaves(const Object& object, Tensors& leaves);

// `model` with its tensors replaced by the first of `leaves`, which are then dropped.
Object with_leaves(const Object& model, std::span<const Tensor>& leaves);

// Whether the two differ in nothing but their tensors.
bool same_structure(const Object& a, const Object& b);

// The value after trace_if, from what each side gave. `name` is for errors.
Object merged(const Tensor& condition, const Object& if_true, const Object& if_false,
              std::string_view name);

}  // namespace catenc::front::language
