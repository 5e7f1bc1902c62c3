// Names a kernel for what it does, with a hash that tells it from others.
#pragma once

#include "codegen/blueprint.h"

namespace catenc::codegen {

std::string name_kernel(const aasm::Graph& graph, const Kernel& kernel, const Blueprint& blueprint,
                        std::size_t number);

}  // namespace catenc::codegen
