#include "driver/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "aasm/graph/expansion.h"
#include "aasm/graph/print.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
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
#include "driver/plan_text.h"
#include "driver/real_shifts.h"
#include "driver/variants.h"
#include "runtime/cpu/pool.h"
#include "runtime/jit/c_backend.h"
#include "runtime/jit/orc.h"
#include "runtime/system/large_stack.h"

namespace catenc::driver {
namespace {

// A program after the passes on its tensor graph, with what the user may be told of them.
struct FoldedProgram {
  aasm::Program expanded;  // what the folder was given
  aasm::Program program;
  aasm::FoldLog log;
};

// Gives the remarks, and the folder's debug output. It is called once, after the last fold.
void report(const FoldedProgram& folded, const codegen::LoweredPlan* lowered,
            const PipelineOptions& options) {
  if (options.debug >= 3) {
    print_debug(print_fold_log(folded.expanded, folded.program, lowered, folded.log));
  }
  if (!options.remark) return;
  for (const std::string& remark : folded.expanded.remarks) options.remark(remark);
  for (const std::string& remark : folded.log.remarks) options.remark(remark);
  if (lowered == nullptr) return;
  for (const std::string& remark : lowered->plan.remarks) options.remark(remark);
}

// The first half of the pipeline, which every stage and back end shares: from a traced program to
// a folded one.
FoldedProgram fold_graph(const aasm::Program& source, const PipelineOptions& options) {
  aasm::FoldLog log{.keep_rewrites = options.debug >= 4};

  aasm::verify(source);
  aasm::Program expanded = aasm::expand_calls(source);
  aasm::Program folded = options.fold ? aasm::fold(expanded, options.float_shifts, log)
                         : options.float_shifts == aasm::FloatShifts::Intent
                             ? with_real_shifts(expanded, log.remarks)
                             : expanded;

  if (options.debug >= 4) {
    print_debug("=====> Graph\n" + aasm::print_graph(source));
    print_debug("=====> Folded graph\n" + aasm::print_graph(folded));
  }
  return {std::move(expanded), std::move(folded), std::move(log)};
}

// The second half: from a folded program to the loops of its kernels.
codegen::LoweredPlan to_kernels(FoldedProgram folded, codegen::SizeHints& sizes,
                                const codegen::Machine& machine, const codegen::Target& target,
                                const PipelineOptions& options) {
  // Whether a shift of a float was meant is decided once, on the tensor graph, for every back end
  // alike. So the kernels are folded exactly, and make no remarks.
  aasm::FoldLog log{.keep_rewrites = folded.log.keep_rewrites};
  const auto fold_kernel = [&](const aasm::Nodes& roots) {
    return options.fold ? aasm::fold(*folded.program.graph, roots, aasm::FloatShifts::Exact, log)
                        : roots;
  };

  codegen::Machine chosen = options.machine.value_or(machine);
  chosen.is_gpu = machine.is_gpu;
  codegen::Plan plan = codegen::schedule(folded.program, sizes, chosen);
  codegen::LoweredPlan lowered = codegen::lower(std::move(plan), target, fold_kernel);

  for (const auto& [rule, count] : log.fired) folded.log.fired[rule] += count;
  std::ranges::move(log.rewrites, std::back_inserter(folded.log.rewrites));
  report(folded, &lowered, options);
  if (options.debug >= 2) print_debug(print_blueprints(lowered, options.debug >= 3));
  return lowered;
}

// Ends the pipeline after its first half.
aasm::Program to_graph(FoldedProgram folded, const PipelineOptions& options) {
  report(folded, nullptr, options);
  return std::move(folded.program);
}

// The C compiler does not tell how much stack its code takes. A main thread has room for this.
constexpr std::size_t kFrameOfC = 4 << 20;

runtime::Processor runnable_processor(const PipelineOptions& options) {
  runtime::Processor processor = runtime::find_processor(options.cpu);
  // Only ARS takes AES instructions, so a machine that lacks them can still run the rest.
  processor.target.aes_bits =
      std::min(processor.target.aes_bits, runtime::find_processor("").target.aes_bits);
  if (processor.missing.empty()) return processor;
  throw Error(fmt::format(
      "this machine cannot run code for {}, since it lacks {}; `catenc emit asm` can print it",
      processor.name, processor.missing));
}

codegen::Machine machine_of(const PipelineOptions& options) {
  return codegen::cpu_machine(options.threads > 0 ? options.threads : runtime::default_threads());
}

void remark_if_ars_takes_tables(const aasm::Program& program, const codegen::Target& target,
                                const PipelineOptions& options) {
  if (!options.remark || program.cipher != Cipher::Ars || target.aes_bits > 0) return;
  const aasm::Graph& graph = *program.graph;
  const auto is_ars = [&](aasm::NodeId id) { return graph.op(id) == aasm::Op::Ars; };
  if (std::ranges::any_of(reachable(graph, roots(program)), is_ars))
    options.remark("ARS is slow without AES instructions, which this target lacks; prefer Philox");
}

// The second half of the pipeline, for one class of sizes. Each back end prints the kernels in its
// own language, compiles that, and links the code to the plan's steps.
SizedExecutable build(FoldedProgram folded, const PipelineOptions& options,
                      CallArguments arguments) {
  // Threads may be running another variant, which reads its graph.
  const std::shared_ptr<aasm::Graph> graph = folded.program.graph->clone();
  folded.expanded.graph = folded.program.graph = graph;
  codegen::SizeHints sizes(*graph, arguments);
  const auto kernels = [&](const codegen::Machine& machine, const codegen::Target& target) {
    remark_if_ars_takes_tables(folded.program, target, options);
    return to_kernels(folded, sizes, machine, target, options);
  };
  Executable run;
  if (options.backend == Backend::C) {
    run = with_room_for(kFrameOfC, runtime::compile_with_c(kernels({}, {})));
  } else if (options.backend == Backend::Cuda) {
    run = compile_for_gpu(kernels(codegen::kGpuMachine, codegen::kGpuTarget), options);
  } else {
    const runtime::Processor processor = runnable_processor(options);
    run = compile_native(kernels(machine_of(options), processor.target), processor, options);
  }
  return {std::move(run), sizes.assumptions(), graph};
}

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

// The pipeline as far as one stage.
std::string print_stage(Stage stage, const aasm::Program& source, const PipelineOptions& options,
                        std::span<const aasm::Argument> arguments) {
  const FoldedProgram folded =
      stage == Stage::Graph ? FoldedProgram{} : fold_graph(source, options);
  const runtime::Processor processor = runtime::find_processor(options.cpu);
  const auto graph = [&] { return to_graph(folded, options); };
  using Growth = codegen::SizeHints::Growth;
  const bool is_c = stage == Stage::C || stage == Stage::Header;
  const codegen::Machine machine = is_c                  ? codegen::Machine{}
                                   : stage == Stage::Ptx ? codegen::kGpuMachine
                                                         : machine_of(options);
  codegen::SizeHints sizes(*source.graph, arguments, is_c ? Growth::Unguarded : Growth::Guarded);
  const auto kernels = [&](const codegen::Target& target) {
    if (stage != Stage::Plan && stage != Stage::Blueprint)
      remark_if_ars_takes_tables(folded.program, target, options);
    return to_kernels(folded, sizes, machine, target, options);
  };
  const auto ir = [&] { return print_llvm(kernels(processor.target), processor.target).ir; };
  switch (stage) {
    case Stage::Graph: return aasm::print_graph(source);
    case Stage::Folded: return aasm::print_graph(graph());
    case Stage::Dot: return aasm::print_dot(graph());
    case Stage::Plan: return print_plan(kernels({}));
    case Stage::Blueprint: return print_blueprints(kernels({}), false);
    case Stage::C: return print_c_source(kernels({}), options.entry);
    case Stage::Header:
      return print_c_header(codegen::schedule(graph(), sizes, machine), options.entry);
    case Stage::Llvm: return ir();
    case Stage::StableHlo: return export_stablehlo(graph(), options, arguments);
    case Stage::Ptx: return print_ptx(kernels(codegen::kGpuTarget));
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

Executable compile(const aasm::Program& program, const PipelineOptions& options,
                   std::optional<CallArguments> arguments) {
  if (options.backend == Backend::Interpreter) {
    return offloaded([graph = folded(program, options)](const aasm::Call& call) {
      return interpret(graph, call);
    });
  }
  FoldedProgram graph;
  std::optional<SizedExecutable> first = run_passes(options, [&](const PipelineOptions& own) {
    graph = fold_graph(program, own);
    return arguments ? std::optional(build(graph, own, *arguments)) : std::nullopt;
  });
  const auto for_sizes = [graph, options](CallArguments later) {
    return run_passes(options,
                      [&](const PipelineOptions& own) { return build(graph, own, later); });
  };
  return by_sizes(std::move(first), for_sizes, options.poll);
}

aasm::Program folded(const aasm::Program& program, const PipelineOptions& options) {
  return run_passes(
      options, [&](const PipelineOptions& own) { return to_graph(fold_graph(program, own), own); });
}

std::string emit(Stage stage, const aasm::Program& program, const PipelineOptions& options,
                 std::span<const aasm::Argument> arguments) {
  return run_passes(options, [&](const PipelineOptions& own) {
    return print_stage(stage, program, own, arguments);
  });
}

}  // namespace catenc::driver
