#include "driver/hardware.h"

#include <fmt/format.h>

#include "runtime/cuda/gpu.h"
#include "runtime/jit/orc.h"

namespace catenc::driver {

std::string describe_gpu(const PipelineOptions& options) {
  try {
    const runtime::cuda::Gpu& gpu = runtime::cuda::Gpu::of(options.gpu);
    return fmt::format("{}, {} multiprocessors", gpu.name(), gpu.multiprocessors());
  } catch (const Error& error) {
    return fmt::format("none; {}", error.what());
  }
}

std::string describe_target(const PipelineOptions& options) {
  const runtime::Processor processor = runtime::find_processor(options.cpu);
  return fmt::format("LLVM {}, {}, {}, {}-bit vectors", runtime::llvm_version(), processor.triple,
                     processor.name, processor.target.vector_bits);
}

}  // namespace catenc::driver
