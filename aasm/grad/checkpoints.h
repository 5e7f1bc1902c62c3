// Reversal by bisection, for a loop that has no tape. Its state at step t is computed again from
// *checkpoints*: the states at the steps that are t with its last 1, 2, 3 ... set bits cleared.
//
//   at step 11, or 1011 in binary      the states at 0, 8, 10 and 11 are kept
//   at step 7                          the loop runs again from 0, and keeps 4, 6 and 7
//
// That takes log2(n) states, and repeats each step log2(n) / 2 times.
#pragma once

#include "aasm/grad/open_loop.h"

namespace catenc::aasm {

// Sets each of the loop's first `carries` Carried nodes, in `state`, to its value at step t, which
// counts down as the backward loop goes. The loop took `taken` steps.
void replay(LoopNode loop, std::size_t carries, Value taken, Value t, OpenLoop& backward,
            Rewrite& state);

}  // namespace catenc::aasm
