// Says which processor and which GPU a set of options compiles for.
#pragma once

#include <string>

#include "driver/pipeline.h"

namespace catenc::driver {

// "LLVM 19.1.4, x86_64-pc-linux-gnu, znver3, 256-bit vectors"
std::string describe_target(const PipelineOptions& options);

// "NVIDIA H100, 132 multiprocessors", or why there is none.
std::string describe_gpu(const PipelineOptions& options);

}  // namespace catenc::driver
