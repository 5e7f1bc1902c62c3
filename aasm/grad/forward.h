// Forward mode: each active node gains a *tangent* for each variable, which is computed beside it.
// A loop carries its tangents, so nothing is stored, and the cost grows with the variables.
//
//   for t in range(n):            for t in range(n):
//     x = x * a                     x, dx = x * a, dx * a + x
#pragma once

#include "aasm/grad/activity.h"

namespace catenc::aasm {

// The roots, over loops that may carry more, and then the first root's derivative by each of the
// variables, which are scalars.
Nodes differentiate_forward(Graph& graph, NodeSpan roots, NodeSpan variables,
                            const Activity& activity);

}  // namespace catenc::aasm
