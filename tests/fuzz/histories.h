// Writes a loop that records its state at each step, and perhaps one that goes back through that,
// as a gradient does:
//
//   for t in range(m):
//       v = v + rand(n)
//       h[:, t + 1] = v
//   for t in range(m):
//       v = v * h[:, m - 1 - t]
//       g[m - 1 - t] = v
#pragma once

#include <vector>

#include "expressions.h"

namespace catenc::fuzz {

// Gives the names of the variables that hold the results.
std::vector<std::string> write_histories(Choices& choices, Draft& draft);

}  // namespace catenc::fuzz
