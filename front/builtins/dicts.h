// Dicts, whose keys are strings or numbers, and objects, whose keys are their attributes' names.
#pragma once

#include "front/builtins/object.h"

namespace catenc::front {

// The place of a key, or -1. It is a constant unless only the run can tell.
Tensor place_of_key(const Dict& dict, const Object& key);

// The value at a place that only the run knows. Among dicts or objects it is a copy, which cannot
// be changed.
Object chosen_value(const Objects& values, const Tensor& place);

// dict[key], and the dict after dict[key] = value.
Object dict_item(const Dict& dict, const Object& key);
Dict with_dict_item(Dict dict, const Object& key, const Object& value);

// An object without its methods, whose keys end in "()", and its properties, which end in "(self)".
Dict fields_of(const Dict& object);

}  // namespace catenc::front
