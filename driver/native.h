// A lowered plan as code for this process or for a GPU, from the disk cache if it is there.
#pragma once

#include "codegen/blueprint.h"
#include "driver/pipeline.h"
#include "runtime/jit/processor.h"

namespace catenc::driver {

Executable compile_native(codegen::LoweredPlan lowered, const runtime::Processor& processor,
                          const PipelineOptions& options);

// Throws if there is no such GPU.
Executable compile_for_gpu(codegen::LoweredPlan lowered, const PipelineOptions& options);

std::string print_assembly(std::string ir, const runtime::Processor& processor);
std::string print_ptx(codegen::LoweredPlan lowered);

}  // namespace catenc::driver
