// Where a CPU function finds what it does not compute: its arguments, its arrays and its share of
// the loops. All of it comes through the parameters of KernelFunction, in codegen/cpu/module.h.
//
// An argument or an address is fetched once, in the entry block, when it is first asked for.
#pragma once

#include <map>
#include <set>
#include <string>

#include "codegen/blueprint.h"
#include "codegen/llvm/writer.h"
#include "codegen/workspace.h"

namespace catenc::codegen {

class CpuFrame {
 public:
  // `arguments` is arguments_of() the plan.
  CpuFrame(IrWriter& out, std::set<std::string>& declarations, const Plan& plan,
           const Nodes& arguments, const Blueprint& kernel)
      : out_(&out),
        declarations_(&declarations),
        plan_(&plan),
        arguments_(&arguments),
        kernel_(&kernel) {}

  static std::string signature(const std::string& name);

  Ir argument(NodeId id);

  // The steps that this task runs of a loop that threads share.
  struct StepRange {
    Ir begin;
    Ir end;
  };
  StepRange task_range(std::size_t shared_loop);

  // Whether each lane has a copy of its own. The copies of one element lie side by side.
  [[nodiscard]] bool is_per_lane(Memory memory) const;

  // The address of element 0. `width` is that of the lanes loop that a per-lane local belongs to.
  // A local is padded, so that a whole vector may be read wherever one of its lanes may.
  const std::string& base(Memory memory, int width);
  [[nodiscard]] std::int64_t elements(BufferId buffer) const {
    return plan_->buffers[buffer].elements;
  }
  // Of a contiguous argument with one axis; none for any other buffer.
  std::optional<Ir> argument_size(BufferId buffer);
  std::string table(std::uint64_t number);
  std::string aes_table();
  std::string zeros(std::size_t bytes);

  // Adds a function to the module, unless this frame has already, and gives the memory for its
  // result. `write` returns the function's text.
  const std::string& call_area(const std::string& function, std::int64_t bytes,
                               const std::function<std::string(IrWriter&)>& write);

  // New memory, on the stack or in the workspace, as codegen/workspace.h decides.
  std::string allocate(std::int64_t bytes);
  [[nodiscard]] std::int64_t workspace_bytes() const { return workspace_.bytes(); }

 private:
  std::string slot(std::size_t number);
  std::string constant(std::string name, std::span<const std::byte> bytes);
  std::string local_base(const Local& local, int width);
  std::string buffer_base(BufferId buffer);

  IrWriter* out_;
  std::set<std::string>* declarations_;
  const Plan* plan_;
  const Nodes* arguments_;
  const Blueprint* kernel_;
  std::map<Memory, std::string> bases_;
  std::map<std::string, std::string> call_areas_;
  WorkspaceLayout workspace_;
};

}  // namespace catenc::codegen
