// The groups that tensor_builtins() takes from other files.
#pragma once

#include <vector>

#include "front/builtins/builtins.h"

namespace catenc::front {

// One for each of include/catenc/arrange.h, statistics.h and linalg.h.
std::vector<Builtin> arranging_builtins();
std::vector<Builtin> statistics_builtins();
std::vector<Builtin> linalg_builtins();

}  // namespace catenc::front
