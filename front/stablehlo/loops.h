// stablehlo.while, as the kind of loop that fuses best.
#pragma once

#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {

// A short loop whose trips constants decide is unrolled. One that counts to a bound becomes a
// counted loop. What a loop does not change stays outside it, and its counters become its step.
Tensors translate_while(Site& site);

}  // namespace catenc::front::stablehlo
