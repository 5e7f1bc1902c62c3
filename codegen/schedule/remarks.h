// Tells the user where the scheduler knows that a program will be slow, and what to write instead.
#pragma once

#include <string>

#include "codegen/analysis/size_hints.h"
#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

// The jobs must have been coalesced.
std::vector<std::string> remarks_on(const Jobs& jobs, SizeHints& sizes);

}  // namespace catenc::codegen
