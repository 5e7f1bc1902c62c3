// Checks the types, operands and scoping of a program's nodes.
#pragma once

#include "aasm/graph/program.h"

namespace catenc::aasm {

// Throws std::logic_error, naming the node: a program that fails is a fault in catenc.
void verify(const Program& program);

}  // namespace catenc::aasm
