#include "aasm/grad/gradient.h"

#include <catenc/error.h>

namespace catenc::aasm {

Gradient differentiate(const Program& /*program*/, std::span<const Variable> /*variables*/,
                       Mode /*mode*/) {
  throw Error("derivatives are not yet available");
}

}  // namespace catenc::aasm
