// Writes a loop that changes parts of a tensor in place, such as:
//
//   for t in range(m):
//       w[t * 2:(t + 1) * 2] = rand(2, n)
//       if t % 2 == 0:
//           w[t] += w[t - 1]
//       v = v + w[t]
#pragma once

#include <vector>

#include "expressions.h"

namespace catenc::fuzz {

// Gives the names of the variables that the loop changes.
std::vector<std::string> write_slices_in_loop(Choices& choices, Draft& draft);

}  // namespace catenc::fuzz
