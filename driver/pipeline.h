// The way from a traced program to something that runs, or to the text of any stage between.
// Each of these works on a large stack, and runs the options' callbacks on the calling thread.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "aasm/fold/fold.h"
#include "aasm/graph/call.h"

namespace catenc::driver {

enum class Backend : std::uint8_t { Llvm, C, Interpreter, Cuda };

enum class Stage : std::uint8_t {
  Graph,
  Folded,
  Dot,
  Blueprint,
  C,
  Header,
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
  std::string entry = "catenc_run";                     // the entry function of emitted C
  std::function<void(const std::string& text)> remark;  // if set, is given each remark once
  std::function<void()>
      poll;  // if set, is run during a long compilation, and may stop it by throwing
};

// Runs a call and returns the generator's new counter, or throws. Threads may share one.
using Executable = std::function<std::uint64_t(const aasm::Call& call)>;

Executable compile(const aasm::Program& program, const PipelineOptions& options);

// The program as every back end takes it. Its remarks are given, as by `compile`.
aasm::Program folded(const aasm::Program& program, const PipelineOptions& options);

// Only StableHLO, which has fixed sizes, depends on the arguments.
std::string emit(Stage stage, const aasm::Program& program, const PipelineOptions& options,
                 std::span<const aasm::Argument> arguments = {});

// "LLVM 19.1.4, x86_64-pc-linux-gnu, znver3, 256-bit vectors"
std::string describe_target(const PipelineOptions& options);

// "NVIDIA H100, 132 multiprocessors", or why there is none.
std::string describe_gpu(const PipelineOptions& options);

}  // namespace catenc::driver
