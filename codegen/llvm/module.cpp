#include "codegen/llvm/module.h"

#include <algorithm>
#include <map>

#include "codegen/llvm/operations.h"
#include "codegen/llvm/vectors.h"

namespace catenc::codegen {
namespace {

using namespace aasm;
using Kind = LaneShape::Kind;

struct Module {
  const LoweredPlan& lowered;
  const Target& target;
  const Graph& graph;
  Facts facts;
  Nodes arguments;
  std::set<std::string> declarations;
};

class Function {
 public:
  Function(Module& module, const Blueprint& kernel)
      : module_(module), graph_(module.graph), kernel_(kernel), out_(module.declarations) {}

  std::string print(const Block& block, const std::string& signature) {
    write(block);
    return out_.finish(signature);
  }

 private:
  void write(const Block& block) {
    for (const Statement& statement : block) {
      std::visit([&](const auto& action) { write(action); }, statement.action);
    }
  }

  std::string slot(std::size_t number) {
    return out_.address("%frame", DType::I64, ir_index(static_cast<std::int64_t>(number)));
  }

  std::size_t slot_of(NodeId argument) const {
    const auto place = std::ranges::find(module_.arguments, argument) - module_.arguments.begin();
    return module_.lowered.plan.buffers.size() + static_cast<std::size_t>(place);
  }

  LaneValue value(NodeId id) {
    if (const std::optional<Bits> bits = graph_.constant_value(id))
      return {ir_constant(graph_.type(id), *bits)};
    if (!values_.contains(id)) {
      out_.in_entry([&] { values_[id] = out_.load(slot(slot_of(id)), graph_.type(id), 0); });
    }
    return {values_[id], lanes_.of(id)};
  }

  // The value in the form that `shape` keeps it.
  Ir value_as(NodeId id, const LaneShape& shape) {
    return shape.kind == Kind::Uniform ? value(id).ir : step_->at_repeat(value(id), shape.repeat);
  }

  const std::string& base(Memory memory) {
    const auto [entry, added] = bases_.try_emplace(memory);
    if (!added) return entry->second;
    if (memory.is_local) {
      // Padded on both sides, for whole vectors that are read around its ends.
      const Local& local = kernel_.locals[memory.number];
      const std::int64_t size = local.per_lane ? local.size * lanes_.width : local.size + kGrain;
      const std::string area =
          out_.stack(size * static_cast<std::int64_t>(size_of(local.type)) + kPadding);
      out_.in_entry(
          [&, &name = entry->second] { name = out_.address(area, DType::U8, ir_index(kPadding)); });
      return entry->second;
    }
    const Role role = module_.lowered.plan.buffers[memory.number].role;
    out_.in_entry([&, &name = entry->second] {
      name = slot(memory.number);
      if (role != Role::Cell && role != Role::Counter) name = out_.pointer("load ptr, ptr " + name);
    });
    return entry->second;
  }

  std::string table(std::uint64_t number) {
    const std::vector<std::byte>& bytes = graph_.table(number).bytes;
    std::string name = fmt::format("@table{}", number);
    std::string text = fmt::format("{} = private constant [{} x i8] c\"", name, bytes.size() + 8);
    for (const std::byte byte : bytes) text += fmt::format("\\{:02X}", static_cast<int>(byte));
    // An empty table is still read at 0.
    module_.declarations.insert(text + "\\00\\00\\00\\00\\00\\00\\00\\00\", align 8\n");
    return name;
  }

  bool is_per_lane(Memory memory) const {
    return memory.is_local && kernel_.locals[memory.number].per_lane;
  }

  std::string lane_address(Memory memory, NodeId index) {
    const std::string& start = base(memory);
    return out_.address(start, kernel_.locals[memory.number].type,
                        out_.binary("mul", value(index).ir, ir_index(lanes_.width)));
  }

  Ir load(const std::string& from, NodeId id, NodeId index, bool padded) {
    const DType type = graph_.type(id);
    if (lanes_.of(id).kind != Kind::Uniform) return step_->load(from, type, value(index), padded);
    return out_.load(out_.address(from, type, value(index).ir), type, 0);
  }

  void write(const Read& read) {
    values_[read.var] =
        is_per_lane(read.from)
            ? out_.load(lane_address(read.from, read.index), graph_.type(read.var), lanes_.width)
            : load(base(read.from), read.var, read.index, read.from.is_local);
  }

