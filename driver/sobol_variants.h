// Fits a program that takes Sobol points to the sizes of its calls: see aasm/random/sobol.h. Only a
// call's sizes tell whether it runs out of dimensions, so that remark is made here too.
#pragma once

#include <span>

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"
#include "driver/pipeline.h"

namespace catenc::driver {

// For these arguments alone. A program without Sobol points comes back as it is.
aasm::Program fitted_to_call(const aasm::Program& program, const PipelineOptions& options,
                             std::span<const aasm::Argument> arguments);

// As `compile`, for these arguments now, and again whenever a call has other limits.
Executable compile_fitted(const aasm::Program& program, const PipelineOptions& options,
                          std::span<const aasm::Argument> arguments);

}  // namespace catenc::driver
