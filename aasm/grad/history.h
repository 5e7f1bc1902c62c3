// How a backward loop learns what the forward loop held at each step.
//
// Where the count is known before launch, the forward loop writes a *tape*, a row for each step:
//
//   for t in range(n):            for t in range(n):
//     x = f(x)                      tape[t] = x
//                                   x = f(x)
//
// Any other loop, such as a `while`, has no size for a tape, and uses checkpoints.h.
//
// Every candidate is taped, and those that the backward loop does not read are dropped as dead.
#pragma once

#include "aasm/grad/activity.h"
#include "aasm/grad/open_loop.h"

namespace catenc::aasm {

// What an active loop has been given.
struct History {
  std::size_t carries = 0;                      // how many it had before
  std::optional<Value> rows;                    // the axis of its tapes, if it has them
  std::vector<std::pair<NodeId, Value>> tapes;  // of nodes of its body
  std::vector<std::pair<NodeId, Value>> draws;  // the tapes that only save drawing again
  Value taken;                                  // its number of steps, with the axes of its `go`
  bool is_counted = false;                      // its `go` never ends it
};

struct Recorded {
  Nodes roots;
  std::map<NodeId, History> histories;  // by step
};

// The roots, over loops that keep their histories.
Recorded record_histories(Graph& graph, NodeSpan roots, const Activity& activity,
                          const NodeSet& active);

// Whether an active loop has tapes. Its count must be known before launch. If it may also end
// early, it has them only where checkpoints cannot serve, or would tie its elements to each other.
bool has_tapes(const Graph& graph, NodeId step, const Activity& activity);

// What the nodes of the loop's body stand for in the backward loop, which is at its step t. `live`
// says which elements took that step. Checkpoints are carries of the backward loop, whose nexts
// are still in terms of the forward one.
Rewrite recall(LoopNode loop, const History& history, Value t, Value live, OpenLoop& backward);

}  // namespace catenc::aasm
