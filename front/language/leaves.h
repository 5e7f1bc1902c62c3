// A tuple, a dict or any other object crosses a loop or a branch as the list of the tensors in it.
#pragma once

#include <utility>

#include "front/builtins/object.h"
#include "front/control/control.h"
#include "front/language/heap.h"

namespace catenc::front::language {

struct Merging {
  Heap& heap;
  bool widens;  // two tensors get a type that holds both, and a scalar gets the other's shape
};

// Whether the two differ in nothing but their tensors.
bool same_structure(const Object& a, const Object& b);

// Stands for a variable that is not set.
Object unset();

// The values that two paths give one variable, made alike where that can be done. If one is None or
// unset, both become a Maybe, and two short lists of different lengths become Lists.
std::pair<Object, Object> aligned(const Object& a, const Object& b, bool widens);

// `a`, with a new identity for each list or dict whose place in `b` holds another. One whose
// identity is from `kept` on has been given one already.
Object renamed(const Object& a, const Object& b, Heap& heap, Identity kept);

// What each side of a trace_if gave for one variable or value. The name is for errors.
struct Sides {
  std::string_view name;
  Object if_true;
  Object if_false;
};

// Their values after it. They merge together because some may be the same tensor.
Objects merged(const Tensor& condition, const std::vector<Sides>& values, Merging merging);

}  // namespace catenc::front::language
