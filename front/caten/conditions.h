// Reads a loop's condition as upper limits on its variable. Caten has only < and !=, and writes the
// other comparisons with them.
//
//   ((i<n) and !((m<i)))          i < n, and i <= m
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "front/caten/syntax.h"

namespace catenc::front::caten {

// Nothing if the condition has some other form.
std::optional<std::vector<Limit>> limits_of(const Expression& condition,
                                            const std::string& variable);

}  // namespace catenc::front::caten
