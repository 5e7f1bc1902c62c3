#include "codegen/gpu/module.h"

#include <algorithm>
#include <utility>

#include "codegen/gpu/phases.h"
#include "codegen/gpu/thread.h"

namespace catenc::codegen {
namespace {

// Writes one function: each phase, under the condition that picks its threads.
class PhaseWriter {
 public:
  PhaseWriter(const LoweredPlan& lowered, aasm::Facts& facts, std::set<std::string>& declarations,
              const Blueprint& kernel, const Block& block, GpuFunction& function)
      : graph_(*lowered.plan.program.graph),
        function_(function),
        mailbox_(mailbox_of(kernel)),
        out_(declarations),
        frame_(out_, declarations, lowered, kernel, block, function),
        thread_(out_, frame_, graph_, facts, block),
        is_first_(out_.compare("eq", frame_.thread(), ir_index(0))) {
    write(cut_into_phases(graph_, kernel, block));
  }

  [[nodiscard]] std::string text() const { return out_.finish(frame_.signature(), "ptx_kernel "); }

 private:
  void write(const std::vector<Phase>& phases) {
    for (const Phase& phase : phases) write(phase);
  }

  void write(const Phase& phase) {
    const For* loop =
        phase.statement == nullptr ? nullptr : std::get_if<For>(&phase.statement->action);
    switch (phase.kind) {
      case Phase::Kind::Barrier: return out_.line("call void @llvm.nvvm.barrier0()");
      case Phase::Kind::Everyone: return thread_.write(*phase.statement);
      case Phase::Kind::First:
        return out_.when(is_first_, [&] {
          thread_.write(*phase.statement);
          if (loop == nullptr) return;
          each_result(*loop,
                      [&](NodeId id, const std::string& at) { out_.store(at, thread_.value(id)); });
        });
      case Phase::Kind::Fetch:
        return each_result(*loop, [&](NodeId id, const std::string& at) {
          thread_.define(id, out_.load(at, graph_.type(id), 0));
        });
      case Phase::Kind::Lanes: {
        const auto [lanes, threads] = thread_.write_lanes(*loop);
        if (loop->shared) function_.lanes = lanes;
        if (!loop->shared) function_.threads = std::max(function_.threads, threads);
        return;
      }
      case Phase::Kind::Loop: return thread_.write_loop(*loop, [&] { write(phase.body); });
    }
  }

  // Visits each result of the loop, with its address in the mailbox.
  void each_result(const For& loop, const std::function<void(NodeId, const std::string&)>& visit) {
    std::int64_t place = 0;
    for (const Carry& carry : loop.carries) {
      visit(carry.result, out_.address(frame_.base(mailbox_), DType::U64, ir_index(place++)));
    }
  }

  const aasm::Graph& graph_;
  GpuFunction& function_;
  Memory mailbox_;
  IrWriter out_;
  GpuFrame frame_;
  ThreadWriter thread_;
  Ir is_first_;
};

}  // namespace

GpuModule print_gpu(const LoweredPlan& lowered) {
  aasm::Facts facts(*lowered.plan.program.graph);
  std::set<std::string> declarations{"declare void @llvm.nvvm.barrier0()\n"};
  GpuModule module;
  std::string annotations;
  for (const Blueprint& kernel : lowered.kernels) {
    const auto print = [&](const Block& block, const std::string& name, std::size_t shared_loops) {
      if (block.empty()) return GpuFunction{};
      GpuFunction function{name, shared_loops};
      module.ir += PhaseWriter(lowered, facts, declarations, kernel, block, function).text();
      // `minctasm` says that one block at a time on a multiprocessor will do. Without it, NVIDIA's
      // assembler would spill registers to fit more.
      const std::size_t number = 2 * module.kernels.size() + (&block == &kernel.body ? 1 : 2);
      declarations.insert(
          fmt::format("!{} = !{{ptr @{}, !\"maxntidx\", i32 {}, !\"minctasm\", i32 1}}\n", number,
                      name, kBlockThreads));
      annotations += fmt::format("{}!{}", annotations.empty() ? "" : ", ", number);
      return function;
    };
    GpuKernel printed{print(kernel.body, kernel.name, kernel.shared.size()),
                      print(kernel.finish, kernel.name + "_finish", 0)};
    module.kernels.push_back(std::move(printed));
  }
  for (const std::string& declaration : declarations) module.ir += declaration;
  module.ir +=
      fmt::format("\nattributes #0 = {{ convergent nounwind }}\n!nvvm.annotations = !{{{}}}\n{}",
                  annotations, kIrMetadata);
  return module;
}

}  // namespace catenc::codegen
