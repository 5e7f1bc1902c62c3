// Values that are no tensors, but are made of some: complex numbers, and strings that only the run
// can tell, as after choice(["heads", "tails"]). A string is held as a hash of its text.
#pragma once

#include <optional>
#include <string_view>

#include "front/builtins/masks.h"

namespace catenc::front {

// These are in complex.cpp.
bool is_complex(const Object& x);
Object make_complex(Object real, Object imaginary);
// A real value, or a list that has complex items, as a complex one.
Object as_complex(const Object& x);
Object complex_operator(std::string_view symbol, const Object& a, const Object& b);
// A built-in, given an operand for each parameter.
Object call_on_complex(const Builtin& builtin, const Objects& operands, const Operation& operation);

// These are in strings.cpp.
// Whether it is a string of either kind, or a list of nothing else.
bool holds_strings(const Object& x);
// The hashes of such an object, in its shape, and the strings of such hashes.
Object hashes_of(const Object& x);
Object strings_of(Object hashes);
Object call_on_strings(const Builtin& builtin, const Objects& operands, const Operation& operation);

// The composite whose parts are what `change` gives for those of x.
template <class Change>
Object each_part(const Object& x, Change change) {
  Objects parts;
  for (const Object& part : children(x)) parts.push_back(change(part));
  return with_children(x, std::move(parts));
}

}  // namespace catenc::front
