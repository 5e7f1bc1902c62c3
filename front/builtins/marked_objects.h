// Differentiating by a parameter that may be a tuple or a list, and not only a tensor.
#pragma once

#include <string_view>

#include "front/builtins/object.h"

namespace catenc::front {

// As in front/trace/derivatives.h. The numbers of a tuple become the elements of one variable, and
// are still a tuple of numbers to the program.
Object differentiate_by(std::string_view name, const Object& x);

// x, with the whole constants in it as if they had been written with decimal points.
Object with_decimal_points(const Object& x);

}  // namespace catenc::front
