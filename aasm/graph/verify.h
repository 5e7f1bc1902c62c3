// The verifier: checks the types, operands and scoping of nodes. Each function throws
// std::logic_error, naming the node, since a graph that fails is a fault in catenc.
#pragma once

#include <string_view>

#include "aasm/graph/program.h"

namespace catenc::aasm {

// The driver runs this on every traced program.
void verify(const Program& program);

// A pass hands its result through one of these. They check it only if CATENC_VERIFY is set in the
// environment, as it is in the tests, and then name the pass that broke it.
Program verified(std::string_view pass, Program result);

// For the nodes of a plan or a blueprint, which may also be variables and loads of any buffer.
void verify_after(std::string_view pass, Graph& graph, NodeSpan roots);

}  // namespace catenc::aasm
