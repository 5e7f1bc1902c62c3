// Prints the kernels of a plan as one LLVM module for the NVPTX target.
#pragma once

#include "codegen/blueprint.h"
#include "codegen/gpu/function.h"

namespace catenc::codegen {

struct GpuKernel {
  GpuFunction body;
  GpuFunction finish;
};

struct GpuModule {
  std::string ir;
  std::vector<GpuKernel> kernels;
};

// Gives the host each finish that touches no array, such as the counter's. That saves a launch, and
// the wait for its result.
LoweredPlan finish_on_host(LoweredPlan lowered);

GpuModule print_gpu(const LoweredPlan& lowered);

}  // namespace catenc::codegen
