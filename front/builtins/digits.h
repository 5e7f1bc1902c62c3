// A list of floats that a program is given is an f32 tensor that also remembers its digits:
//
//   w = [1e9 + 1]             as an argument, or as a default
//   w * 2                     f32: 2e9
//   f64(w * 2)                2000000002, not 2e9
//
// What is computed from such lists and numbers alone is traced twice, in f32 and in f64, and a
// conversion to f64 takes the second. The compiler drops whichever is not used.
#pragma once

#include <functional>
#include <optional>

#include "front/builtins/object.h"

namespace catenc::front {

// operation(operands), whose new f32 results have digits if the operands' floats all do.
Object keeping_digits(const Objects& operands,
                      const std::function<Object(const Objects&)>& operation);

// For a parameter's default that is a rectangular list of constant numbers: the tensor that the
// list would be if a caller passed it. Unlike a passed one, its items are weak, and it can also be
// used as a tuple.
std::optional<Tensor> as_passed(const Object& object);

}  // namespace catenc::front
