#include "emulation.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>
#include <set>

#include "aasm/graph/expansion.h"
#include "codegen/cpu/module.h"
#include "codegen/gpu/accesses.h"
#include "codegen/lower/lower.h"
#include "codegen/schedule/schedule.h"
#include "runtime/array/memory.h"
#include "runtime/cpu/tasks.h"
#include "runtime/jit/orc.h"
#include "runtime/launch/launcher.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

using namespace aasm;
using namespace codegen;

struct Function {
  std::string name;
  std::set<BufferId> arrays;
  std::size_t box_size;
  std::int64_t workspace_bytes;
};

// The buffers with memory of their own that a block reads or writes.
std::set<BufferId> arrays_of(const Plan& plan, const Block& block) {
  Accesses accesses = accesses_of(*plan.program.graph, block);
  accesses.reads.merge(accesses.writes);
  std::set<BufferId> arrays;
  for (const Memory memory : accesses.reads) {
    if (!memory.is_local && !plan.buffers[memory.number].is_in_frame())
      arrays.insert(memory.number);
  }
  return arrays;
}

// The other end of guest.c.
class Guest {
 public:
  Guest(const std::string& object, std::vector<Function> functions, std::size_t frame_size)
      : functions_(std::move(functions)), frame_size_(frame_size) {
    std::string table = ".data\n.balign 8\n.globl functions\nfunctions:\n";
    for (const Function& function : functions_) table += ".quad " + function.name + "\n";
    write_file(shell_.path("table.s"), table);
    write_file(shell_.path("kernels.o"), object);
    const Finished built = shell_(R"(mkfifo answers && aarch64-linux-gnu-gcc -static -o guest \
        "$SOURCE/tests/aarch64/guest.c" table.s kernels.o)");
    if (built.status != 0) throw Error("the guest does not link: " + built.err);
    std::signal(SIGPIPE, SIG_IGN);
    const std::string answers = shell_.path("answers");
    const std::string command =
        fmt::format("qemu-aarch64 -cpu neoverse-n1 '{}' >'{}'", shell_.path("guest"), answers);
    requests_.reset(popen(command.c_str(), "w"));
    answers_.reset(std::fopen(answers.c_str(), "r"));
  }

  // Every array that a kernel uses must be announced. Even an empty one may be read at index 0.
  void announce(const void* memory, DType type, std::span<const std::int64_t> shape) {
    const auto elements = static_cast<std::size_t>(runtime::count_elements(type, shape));
    sizes_[memory] = std::max<std::size_t>(elements, 1) * size_of(type);
  }

  void call(std::size_t number, Bits* frame, const std::int64_t* box) {
    const Function& function = functions_[number];
    std::map<BufferId, void*> arrays;
    for (const BufferId buffer : function.arrays)
      arrays[buffer] = std::bit_cast<void*>(frame[buffer]);
    send(number);
    send(frame, frame_size_ * sizeof *frame);
    send(box, function.box_size * sizeof *box);
    send(static_cast<std::uint64_t>(function.workspace_bytes));
    send(arrays.size());
    for (const auto& [buffer, memory] : arrays) {
      send(buffer);
      send(memory, sizes_.at(memory));
    }
    std::fflush(requests_.get());
    receive(frame, frame_size_ * sizeof *frame);
    for (const auto& [buffer, memory] : arrays) {
      receive(memory, sizes_.at(memory));
      frame[buffer] = std::bit_cast<Bits>(memory);
    }
  }

 private:
  void send(std::uint64_t word) { std::fwrite(&word, sizeof word, 1, requests_.get()); }
  void send(const void* bytes, std::size_t size) {
    send(size);
    if (size > 0) std::fwrite(bytes, 1, size, requests_.get());
  }
  void receive(void* bytes, std::size_t size) {
    if (std::fread(bytes, 1, size, answers_.get()) != size) throw Error("the guest has died");
  }

  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  Shell shell_;
  std::vector<Function> functions_;
  std::size_t frame_size_;
  std::map<const void*, std::size_t> sizes_;  // in bytes
  File requests_{nullptr, pclose};
  File answers_{nullptr, std::fclose};
};

class Emulator final : public runtime::Device {
 public:
  explicit Emulator(Guest& guest) : guest_(&guest) {}

  [[nodiscard]] std::shared_ptr<void> allocate(DType type, Shape shape,
                                               bool /*is_sparse*/) const override {
    runtime::Memory memory = runtime::allocate(type, shape);
    guest_->announce(memory.get(), type, shape);
    return memory;
  }

  void launch(std::size_t number, const Blueprint& kernel, Bits* frame,
              const Progress& /*progress*/) const override {
    if (!kernel.body.empty()) {
      const runtime::Tasks tasks(kernel, frame, true);
      runtime::Tasks::Box box;
      for (std::int64_t task = 0; task < tasks.count(); ++task) {
        tasks.find_box(task, box);
        guest_->call(2 * number, frame, box.data());
      }
    }
    if (!kernel.finish.empty()) guest_->call(2 * number + 1, frame, nullptr);
  }

 private:
  Guest* guest_;
};

}  // namespace

bool can_emulate() { return Shell()("which qemu-aarch64 aarch64-linux-gnu-gcc").status == 0; }

std::uint64_t emulate(const aasm::Program& program, const Call& call) {
  const runtime::Processor arm = runtime::find_processor("neoverse-n1");
  FoldLog log;
  SizeHints sizes(*program.graph, call.arguments);
  LoweredPlan lowered = lower(
      schedule(fold(expand_calls(program), FloatShifts::Exact, log), sizes, {}), arm.target,
      [&](const Nodes& roots) { return fold(*program.graph, roots, FloatShifts::Exact, log); });

  const LlvmModule module = print_llvm(lowered, arm.target);
  std::vector<Function> functions;
  for (const Blueprint& kernel : lowered.kernels) {
    const WorkspaceBytes workspace = module.workspaces[functions.size() / 2];
    functions.push_back({kernel.body.empty() ? "0" : kernel.name,
                         arrays_of(lowered.plan, kernel.body), 2 * kernel.shared.size(),
                         workspace.body});
    functions.push_back({kernel.finish.empty() ? "0" : kernel.name + "_finish",
                         arrays_of(lowered.plan, kernel.finish), 0, workspace.finish});
  }
  Guest guest(generate_code(module.ir, arm, runtime::CodeFormat::Object).bytes,
              std::move(functions), lowered.plan.buffers.size() + arguments_of(lowered).size());
  Call announcing = call;
  announcing.allocate = [&](std::size_t k, std::span<const std::int64_t> shape) {
    std::byte* memory = call.allocate(k, shape);
    guest.announce(memory, program.graph->type(program.outputs[k].value), shape);
    return memory;
  };
  return runtime::Launcher(std::move(lowered), std::make_unique<Emulator>(guest)).run(announcing);
}

}  // namespace catenc::test
