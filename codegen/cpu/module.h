// The CPU back end: prints the kernels of a plan as one LLVM module, with explicit vectors.
//
// A kernel's body becomes the function NAME, and its finish NAME_finish; an empty block has no
// function. LLVM only generates code from these, so the optimisations are in this folder:
//
//   statements       the loops and the order of statements; start reading here
//   frame, values    where arguments and arrays are, and what has been computed
//   width, vectors   how many lanes run at once, and how they are cut into registers
//   select, batch    instruction selection and instruction scheduling
//   aes              the ARS cipher
//   vector_memory    loads and stores; `runs` finds when a gather can be a plain load,
//                    `row_walks` when a transposition, `small_tables` when a permutation, and
//                    `stored_gathers` when a copy
//   polls            how a long loop asks whether to stop
#pragma once

#include "codegen/blueprint.h"
#include "codegen/target.h"

namespace catenc::codegen {

// A long kernel calls this now and then. If it gives true, the kernel returns with its work undone.
struct KernelPoll {
  bool (*should_stop)(KernelPoll* self) noexcept;
};

// The type of every function in the module.
//
//   frame       a 64-bit slot for each buffer, and then one for each of arguments_of(). A buffer's
//               slot holds its address, or its value if it is a cell
//   box         this task's part of the work: the begin and end of each loop that threads share.
//               A finish has none
//   workspace   memory for large local arrays: see codegen/workspace.h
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
