// A program as text for people, and as a drawing for Graphviz.
#pragma once

#include <string>

#include "aasm/graph/program.h"

namespace catenc::aasm {

std::string print_graph(const Program& program);
std::string print_dot(const Program& program);

}  // namespace catenc::aasm
