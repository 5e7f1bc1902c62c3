// Writes the code that one thread runs in order: a kernel's finish, its serial loop, and the
// scalars that the host computes.
//
// Unlike a nest, such code may read what it has written. A cell is then kept as a value, which a
// loop carries, and an array is read by Read statements, which stay where they are.
//
//   repeat count times:                  for t < count, carrying total:
//     next = total + x[t]                  v = x[t]
//     x[t] = next                          x[t] = total + v
//     swap total with next                 total = total + v
#pragma once

#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// The loop, if there is one, and then the stores. `steps` binds the host's loops around them.
void write_serial(Builder& out, aasm::Facts& facts, const Plan& plan,
                  const std::optional<SerialLoop>& loop, const std::vector<Store>& stores,
                  const Bindings& steps);

}  // namespace catenc::codegen
