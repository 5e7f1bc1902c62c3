// Sharding: splits a program at its reductions over the paths, as map-reduce does. The *paths* are
// the long axis of independent samples. A *part* reduces any one subtree of their chunks (see
// aasm/graph/reducer.h) to a state. The *rest* is what remains, given the states of the whole
// trees.
//
//   sqrt(sum(f(i) for i < n))      part(subtree, span):  state0 = sum(f(i) for i in that subtree)
//                                  rest(state0):         sqrt(state0)
//
// Both are plain programs, so any back end runs them. driver/shards/ calls them and joins the
// states.
#pragma once

#include <span>
#include <vector>

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"
#include "aasm/graph/reducer.h"

namespace catenc::codegen {

// A reduction whose work the shards share.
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
