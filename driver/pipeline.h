// The compiler's pipeline, from a traced program to something that runs:
//
//   verify         aasm/graph/verify.h             checks the tensor graph
//   expand_calls   aasm/graph/expansion.h          turns maths functions into arithmetic
//   fold           aasm/fold/fold.h                simplifies
//   schedule       codegen/schedule/schedule.h     cuts the graph into kernels: a plan
//   lower          codegen/lower/lower.h           turns each kernel into loops: a blueprint
//   print, link    driver/native.h                 LLVM IR, machine code, and what launches it
//
// Each function here works on a large stack, and runs the options' callbacks on the calling thread.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "aasm/fold/fold.h"
#include "aasm/graph/call.h"
#include "codegen/machine.h"

namespace catenc::driver {

enum class Backend : std::uint8_t { Llvm, C, Interpreter, Cuda };

enum class Stage : std::uint8_t {
  Graph,
  Folded,
  Dot,
  Plan,
  Blueprint,
  C,
  Header,  // of the emitted C
  Llvm,
  Asm,
  Ptx,
  StableHlo
};

struct PipelineOptions {
  Backend backend = Backend::Llvm;
  bool fold = true;
  aasm::FloatShifts float_shifts = aasm::FloatShifts::Exact;
  int threads = 0;  // 0: CATENC_THREADS, or else the CPUs that this process may use
  std::string cpu;  // an LLVM processor name; empty: the host
  int gpu = 0;      // the CUDA device
  int debug = 0;    // the JIT_DEBUG level; its output goes to stderr
  std::optional<codegen::Machine> machine;              // if set, in place of the back end's own
  std::string entry = "catenc_run";                     // the entry function of emitted C
  std::function<void(const std::string& text)> remark;  // if set, is given each remark once
  // If set, is run during a long compilation, and may stop it by throwing.
  std::function<void()> poll;
};

// Runs a call and returns the generator's new counter, or throws. Threads may share one.
using Executable = std::function<std::uint64_t(const aasm::Call& call)>;

// It compiles for the sizes of these arguments, or of the first call if there are none, and again
// when a later call's sizes need another schedule (driver/variants.h).
using CallArguments = std::span<const aasm::Argument>;
Executable compile(const aasm::Program& program, const PipelineOptions& options,
                   std::optional<CallArguments> arguments = {});

// The program as every back end takes it. Its remarks are given, as by `compile`.
aasm::Program folded(const aasm::Program& program, const PipelineOptions& options);

// The text of one stage. StableHLO has the sizes of the arguments. The plan and the code are made
// for those sizes. C is right for any others too.
std::string emit(Stage stage, const aasm::Program& program, const PipelineOptions& options,
                 std::span<const aasm::Argument> arguments = {});

}  // namespace catenc::driver