  void write(const Write& write) {
    const LaneValue stored = value(write.value);
    if (is_per_lane(write.to)) {
      const std::string address = lane_address(write.to, write.index);
      out_.store(address, step_->at_repeat(stored, 1));
      return;
    }
    const std::string& to = base(write.to);
    if (step_) return step_->store(to, value(write.index), stored);
    out_.store(out_.address(to, stored.ir.type, value(write.index).ir), stored.ir);
  }

  void write(const Let& let) { values_[let.node] = compute(let.node); }

  Ir operation(NodeId id, const std::vector<Ir>& operands) {
    return write_operation(out_, graph_, module_.facts, id, operands);
  }

  Ir compute(NodeId id) {
    const Op op = graph_.op(id);
    const NodeSpan in = graph_.operands(id);
    if (op == Op::Load) return load(base({false, graph_.imm(id)}), id, in[0], false);
    if (op == Op::Table) return load(table(graph_.imm(id)), id, in[0], false);

    const LaneShape& shape = lanes_.of(id);
    if (shape.kind == Kind::Pattern) return {"", graph_.type(id)};
    std::vector<LaneValue> operands;
    for (const NodeId operand : in) operands.push_back(value(operand));
    if (shape.kind == Kind::Vector) {
      if (const std::optional<Ir> special = by_shape(id, operands)) return *special;
    }
    std::vector<Ir> plain;
    for (const LaneValue& operand : operands) {
      plain.push_back(shape.kind == Kind::Vector ? step_->at_repeat(operand, shape.repeat)
                                                 : operand.ir);
    }
    return operation(id, plain);
  }

  // The vector operations that their operands' shapes make cheaper, or that have no vector form.
  std::optional<Ir> by_shape(NodeId id, const std::vector<LaneValue>& in) {
    const Op op = graph_.op(id);
    const DType type = graph_.type(id);
    if (op == Op::Select && in[0].shape.kind == Kind::Pattern)
      return step_->interleave(in[0].shape, in[1], in[2]);
    if (op == Op::Row && in[0].shape.is_contiguous() && in[1].shape.kind == Kind::Uniform) {
      return step_->rows(in[0].ir, in[1].ir);
    }
    if (op == Op::Row || (op == Op::Div && !is_float(type) &&
                          (width(type) == 64 || graph_.op(graph_.operand(id, 1)) != Op::Const))) {
      return step_->each_lane(
          type, in, [&](const std::vector<Ir>& scalars) { return operation(id, scalars); });
    }
    const NodeId shift = graph_.operand(id, 0);
    if (op == Op::Cast && is_integer(type) && width(type) == 32 && graph_.op(shift) == Op::Shr &&
        width(graph_.type(shift)) == 64 &&
        graph_.constant_value(graph_.operand(shift, 1)) == Bits{32}) {
      const LaneValue whole = value(graph_.operand(shift, 0));
      if (whole.shape.kind == Kind::Ramp && whole.shape.stride < (Bits{1} << 32) / kGrain) {
        return step_->high_words(whole, type);
      }
    }
    return std::nullopt;
  }

  std::pair<Ir, Ir> bounds(const For& loop) {
    if (!loop.shared) return {ir_index(0), value(graph_.operand(loop.step, 0)).ir};
    const auto side = [&](std::size_t k) {
      const Ir place = ir_index(static_cast<std::int64_t>(2 * *loop.shared + k));
      return out_.load(out_.address("%box", DType::I64, place), DType::I64, 0);
    };
    return {side(0), side(1)};
  }

