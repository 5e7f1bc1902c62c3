#include "codegen/cpu/frame.h"

#include <algorithm>

#include "aasm/graph/ars.h"

namespace catenc::codegen {

std::string CpuFrame::signature(const std::string& name) {
  return fmt::format("@{}(ptr %frame, ptr %box, ptr noalias align {} %workspace, ptr %poll)", name,
                     kLocalAlignment);
}

std::string CpuFrame::slot(std::size_t number) {
  return out_->address("%frame", DType::I64, ir_index(static_cast<std::int64_t>(number)));
}

Ir CpuFrame::argument(NodeId id) {
  const auto place = std::ranges::find(*arguments_, id) - arguments_->begin();
  const std::size_t number = plan_->buffers.size() + static_cast<std::size_t>(place);
  Ir value;
  out_->in_entry([&] { value = out_->load(slot(number), plan_->program.graph->type(id), 0); });
  return value;
}

std::optional<Ir> CpuFrame::argument_size(BufferId buffer) {
  const aasm::Graph& graph = *plan_->program.graph;
  const std::vector<aasm::Input>& inputs = plan_->program.inputs;
  if (buffer >= inputs.size() || !inputs[buffer].contiguous || inputs[buffer].is_unit.size() != 1)
    return std::nullopt;
  const auto extent = std::ranges::find_if(*arguments_, [&](NodeId id) {
    return graph.op(id) == aasm::Op::Extent && graph.imm(id) == aasm::field(buffer, 0);
  });
  return extent == arguments_->end() ? std::nullopt : std::optional(argument(*extent));
}

CpuFrame::StepRange CpuFrame::task_range(std::size_t shared_loop) {
  const auto side = [&](std::size_t k) {
    const Ir place = ir_index(static_cast<std::int64_t>(2 * shared_loop + k));
    return out_->load(out_->address("%box", DType::I64, place), DType::I64, 0);
  };
  return {side(0), side(1)};
}

bool CpuFrame::is_per_lane(Memory memory) const {
  return memory.is_local && kernel_->locals[memory.number].per_lane;
}

const std::string& CpuFrame::base(Memory memory, int width) {
  const auto [entry, added] = bases_.try_emplace(memory);
  if (added) {
    entry->second = memory.is_local ? local_base(kernel_->locals[memory.number], width)
                                    : buffer_base(memory.number);
  }
  return entry->second;
}

// A skewed vector begins a few elements before the array, and the last may end a vector after it.
std::string CpuFrame::local_base(const Local& local, int width) {
  constexpr std::int64_t kBytesBefore = kLocalAlignment;
  const std::int64_t size = local.per_lane ? local.size * width : local.size + kGrain;
  const std::string area =
      allocate(size * static_cast<std::int64_t>(aasm::size_of(local.type)) + kBytesBefore);
  std::string base;
  out_->in_entry([&] { base = out_->address(area, DType::U8, ir_index(kBytesBefore)); });
  return base;
}

std::string CpuFrame::buffer_base(BufferId buffer) {
  std::string base;
  out_->in_entry([&] {
    base = slot(buffer);
    if (!plan_->buffers[buffer].is_in_frame()) base = out_->pointer("load ptr, ptr " + base);
  });
  return base;
}

std::string CpuFrame::constant(std::string name, std::span<const std::byte> bytes) {
  declarations_->insert(fmt::format("{} = private constant {}\n", name, ir_table(bytes)));
  return name;
}

std::string CpuFrame::table(std::uint64_t number) {
  return constant(fmt::format("@table{}", number), plan_->program.graph->table(number).bytes);
}

std::string CpuFrame::aes_table() {
  return constant("@aes_columns", std::as_bytes(std::span(aasm::aes_columns())));
}

const std::string& CpuFrame::call_area(const std::string& function, std::int64_t bytes,
                                       const std::function<std::string(IrWriter&)>& write) {
  const auto [entry, added] = call_areas_.try_emplace(function);
  if (added) {
    IrWriter body(*declarations_);
    declarations_->insert(write(body));
    entry->second = allocate(bytes);
  }
  return entry->second;
}

std::string CpuFrame::zeros(std::size_t bytes) {
  std::string name = fmt::format("@zeros{}", bytes);
  declarations_->insert(
      fmt::format("{} = private constant [{} x i8] zeroinitializer, align 64\n", name, bytes));
  return name;
}

std::string CpuFrame::allocate(std::int64_t bytes) {
  const std::optional<std::int64_t> offset = workspace_.place(bytes);
  if (!offset) return out_->stack(bytes, kLocalAlignment);
  std::string name;
  out_->in_entry([&] { name = out_->address("%workspace", DType::U8, ir_index(*offset)); });
  return name;
}

}  // namespace catenc::codegen
