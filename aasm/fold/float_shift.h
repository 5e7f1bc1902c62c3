// Tells the user about a shift that is written as a float multiplication and does not equal one.
#pragma once

#include "aasm/fold/fold.h"
#include "aasm/fold/rules.h"

namespace catenc::aasm {

// `rule` is the refuted one, and has just matched. A log gets one such remark, however many
// shifts there are.
void remark_on_float_shift(const Rule& rule, const Bindings& matched, FloatShifts mode,
                           FoldLog& log);

}  // namespace catenc::aasm
