// Translates stablehlo.while, with induction-variable analysis to find the loop that fuses best.
//
//   while i < n:                          for step in range(n - i0):
//     x = f(x, i, key); i = i + 1           x = f(x, i0 + step, key)
//
// An induction variable, here called a counter, becomes a formula in the step. A value that the
// body does not change stays outside the loop. A short loop with a constant trip count is unrolled.
#pragma once

#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {

// The values of the loop's state when it ends.
Tensors translate_while(Site& site);

}  // namespace catenc::front::stablehlo
