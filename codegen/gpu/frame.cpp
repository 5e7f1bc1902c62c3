#include "codegen/gpu/frame.h"

#include <catenc/error.h>

#include <algorithm>

#include "aasm/graph/ars.h"
#include "codegen/gpu/accesses.h"
#include "codegen/gpu/phases.h"

namespace catenc::codegen {
namespace {

// NVPTX's address spaces.
constexpr int kGlobalSpace = 1;
constexpr int kSharedSpace = 3;

// The limits that hold on every GPU: a block's shared memory, and a function's parameters.
constexpr std::int64_t kSharedBytes = 48 << 10;
constexpr std::size_t kParameterBytes = 4096;

constexpr std::int64_t kWidestAccess = 16;

std::int64_t bytes_of(const Local& local) {
  const auto bytes = local.size * static_cast<std::int64_t>(aasm::size_of(local.type));
  return (bytes + kWidestAccess - 1) / kWidestAccess * kWidestAccess;
}

Local mailbox_for(const Block& block) {
  std::size_t most = 1;
  each_statement(block, [&](const Statement& statement) {
    if (const auto* loop = std::get_if<For>(&statement.action)) {
      most = std::max(most, loop->carries.size());
    }
  });
  return {DType::U64, static_cast<std::int64_t>(most), false};
}

DType bits_like(DType type) { return type == DType::Bool ? type : aasm::unsigned_like(type); }

}  // namespace

GpuFrame::GpuFrame(IrWriter& out, std::set<std::string>& declarations, const LoweredPlan& lowered,
                   const Blueprint& kernel, const Block& block, GpuFunction& function)
    : out_(&out),
      declarations_(&declarations),
      plan_(&lowered.plan),
      kernel_(&kernel),
      function_(&function),
      arguments_(arguments_of(lowered)) {
  find_place_in_grid();
  place_locals(block);
}

// The grid has one dimension, which is the row-major index of the numbers along the shared loops.
void GpuFrame::find_place_in_grid() {
  const auto special = [&](const char* name) {
    declarations_->insert(fmt::format("declare i32 @llvm.nvvm.read.ptx.sreg.{}.x()\n", name));
    return out_->define(DType::U32, 0,
                        fmt::format("call i32 @llvm.nvvm.read.ptx.sreg.{}.x()", name));
  };
  thread_ = out_->convert("zext", special("tid"), DType::I64);
  threads_ = out_->convert("zext", special("ntid"), DType::I64);
  Ir rest = special("ctaid");
  block_ = out_->convert("zext", rest, DType::I64);
  block_numbers_.resize(function_->shared_loops);
  for (std::size_t k = block_numbers_.size(); k-- > 0;) {
    const Ir count = out_->convert("trunc", block_count(k), DType::U32);
    block_numbers_[k] =
        out_->convert("zext", k == 0 ? rest : out_->binary("urem", rest, count), DType::I64);
    rest = out_->binary("udiv", rest, count);
  }
}

// The block's locals go in shared memory, smallest first, and what does not fit in the workspace.
void GpuFrame::place_locals(const Block& block) {
  std::vector<std::pair<std::int64_t, Memory>> sizes{
      {bytes_of(mailbox_for(block)), mailbox_of(*kernel_)}};
  for (const Memory memory : accesses_of(*plan_->program.graph, block).writes) {
    if (memory.is_local && !is_per_lane(memory)) {
      sizes.emplace_back(bytes_of(kernel_->locals[memory.number]), memory);
    }
  }
  std::ranges::sort(sizes);
  const std::string name = "@" + function_->name + "_shared";
  const std::string shared = generic(name, kSharedSpace);
  std::int64_t used = 0;
  std::vector<std::pair<std::int64_t, Memory>> overflow;
  for (const auto& [bytes, memory] : sizes) {
    if (used + bytes <= kSharedBytes) {
      bases_[{memory, 0}] = out_->address(shared, DType::U8, ir_index(used));
      used += bytes;
    } else {
      overflow.emplace_back(function_->block_bytes, memory);
      function_->block_bytes += bytes;
    }
  }
  declarations_->insert(
      fmt::format("{} = internal addrspace({}) global [{} x i8] undef, align {}\n", name,
                  kSharedSpace, used, kWidestAccess));
  const std::string own =
      out_->address(global({"%workspace"}), DType::U8,
                    out_->binary("mul", block_, ir_index(function_->block_bytes)));
  for (const auto& [offset, memory] : overflow) {
    bases_[{memory, 0}] = out_->address(own, DType::U8, ir_index(offset));
  }
}

// IrWriter knows only generic pointers. From these casts LLVM infers the address space of each
// access again, and uses that space's own instruction.
std::string GpuFrame::generic(const std::string& pointer, int space) {
  return out_->pointer(fmt::format("addrspacecast ptr addrspace({}) {} to ptr", space, pointer));
}

std::string GpuFrame::global(const Ir& address) {
  return generic(
      out_->pointer(fmt::format("inttoptr {} to ptr addrspace({})", address.typed(), kGlobalSpace)),
      kGlobalSpace);
}

Ir GpuFrame::slot(std::size_t number, DType type) {
  if (std::ranges::count(function_->slots, number) == 0) function_->slots.push_back(number);
  const Ir bits = out_->convert("trunc", {fmt::format("%slot{}", number)}, bits_like(type));
  return out_->convert("bitcast", bits, type);
}

Ir GpuFrame::argument(NodeId id) {
  const auto place =
      static_cast<std::size_t>(std::ranges::find(arguments_, id) - arguments_.begin());
  Ir value;
  out_->in_entry(
      [&] { value = slot(plan_->buffers.size() + place, plan_->program.graph->type(id)); });
  return value;
}

bool GpuFrame::is_cell(Memory memory) const { return codegen::is_cell(*plan_, memory); }

Ir GpuFrame::read_cell(BufferId cell) { return slot(cell, plan_->buffers[cell].type); }

void GpuFrame::write_cell(BufferId cell, const Ir& value) {
  const Ir place = ir_index(std::ssize(function_->cells));
  function_->cells.push_back(cell);
  const Ir bits =
      out_->convert("zext", out_->convert("bitcast", value, bits_like(value.type)), DType::U64);
  out_->store(out_->address(global({"%cells"}), DType::U64, place), bits);
}

bool GpuFrame::is_per_lane(Memory memory) const {
  return memory.is_local && memory != mailbox_of(*kernel_) &&
         kernel_->locals[memory.number].per_lane;
}

const std::string& GpuFrame::base(Memory memory, int lane) {
  const auto [entry, added] = bases_.try_emplace({memory, is_per_lane(memory) ? lane : 0});
  std::string& base = entry->second;
  if (added && memory.is_local) {
    base = out_->stack(bytes_of(kernel_->locals[memory.number]), kWidestAccess);
  } else if (added) {
    out_->in_entry([&] { base = global(slot(memory.number, DType::I64)); });
  }
  return base;
}

const std::string& GpuFrame::table(std::uint64_t number) {
  return constant(fmt::format("@table{}", number), plan_->program.graph->table(number).bytes);
}

const std::string& GpuFrame::aes_table() {
  return constant("@aes_columns", std::as_bytes(std::span(aasm::aes_columns())));
}

const std::string& GpuFrame::constant(const std::string& name, std::span<const std::byte> bytes) {
  const auto [entry, added] = tables_.try_emplace(name);
  if (!added) return entry->second;
  declarations_->insert(fmt::format("{} = internal addrspace({}) constant {}\n", name, kGlobalSpace,
                                    ir_table(bytes)));
  out_->in_entry([&, &base = entry->second] { base = generic(name, kGlobalSpace); });
  return entry->second;
}

std::string GpuFrame::signature() const {
  const std::size_t count = 2 + block_numbers_.size() + function_->slots.size();
  if (count * sizeof(aasm::Bits) > kParameterBytes) {
    throw Error(
        fmt::format("a GPU kernel takes at most {} arrays and numbers, and this one needs {}",
                    kParameterBytes / sizeof(aasm::Bits), count));
  }
  std::string text = "@" + function_->name + "(i64 %cells, i64 %workspace";
  for (std::size_t k = 0; k < block_numbers_.size(); ++k) text += ", " + block_count(k).typed();
  for (const std::size_t number : function_->slots) text += fmt::format(", i64 %slot{}", number);
  return text + ")";
}

}  // namespace catenc::codegen
