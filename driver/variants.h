// Keeps a few compiled variants of one program, each scheduled for a class of sizes, and picks
// among them at each call. See codegen/analysis/size_hints.h.
#pragma once

#include "codegen/analysis/size_hints.h"
#include "driver/pipeline.h"

namespace catenc::driver {

struct SizedExecutable {
  Executable run;
  codegen::Assumptions assumptions;
  std::shared_ptr<const aasm::Graph> graph;  // which those point to
};

using CompileForSizes = std::function<SizedExecutable(std::span<const aasm::Argument>)>;

// Compiles again whenever a call's sizes suit no variant so far. `poll` is run while it waits for
// another thread that is doing so.
Executable by_sizes(std::optional<SizedExecutable> first, CompileForSizes compile,
                    std::function<void()> poll);

}  // namespace catenc::driver
