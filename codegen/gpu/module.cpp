#include "codegen/gpu/module.h"

#include <algorithm>
#include <utility>

#include "codegen/gpu/phases.h"
#include "codegen/gpu/thread.h"

namespace catenc::codegen {
namespace {

class PhaseWriter {
 public:
  PhaseWriter(const LoweredPlan& lowered, aasm::Facts& facts, std::set<std::string>& declarations,
              const Blueprint& kernel, const Block& block, GpuFunction& function)
      : graph_(*lowered.plan.program.graph),
        function_(function),
        mailbox_(mailbox_of(kernel)),
        out_(declarations),
        frame_(out_, declarations, lowered, kernel, block, function),
        thread_(out_, frame_, graph_, facts),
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
        const std::int64_t span = thread_.write_lanes(*loop);
        if (loop->shared) function_.spans[*loop->shared] = span;
        return;
      }
      case Phase::Kind::Loop: return thread_.write_loop(*loop, [&] { write(phase.body); });
    }
  }

  // With its address in the mailbox.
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

bool touches_only_cells(const Plan& plan, const Block& block) {
  const Accesses accesses = accesses_of(*plan.program.graph, block);
  const auto in_cell = [&](Memory memory) { return is_cell(plan, memory); };
  return std::ranges::all_of(accesses.reads, in_cell) &&
         std::ranges::all_of(accesses.writes, in_cell);
}

void move_finishes(LoweredPlan& lowered, std::vector<HostStep>& steps) {
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (auto* repeat = std::get_if<Repeat>(&step->action)) move_finishes(lowered, repeat->body);
    const auto* launch = std::get_if<Launch>(&step->action);
    if (launch == nullptr) continue;
    Block& finish = lowered.kernels[launch->kernel].finish;
    if (finish.empty() || !touches_only_cells(lowered.plan, finish)) continue;
    step = steps.insert(step + 1, {Compute{lowered.host_scalars.size()}});
    lowered.host_scalars.push_back(std::exchange(finish, {}));
  }
}

}  // namespace

LoweredPlan finish_on_host(LoweredPlan lowered) {
  move_finishes(lowered, lowered.plan.steps);
  return lowered;
}

GpuModule print_gpu(const LoweredPlan& lowered) {
  aasm::Facts facts(*lowered.plan.program.graph);
  std::set<std::string> declarations{"declare void @llvm.nvvm.barrier0()\n"};
  GpuModule module;
  std::string annotations;
  for (const Blueprint& kernel : lowered.kernels) {
    const auto print = [&](const Block& block, const std::string& name, std::size_t shared_loops) {
      if (block.empty()) return GpuFunction{};
      GpuFunction function{name, std::vector<std::int64_t>(shared_loops, 1)};
      module.ir += PhaseWriter(lowered, facts, declarations, kernel, block, function).text();
      // With no least number of blocks, ptxas would spill registers to fit more of them.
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
