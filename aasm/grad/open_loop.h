// Building a loop a carry at a time, and moving one loop's body into another.
#pragma once

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"

namespace catenc::aasm {

// A loop that is being built. It begins with a `go` that is always true.
class OpenLoop {
 public:
  explicit OpenLoop(Value step);

  // Adds a carry, whose next is the value itself until it is set, and returns its number.
  std::size_t carry(Value init, const Nodes& axes);
  [[nodiscard]] Values close() const { return close_loop(step, carries); }

  Value step;
  std::vector<Carry> carries;
};

// The roots, with the step of a loop, and perhaps other nodes of its body, replaced. The loops
// inside it become new ones.
Values moved_out_of(NodeId step, const Values& roots, Rewrite replacements);

}  // namespace catenc::aasm
