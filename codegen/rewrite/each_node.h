// The walk of a pass that looks at one node at a time.
#pragma once

#include "aasm/graph/program.h"
#include "aasm/graph/rewrite.h"

namespace catenc::codegen {

// `change` is given each node, already on its changed operands, and returns it or its replacement.
aasm::Program with_each_node(const aasm::Program& program, const auto& change) {
  const aasm::Nodes old_roots = roots(program);
  aasm::Rewrite rewrite(*program.graph);
  for (const aasm::NodeId id : reachable(*program.graph, old_roots))
    rewrite.set(id, change(rewrite.rebuilt(id).id));
  return with_roots(program, rewrite(old_roots));
}

}  // namespace catenc::codegen
