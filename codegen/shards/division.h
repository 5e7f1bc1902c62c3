// Divides a program at its reductions over the paths: into parts, which reduce any subtree of the
// paths' chunks, and the rest, which takes the states of the whole trees. All are plain programs,
// so any back end runs them.
#pragma once

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"
#include "aasm/graph/reducer.h"

namespace catenc::codegen {

struct SharedReduction {
  aasm::Reducer reducer;  // only its state, and how two states combine, matter
  std::int64_t width;     // the number of states, one for each index along the axes that it keeps
};

// The reductions over one number of paths. After the call's own arguments the program takes two
// i64s: the number of a subtree among those of its span, and that span in chunks, a power of two.
// Its outputs are the members of each reduction's state, in order.
struct Part {
  aasm::Program program;
  std::int64_t paths;
  std::vector<SharedReduction> reductions;
};

struct Division {
  std::vector<Part> parts;
  aasm::Program rest;  // after the call's own arguments it takes each part's outputs, flattened
};

// Throws if an early check fails, or with the reason why the call cannot be sharded.
Division divide(const aasm::Program& program, std::span<const aasm::Argument> arguments);

}  // namespace catenc::codegen
