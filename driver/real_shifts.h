// Makes real the float shifts that the folder would, and changes nothing else. So under
// FloatShifts::Intent a program has the same results whether or not it is folded.
//
//   u32(f32(x + 0) * 2^-19)          (x + 0) >> 19
#pragma once

#include <string>
#include <vector>

#include "aasm/graph/program.h"

namespace catenc::driver {

// Gives the folder's remark on them, and another if there is one that only folding brings to light.
aasm::Program with_real_shifts(const aasm::Program& program, std::vector<std::string>& remarks);

}  // namespace catenc::driver
