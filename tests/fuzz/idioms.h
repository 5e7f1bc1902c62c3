// Writes a few lines of a kind that simulations are made of, and that chance would seldom put
// together: a loop over many short rows, a statistic of each row, quantiles, counts or a product.
#pragma once

#include <vector>

#include "expressions.h"

namespace catenc::fuzz {

// Gives the names of the variables that hold the results.
std::vector<std::string> write_idiom(Choices& choices, Draft& draft);

}  // namespace catenc::fuzz
