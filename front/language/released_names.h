// The built-ins of the first release. A program may use the name of any later one for a parameter
// or a function of its own, and must then mean what it did before that built-in was added.
#pragma once

#include <string_view>

namespace catenc::front::language {

bool is_first_builtin(std::string_view name);

}  // namespace catenc::front::language
