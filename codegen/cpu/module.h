// Prints the kernels of a plan as one LLVM module, with explicit vectors.
//
// A kernel's body is NAME and its finish is NAME_finish; an empty block has no function. Each is a
// KernelFunction.
#pragma once

#include "codegen/blueprint.h"
#include "codegen/target.h"

namespace catenc::codegen {

// A long kernel calls this now and then, and returns at once, with its work half done, on true.
struct KernelPoll {
  bool (*should_stop)(KernelPoll* self) noexcept;
};

// The frame holds, for each buffer, its address, or its value if it is a cell, and then the values
// of arguments_of(). The box holds the begin and end of each shared loop, of which a finish has
// none. The workspace is that of codegen/workspace.h.
using KernelFunction = void (*)(aasm::Bits* frame, const std::int64_t* box, std::byte* workspace,
                                KernelPoll* poll);

struct WorkspaceBytes {
  std::int64_t body = 0;
  std::int64_t finish = 0;
};

struct LlvmModule {
  std::string ir;
  std::vector<WorkspaceBytes> workspaces;  // by kernel
};

LlvmModule print_llvm(const LoweredPlan& lowered, const Target& target);

}  // namespace catenc::codegen
