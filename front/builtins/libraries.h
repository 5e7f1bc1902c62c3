// The built-ins as NumPy, SciPy and Python's own modules name them.
//
// A module has a row of its own only where it differs from the plain built-in: `np.max` has one,
// since it takes its axis by position, and `np.exp` has none. Either is called with NumPy's types.
#pragma once

#include <optional>
#include <string_view>

#include "front/builtins/builtins.h"

namespace catenc::front {

// What an import of that path gives: a function, a constant, a type or a module. The path is
// Python's, as in "numpy.linalg.norm". Fails if catenc does not have it.
Object resolved(const Library& library);

// library.name, where the library is a module or a generator.
Object member_of(const Library& library, std::string_view name);

// The same, or nothing. Besides modules, the home may be "python", for Python's built-ins, or
// "ndarray", "list", "dict" or "str", for their methods.
std::optional<Object> find_member(std::string_view home, std::string_view name);

// A ufunc's method, such as np.maximum.accumulate.
std::optional<Object> find_member(const Function& function, std::string_view name);

}  // namespace catenc::front
