// Finds where a lanes loop can be split around an endless loop in its body, and which values then
// pass from one part to another.
#pragma once

#include <optional>

#include "codegen/blueprint.h"

namespace catenc::codegen {

struct Fission {
  Block before;
  For loop;  // whose lanes stop at different steps
  Block after;

  // What the loop needs that differs between lanes, unless it follows cheaply from the lane's step.
  Nodes for_loop;
  Nodes for_after;                  // the Vars of `before`
  std::vector<bool> is_read_after;  // for each of the loop's carries
  int step_cost = 0;                // in operations
};

// Of the first such loop that the lanes loop can be split around. There must be no Let yet.
std::optional<Fission> find_fission(const aasm::Graph& graph, const For& lanes,
                                    const std::vector<Local>& locals);

}  // namespace catenc::codegen
