// Writes calls on a vector, a matrix and a mask whose results have shapes of their own: arranging,
// statistics, linear algebra, selections, and the samplers of whole arrays.
#pragma once

#include <string>
#include <vector>

#include "choices.h"
#include "expressions.h"

namespace catenc::fuzz {

// Gives the names of the variables that hold the results.
std::vector<std::string> write_library_calls(Choices& choices, Draft& draft);

}  // namespace catenc::fuzz
