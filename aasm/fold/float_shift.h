// Tells the user about a shift that is written as a float multiplication and does not equal one.
// u32(f32(x) * 2^-19) looks like x >> 19, but f32(x) rounds any x above 2^24.
#pragma once

#include "aasm/fold/fold.h"
#include "aasm/fold/rules.h"

namespace catenc::aasm {

// `rule` is the refuted one, and has just matched. A log gets one such remark, however many
// shifts there are.
void remark_on_float_shift(const Rule& rule, const Substitution& matched, FloatShifts mode,
                           FoldLog& log);

}  // namespace catenc::aasm
