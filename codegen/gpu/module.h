// The GPU back end: prints the kernels of a plan as one LLVM module for the NVPTX target.
//
// A GPU runs a grid of blocks, each of up to kBlockThreads threads, and all of them run the same
// scalar code. The blocks share the loops that a CPU's threads would. The threads of a block share
// the lanes loops, as the lanes of a CPU's vectors would.
//
//   phases     which threads run each statement, and the barriers between
//   thread     the code of one thread
//   frame      where it finds its arguments, its arrays and its place in the grid
//   function   what the host must know to launch it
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

GpuModule print_gpu(const LoweredPlan& lowered);

}  // namespace catenc::codegen
