// Builds a loop that takes all of its steps, for the passes that write an algorithm as a graph.
#pragma once

#include <vector>

#include "aasm/graph/structure.h"

namespace catenc::codegen {

// The body is given the step and the carried values, whose axes are as listed. Returns the last.
aasm::Values counted_loop(aasm::Value count, const aasm::Values& first,
                          const std::vector<aasm::Values>& axes, const aasm::LoopBody& body);

// Of 0 <= x < 2^63: the count of a loop that doubles a length until it exceeds x.
aasm::Value significant_bits(aasm::Value x);

}  // namespace catenc::codegen
