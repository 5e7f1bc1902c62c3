// The rows of the table for control flow.
#include "front/builtins/builtins.h"

namespace catenc::front {

std::vector<BuiltinGroup> control_builtins() { return {}; }

}  // namespace catenc::front
