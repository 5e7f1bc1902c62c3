// The rows of the table for elementwise functions.
#include "front/builtins/builtins.h"

namespace catenc::front {

std::vector<BuiltinGroup> maths_builtins() { return {}; }

}  // namespace catenc::front
