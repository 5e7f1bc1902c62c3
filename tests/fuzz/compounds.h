// Writes the statements that the release lacks: early exits, `vmap`, lists and masked writes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "choices.h"
#include "expressions.h"

namespace catenc::fuzz {

// Writes any statements, or none, at the draft's place.
using Statements = std::function<void()>;

// A function with a loop that ends at random, and a call of it, mostly through `vmap`. Like the
// next, it gives the names of the variables that hold the results.
std::vector<std::string> write_function(Choices& choices, Draft& draft, const Statements& body);

// A list, a loop that appends to it, and what is read from it afterwards.
std::vector<std::string> write_list_loop(Choices& choices, Draft& draft, const Statements& body);

// Returns false, having written nothing, if neither may stand here.
bool write_exit_or_append(Choices& choices, Draft& draft);

void write_masked(Choices& choices, Draft& draft, const Variable& target);

// The header of a loop over something other than a range, with an integer named `step`.
std::string loop_over_items(Choices& choices, const std::string& step);

}  // namespace catenc::fuzz