  void write(const For& loop) {
    if (loop.lanes) return write_lanes(loop);
    const auto [begin, end] = bounds(loop);
    const bool diverges = loop.has_go && lanes_.of(loop.carries[0].var).kind != Kind::Uniform;
    IrWriter::State init;
    for (const Carry& carry : loop.carries)
      init.push_back(value_as(carry.init, lanes_.of(carry.var)));
    if (diverges) init[0] = out_.binary("and", init[0], step_->active());

    const auto test = [&, &end = end](const Ir& index, const IrWriter::State& state) {
      const Ir more = out_.compare("slt", index, end);
      if (!loop.has_go) return more;
      return out_.binary("and", more, diverges ? out_.reduce("or", state[0]) : state[0]);
    };
    const auto body = [&](const Ir& index, const IrWriter::State& state) {
      values_[loop.step] = index;
      for (std::size_t k = 0; k < state.size(); ++k) values_[loop.carries[k].var] = state[k];
      write(loop.body);
      IrWriter::State next;
      for (const Carry& carry : loop.carries) {
        const Ir fresh = value_as(carry.next, lanes_.of(carry.var));
        const bool masked = diverges && carry.next != carry.var;
        next.push_back(masked ? out_.select(state[0], fresh, state[next.size()]) : fresh);
      }
      return next;
    };
    const IrWriter::State last = out_.loop(begin, 1, init, test, body);
    for (std::size_t k = 0; k < last.size(); ++k) values_[loop.carries[k].result] = last[k];
  }

  // An anchor's value at one step, computed ahead of its loop.
  Ir anchor_at(NodeId id, NodeId step, const Ir& index) {
    if (id == step) return index;
    if (lanes_.of(id).kind != Kind::Ramp) return value(id).ir;
    std::vector<Ir> operands;
    for (const NodeId operand : graph_.operands(id))
      operands.push_back(anchor_at(operand, step, index));
    return operation(id, operands);
  }

  void write_lanes(const For& loop) {
    const auto [begin, end] = bounds(loop);
    lanes_ = analyse_lanes(graph_, module_.facts, loop, module_.target);
    const Ir width = ir_index(lanes_.width);
    Ir start = begin;
    if (lanes_.anchor) {
      const Ir anchor =
          out_.convert("zext", anchor_at(*lanes_.anchor, loop.step, begin), DType::I64);
      const Ir skew = out_.binary("and", anchor, ir_index(kMostRepeat - 1));
      start = out_.select(out_.compare("slt", begin, end), out_.binary("sub", begin, skew), end);
    }
    const Bits multiple = ~module_.facts.of(graph_.operand(loop.step, 0)).zeros;
    const bool always_full = !lanes_.anchor && multiple % static_cast<Bits>(lanes_.width) == 0;

    const auto body = [&, &begin = begin, &end = end](const Ir& index,
                                                      const IrWriter::State& none) {
      const Ir first = lanes_.anchor
                           ? out_.intrinsic("smax", {out_.binary("sub", begin, index), ir_index(0)})
                           : ir_index(0);
      const Ir last = out_.intrinsic("smin", {out_.binary("sub", end, index), width});
      std::optional<Ir> partial;
      if (!always_full) partial = out_.compare("ne", out_.binary("sub", last, first), width);
      step_.emplace(out_, lanes_.width, first, last, partial);
      values_[loop.step] = index;
      write(loop.body);
      return none;
    };
    const auto test = [&, &end = end](const Ir& index, const auto&) {
      return out_.compare("slt", index, end);
    };
    out_.loop(start, lanes_.width, {}, test, body);
    step_.reset();
    lanes_ = {};
  }

  static constexpr std::int64_t kPadding = 64;

  Module& module_;
  const Graph& graph_;
  const Blueprint& kernel_;
  IrWriter out_;
  std::unordered_map<NodeId, Ir> values_;
  std::map<Memory, std::string> bases_;
  Lanes lanes_;  // of the lanes loop being written; outside one, every value is uniform
  std::optional<VectorStep> step_;
};

}  // namespace

std::string print_llvm(const LoweredPlan& lowered, const Target& target) {
  const Graph& graph = *lowered.plan.program.graph;
  Module module{lowered, target, graph, Facts(graph), arguments_of(lowered)};
  std::string text;
  for (const Blueprint& kernel : lowered.kernels) {
    if (!kernel.body.empty()) {
      text +=
          Function(module, kernel).print(kernel.body, "@" + kernel.name + "(ptr %frame, ptr %box)");
    }
    if (!kernel.finish.empty()) {
      text +=
          Function(module, kernel).print(kernel.finish, "@" + kernel.name + "_finish(ptr %frame)");
    }
  }
  for (const std::string& declaration : module.declarations) text += declaration;
  return text + fmt::format(
                    "\nattributes #0 = {{ nounwind \"probe-stack\"=\"inline-asm\" "
                    "\"prefer-vector-width\"=\"{}\" }}\n{}",
                    target.vector_bits, kIrMetadata);
}

}  // namespace catenc::codegen
