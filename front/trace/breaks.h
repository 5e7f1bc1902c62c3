// Tells the user where a derivative ends although the result goes on.
#pragma once

#include <span>

#include "aasm/grad/gradient.h"

namespace catenc::front {

// Throws for what cannot be differentiated. Otherwise it adds a remark to the program for each
// place with a jump, and for each variable whose derivative is 0 whatever the arguments are.
// There is a variable for each name in the current trace's `grad`.
void report_breaks(aasm::Gradient& gradient, std::span<const aasm::Variable> variables);

}  // namespace catenc::front
