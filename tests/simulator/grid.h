// Runs a function over its grid: block by block, and in each block phase by phase, where a phase
// takes every thread to the next barrier.
#pragma once

#include "module.h"

namespace catenc::simulator {

struct Grid {
  unsigned blocks;
  unsigned threads;
  bool is_sampled;  // only its first block runs, with no search for races
};

// `parameters` is as cuLaunchKernel takes it. Throws if a thread does what is undefined on a GPU.
// Returns the critical path: the instructions that it would take with a processor for each thread.
Bits run_grid(const Function& function, const Grid& grid, void* const* parameters,
              const Work& work);

}  // namespace catenc::simulator
