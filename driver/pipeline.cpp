#include "driver/pipeline.h"

#include <fmt/core.h>

#include "aasm/graph/expansion.h"
#include "aasm/graph/print.h"
#include "aasm/graph/verify.h"
#include "aasm/interpreter/interpreter.h"
#include "codegen/c/interface.h"
#include "codegen/c/program.h"
#include "codegen/cpu/module.h"
#include "codegen/lower/lower.h"
#include "codegen/schedule/schedule.h"
#include "codegen/stablehlo/export.h"
#include "codegen/stablehlo/specialise.h"
#include "driver/debug.h"
#include "driver/native.h"
#include "driver/offload.h"
#include "runtime/cuda/gpu.h"
#include "runtime/jit/c_backend.h"
#include "runtime/jit/orc.h"
#include "runtime/system/large_stack.h"

namespace catenc::driver {
namespace {

// The passes that every stage and back end share, and what they have to say.
class Passes {
 public:
  Passes(const aasm::Program& source, const PipelineOptions& options)
      : source_(source), options_(options), log_{.keep_rewrites = options.debug >= 4} {
    aasm::verify(source);
    expanded_ = aasm::expand_calls(source);
    folded_ = options.fold ? aasm::fold(expanded_, options.float_shifts, log_) : expanded_;
    if (options.debug >= 4) {
      print_debug("=====> Graph\n" + aasm::print_graph(source));
      print_debug("=====> Folded graph\n" + aasm::print_graph(folded_));
    }
  }

  const aasm::Program& folded() {
    report(nullptr);
    return folded_;
  }

  codegen::LoweredPlan lowered(const codegen::Target& target) {
    // Whether a shift was meant is decided once, on the whole graph, for every back end alike.
    aasm::FoldLog late{.keep_rewrites = log_.keep_rewrites};
    codegen::LoweredPlan plan =
        lower(codegen::schedule(folded_), target, [&](const aasm::Nodes& roots) {
          return options_.fold ? aasm::fold(*source_.graph, roots, aasm::FloatShifts::Exact, late)
                               : roots;
        });
    for (const auto& [rule, count] : late.fired) log_.fired[rule] += count;
    log_.rewrites.insert(log_.rewrites.end(), late.rewrites.begin(), late.rewrites.end());
    report(&plan);
    if (options_.debug >= 2) print_debug(print_blueprints(plan, options_.debug >= 3));
    return plan;
  }

 private:
  void report(const codegen::LoweredPlan* plan) const {
    if (options_.debug >= 3) print_debug(print_fold_log(expanded_, folded_, plan, log_));
    if (!options_.remark) return;
    for (const std::string& remark : source_.remarks) options_.remark(remark);
    for (const std::string& remark : log_.remarks) options_.remark(remark);
  }

  const aasm::Program& source_;
  const PipelineOptions& options_;
  aasm::FoldLog log_;
  aasm::Program expanded_;
  aasm::Program folded_;
};

std::string export_stablehlo(const aasm::Program& folded, const PipelineOptions& options,
                             std::span<const aasm::Argument> arguments) {
  aasm::Program program = codegen::specialise(folded, arguments);
  aasm::FoldLog log;
  if (options.fold) program = aasm::fold(program, aasm::FloatShifts::Exact, log);
  std::string text = codegen::print_stablehlo(program, arguments);
  if (!program.checks.empty() && options.remark) {
    options.remark("StableHLO cannot fail, so the module lacks the checks that its header lists");
  }
  return text;
}

// The C compiler does not tell how much stack its code takes. A main thread has room for this.
constexpr std::size_t kFrameOfC = 4 << 20;

Executable build(const aasm::Program& program, const PipelineOptions& options) {
  Passes passes(program, options);
  switch (options.backend) {
    case Backend::Interpreter:
      return offloaded(
          [folded = passes.folded()](const aasm::Call& call) { return interpret(folded, call); });
    case Backend::C: return with_room_for(kFrameOfC, runtime::compile_with_c(passes.lowered({})));
    case Backend::Cuda: return compile_for_gpu(passes.lowered(codegen::kGpuTarget), options);
    case Backend::Llvm: break;
  }
  const runtime::Processor processor = runtime::find_processor(options.cpu);
  if (!processor.missing.empty()) {
    throw Error(fmt::format(
        "this machine cannot run code for {}, since it lacks {}; `catenc emit asm` can print it",
        processor.name, processor.missing));
  }
  return compile_native(passes.lowered(processor.target), processor, options);
}

std::string print_stage(Stage stage, const aasm::Program& program, const PipelineOptions& options,
                        std::span<const aasm::Argument> arguments) {
  Passes passes(program, options);
  const runtime::Processor processor = runtime::find_processor(options.cpu);
  const auto ir = [&] { return print_llvm(passes.lowered(processor.target), processor.target).ir; };
  switch (stage) {
    case Stage::Graph: return aasm::print_graph(program);
    case Stage::Folded: return aasm::print_graph(passes.folded());
    case Stage::Dot: return aasm::print_dot(passes.folded());
    case Stage::Blueprint: return print_blueprints(passes.lowered({}), false);
    case Stage::C: return print_c_source(passes.lowered({}), options.entry);
    case Stage::Header: return print_c_header(codegen::schedule(passes.folded()), options.entry);
    case Stage::Llvm: return ir();
    case Stage::StableHlo: return export_stablehlo(passes.folded(), options, arguments);
    case Stage::Ptx: return print_ptx(passes.lowered(codegen::kGpuTarget));
    case Stage::Asm: break;
  }
  return print_assembly(ir(), processor);
}

// Runs passes on a large stack. They are given options whose remarks go back to the calling thread.
template <class Work>
auto run_passes(const PipelineOptions& options, const Work& work) {
  PipelineOptions relaying = options;
  if (options.remark) {
    relaying.remark = [&](const std::string& text) {
      runtime::on_calling_thread([&] { options.remark(text); });
    };
  }
  decltype(work(options)) result;
  runtime::on_large_stack([&] { result = work(relaying); }, options.poll);
  return result;
}

}  // namespace

Executable compile(const aasm::Program& program, const PipelineOptions& options) {
  return run_passes(options, [&](const PipelineOptions& own) { return build(program, own); });
}

aasm::Program folded(const aasm::Program& program, const PipelineOptions& options) {
  return run_passes(options, [&](const PipelineOptions& own) {
    return aasm::Program(Passes(program, own).folded());
  });
}

std::string emit(Stage stage, const aasm::Program& program, const PipelineOptions& options,
                 std::span<const aasm::Argument> arguments) {
  return run_passes(options, [&](const PipelineOptions& own) {
    return print_stage(stage, program, own, arguments);
  });
}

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
