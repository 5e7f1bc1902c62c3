// Selection: finds a few order statistics, such as a quantile's, without sorting.
//
//   sort(x)[r]          the key that has r lesser ones, found from its highest bits down
//
// Many rows, or a short one, are bisected: each pass counts the keys below a guess, in vectors, and
// settles one bit. One long row takes a histogram of 11 bits in each pass, which threads share. If
// it is vast it is not even stored, but computed again a batch at a time in each pass, so memory
// stays constant.
//
// The result has the bits of the stable sort's, even where zeros of both signs tie.
#pragma once

#include "aasm/graph/program.h"
#include "codegen/analysis/size_hints.h"
#include "codegen/machine.h"

namespace catenc::codegen {

aasm::Program select_statistics(const aasm::Program& program, SizeHints& sizes,
                                const Machine& machine);

}  // namespace catenc::codegen
