// A lowered plan as machine code in this process, from the disk cache if it is there.
#pragma once

#include "codegen/blueprint.h"
#include "driver/pipeline.h"
#include "runtime/processor.h"

namespace catenc::driver {

Executable compile_native(codegen::LoweredPlan lowered, const runtime::Processor& processor,
                          const PipelineOptions& options);

}  // namespace catenc::driver
