#include "codegen/cpu/module.h"

#include <algorithm>
#include <map>
#include <utility>

#include "codegen/cpu/batch.h"
#include "codegen/cpu/idioms.h"
#include "codegen/cpu/polls.h"
#include "codegen/cpu/vectors.h"
#include "codegen/llvm/operations.h"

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
  Function(Module& module, const Blueprint& kernel, const Block& block)
      : module_(module),
        graph_(module.graph),
        kernel_(kernel),
        out_(module.declarations),
        loops_(out_, find_long_loops(graph_, module.facts, block, SharedLoops::Cut)) {
    write(block);
  }

  [[nodiscard]] std::string text(const std::string& name) const {
    return out_.finish(
        fmt::format("@{}(ptr %frame, ptr %box, ptr noalias align {} %workspace, ptr %poll)", name,
                    kLocalAlignment));
  }
  [[nodiscard]] std::int64_t workspace_bytes() const { return out_.workspace_bytes(); }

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

  // A vector's pieces are there only once the batch has written them.
  const LaneValue& value(NodeId id) {
    const auto [entry, added] = values_.try_emplace(id, LaneValue{graph_.type(id)});
    LaneValue& found = entry->second;
    if (!added) return found;
    if (const std::optional<Bits> bits = graph_.constant_value(id)) {
      found.pieces = {ir_constant(found.type, *bits)};
    } else {
      out_.in_entry([&] { found.pieces = {out_.load(slot(slot_of(id)), found.type, 0)}; });
    }
    return found;
  }

  const Ir& scalar(NodeId id) { return value(id).scalar(); }

  const LaneValue& whole(NodeId id) {
    if (lanes_.of(id).kind == Kind::Vector) batch_.flush();
    return value(id);
  }

  void define(NodeId id, Pieces pieces) {
    values_[id] = {graph_.type(id), lanes_.of(id), std::move(pieces)};
  }

  void queue(NodeId id, PieceWriter write) {
    const int pieces = step_->pieces(lanes_.of(id).repeat);
    define(id, Pieces(static_cast<std::size_t>(pieces)));
    batch_.add(pieces, graph_.type(id) == DType::Bool,
               [&defined = values_[id], write = std::move(write)](int k) {
                 defined.pieces[static_cast<std::size_t>(k)] = write(k);
               });
  }

  // The value in the form that `shape` keeps it.
  Pieces value_as(NodeId id, const LaneShape& shape) {
    if (shape.kind == Kind::Uniform) return {scalar(id)};
    Pieces pieces;
    for (int k = 0; k < step_->pieces(shape.repeat); ++k)
      pieces.push_back(step_->piece(whole(id), shape.repeat, k));
    return pieces;
  }

  const std::string& base(Memory memory) {
    const auto [entry, added] = bases_.try_emplace(memory);
    if (!added) return entry->second;
    if (memory.is_local) {
      // Padded on both sides, for whole vectors that are read around its ends.
      const Local& local = kernel_.locals[memory.number];
      const std::int64_t size = local.per_lane ? local.size * lanes_.width : local.size + kGrain;
      const std::string area =
          out_.local(size * static_cast<std::int64_t>(size_of(local.type)) + kPadding);
      out_.in_entry(
          [&, &name = entry->second] { name = out_.address(area, DType::U8, ir_index(kPadding)); });
      return entry->second;
    }
    const Buffer& buffer = module_.lowered.plan.buffers[memory.number];
    out_.in_entry([&, &name = entry->second] {
      name = slot(memory.number);
      if (!buffer.is_in_frame()) name = out_.pointer("load ptr, ptr " + name);
    });
    return entry->second;
  }

  std::string table(std::uint64_t number) {
    std::string name = fmt::format("@table{}", number);
    module_.declarations.insert(
        fmt::format("{} = private constant {}\n", name, ir_table(graph_.table(number).bytes)));
    return name;
  }

  bool is_per_lane(Memory memory) const {
    return memory.is_local && kernel_.locals[memory.number].per_lane;
  }

  std::string lane_address(Memory memory, NodeId index) {
    const std::string& start = base(memory);
    return out_.address(start, kernel_.locals[memory.number].type,
                        out_.binary("mul", scalar(index), ir_index(lanes_.width)));
  }

  LaneIndex lane_index(NodeId index) {
    if (lanes_.of(index).is_contiguous()) return {Run{scalar(index)}, true};
    batch_.flush();
    const Nodes steps = piecewise_steps(graph_, lanes_, index);
    LaneIndex found{.is_contiguous = false, .lanes = [this, index, steps] {
                      for (const NodeId step : steps) {
                        if (skipped_.contains(step)) queue(step, vector_operation(step));
                      }
                      return whole(index);
                    }};
    if (steps.empty()) return found;
    const auto part = [this, steps](const Ir& start, int count) {
      return find_run(
          out_, graph_, module_.facts, lanes_, steps, [&](NodeId id) { return scalar(id); }, start,
          count);
    };
    found.run = part(ir_index(0), lanes_.width);
    const auto divides = [&](NodeId id) {
      return graph_.op(id) == Op::Row || graph_.op(id) == Op::Div;
    };
    if (std::ranges::none_of(steps, divides)) found.part = part;
    return found;
  }

  void load(const std::string& from, NodeId id, NodeId index, bool padded) {
    const DType type = graph_.type(id);
    if (lanes_.of(id).kind != Kind::Uniform)
      return queue(id, step_->load(from, type, lane_index(index), padded));
    define(id, {out_.load(out_.address(from, type, scalar(index)), type, 0)});
  }

  void write(const Read& read) {
    if (!is_per_lane(read.from))
      return load(base(read.from), read.var, read.index, read.from.is_local);
    queue(read.var, step_->load_whole(lane_address(read.from, read.index), graph_.type(read.var)));
  }

  void write(const Write& write) {
    const DType type = graph_.type(write.value);
    if (!step_) {
      const Ir stored = scalar(write.value);
      return out_.store(out_.address(base(write.to), type, scalar(write.index)), stored);
    }
    const VectorStep::Store store =
        is_per_lane(write.to) ? VectorStep::Store{lane_address(write.to, write.index), [] {}}
                              : step_->begin_store(base(write.to), type, lane_index(write.index));
    batch_.add(step_->pieces(1), false,
               [&](int k) { step_->store_whole(store.address, value(write.value), k); });
    batch_.flush();
    store.complete();
  }

  Ir operation(NodeId id, const std::vector<Ir>& operands) {
    return write_operation(out_, graph_, module_.facts, id, operands);
  }

  void write(const Let& let) {
    const NodeId id = let.node;
    const Op op = graph_.op(id);
    const NodeSpan in = graph_.operands(id);
    if (op == Op::Load) return load(base({false, graph_.imm(id)}), id, in[0], false);
    if (op == Op::Table) return load(table(graph_.imm(id)), id, in[0], false);
    if (skipped_.contains(id)) return;
    const LaneShape& shape = lanes_.of(id);
    if (shape.kind == Kind::Pattern) return define(id, {});
    if (shape.kind == Kind::Vector) {
      queue(id, vector_operation(id));
      // Both words are taken at once, which frees the product's two registers.
      if (const auto other = products_.find(id); other != products_.end()) {
        queue(other->second, vector_operation(other->second));
        skipped_.insert(other->second);
      }
      return;
    }
    std::vector<Ir> scalars;
    for (const NodeId operand : in) scalars.push_back(scalar(operand));
    define(id, {operation(id, scalars)});
  }

  // Some operations are cheaper for their operands' shapes, and some have no vector form.
  PieceWriter vector_operation(NodeId id) {
    const Op op = graph_.op(id);
    const DType type = graph_.type(id);
    const NodeSpan in = graph_.operands(id);
    if (op == Op::Select && lanes_.of(in[0]).kind == Kind::Pattern) {
      return [this, in, repeat = lanes_.of(id).repeat](int k) {
        return step_->interleave(lanes_.of(in[0]), value(in[1]), value(in[2]), repeat, k);
      };
    }
    if (tests_low_bits(graph_, lanes_, id)) {
      const LaneValue& ramp = value(graph_.operand(in[0], 0));
      const LaneValue low{
          DType::I32, ramp.shape, {out_.convert("trunc", ramp.scalar(), DType::I32)}};
      return [this, id, in, low](int k) {
        const Ir lows = step_->piece(low, low.shape.repeat, k);
        const auto narrow = [&](NodeId c) {
          return ir_constant(lows.type, graph_.imm(c), lows.lanes);
        };
        return operation(
            id, {out_.binary("and", lows, narrow(graph_.operand(in[0], 1))), narrow(in[1])});
      };
    }
    if (op == Op::Row && lanes_.of(in[0]).is_contiguous() &&
        lanes_.of(in[1]).kind == Kind::Uniform) {
      return step_->rows(scalar(in[0]), scalar(in[1]));
    }
    if (op == Op::Row || (op == Op::Div && !is_float(type) &&
                          (width(type) == 64 || graph_.op(in[1]) != Op::Const))) {
      batch_.flush();
      return step_->each_lane(
          type, {value(in[0]), value(in[1])},
          [&](const std::vector<Ir>& scalars) { return operation(id, scalars); });
    }
    if (const std::optional<NodeId> ramp = high_words_of(graph_, lanes_, id))
      return step_->high_words(value(*ramp), type);
    const bool shares_products = op == Op::Mul && products_.contains(id);
    return [this, id, in, shares_products, repeat = lanes_.of(id).repeat](int k) {
      std::vector<Ir> operands;
      for (const NodeId operand : in) operands.push_back(step_->piece(value(operand), repeat, k));
      return shares_products ? product_words(out_, operands[0], operands[1], Significance::Low)
                             : operation(id, operands);
    };
  }

  std::pair<Ir, Ir> bounds(const For& loop) {
    if (!loop.shared) return {ir_index(0), scalar(graph_.operand(loop.step, 0))};
    const auto side = [&](std::size_t k) {
      const Ir place = ir_index(static_cast<std::int64_t>(2 * *loop.shared + k));
      return out_.load(out_.address("%box", DType::I64, place), DType::I64, 0);
    };
    return {side(0), side(1)};
  }

  // Shares the state out among the carried values, under the names that `role` gives them.
  void define_carries(const For& loop, NodeId Carry::* role, const IrWriter::State& state) {
    auto next = state.begin();
    for (const Carry& carry : loop.carries) {
      const LaneShape& shape = lanes_.of(carry.var);
      const int pieces = shape.kind == Kind::Uniform ? 1 : step_->pieces(shape.repeat);
      define(carry.*role, {next, next + pieces});
      next += pieces;
    }
  }

  double most_steps(const For& loop) {
    return to_double(DType::I64, module_.facts.of(graph_.operand(loop.step, 0)).high);
  }

  void write(const For& loop) {
    if (loop.lanes) return write_lanes(loop);
    batch_.flush();
    const auto [begin, end] = bounds(loop);
    // If lanes stop on their own, the state begins with this many pieces of `go`.
    const int flags =
        loop.has_go && lanes_.of(loop.carries[0].var).kind != Kind::Uniform ? step_->pieces(1) : 0;
    IrWriter::State init;
    for (const Carry& carry : loop.carries) {
      std::ranges::copy(value_as(carry.init, lanes_.of(carry.var)), std::back_inserter(init));
    }
    for (int k = 0; k < flags; ++k) {
      Ir& go = init[static_cast<std::size_t>(k)];
      go = out_.binary("and", go, step_->active(k));
    }

    PollingLoops::Condition goes_on;
    if (loop.has_go) {
      goes_on = [&](const IrWriter::State& state) {
        return flags > 0 ? step_->any({state.begin(), state.begin() + flags}) : state[0];
      };
    }
    const auto body = [&](const Ir& index, const IrWriter::State& state) {
      define(loop.step, {index});
      define_carries(loop, &Carry::var, state);
      write(loop.body);
      batch_.flush();
      IrWriter::State next;
      for (const Carry& carry : loop.carries) {
        std::size_t k = 0;
        for (const Ir& fresh : value_as(carry.next, lanes_.of(carry.var))) {
          const bool masked = flags > 0 && carry.next != carry.var;
          next.push_back(masked ? out_.select(state[k++], fresh, state[next.size()]) : fresh);
        }
      }
      return next;
    };
    const double before = std::exchange(repeats_, repeats_ * most_steps(loop));
    define_carries(loop, &Carry::result, loops_.write(loop, begin, end, 1, init, goes_on, body));
    repeats_ = before;
  }

  // An anchor's value at one step, computed ahead of its loop.
  Ir anchor_at(NodeId id, NodeId step, const Ir& index) {
    if (id == step) return index;
    if (lanes_.of(id).kind != Kind::Ramp) return scalar(id);
    std::vector<Ir> operands;
    for (const NodeId operand : graph_.operands(id))
      operands.push_back(anchor_at(operand, step, index));
    return operation(id, operands);
  }

  // LLVM would leave these in a loop that is short of registers, though a reload is cheaper.
  Splats splat_invariants(const For& loop) {
    Splats splats;
    each_statement(loop.body, [&](const Statement& statement) {
      const auto* let = std::get_if<Let>(&statement.action);
      if (let == nullptr || lanes_.of(let->node).kind != Kind::Vector ||
          skipped_.contains(let->node)) {
        return;
      }
      const int count =
          std::min(lanes_.width / lanes_.of(let->node).repeat, module_.target.vector_bits / 32);
      for (const NodeId operand : graph_.operands(let->node)) {
        if (lanes_.shapes.contains(operand) || graph_.type(operand) == DType::Bool) continue;
        const auto [entry, added] = splats.try_emplace({"", scalar(operand).typed(), count});
        if (added) entry->second = out_.splat(scalar(operand), count).text;
      }
    });
    return splats;
  }

  void write_lanes(const For& loop) {
    const auto [begin, end] = bounds(loop);
    lanes_ = analyse_lanes(graph_, module_.facts, loop, module_.target, repeats_);
    skipped_ = steps_only(graph_, lanes_, loop);
    if (module_.target.permutes) products_ = paired_products(graph_, lanes_, loop);
    const Splats splats = splat_invariants(loop);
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
      step_.emplace(out_, lanes_.width, module_.target.vector_bits / 32, first, last, partial,
                    splats);
      define(loop.step, {index});
      write(loop.body);
      batch_.flush();
      return none;
    };
    loops_.write(loop, start, end, lanes_.width, {}, {}, body);
    step_.reset();
    lanes_ = {};
    skipped_.clear();
  }

  static constexpr std::int64_t kPadding = 64;

  Module& module_;
  const Graph& graph_;
  const Blueprint& kernel_;
  IrWriter out_;
  PollingLoops loops_;
  Batch batch_;
  std::unordered_map<NodeId, LaneValue> values_;
  std::map<Memory, std::string> bases_;
  Lanes lanes_;  // of the lanes loop being written; outside one, every value is uniform
  std::unordered_set<NodeId>
      skipped_;  // its vectors that are written already, or that only a broken run needs
  std::unordered_map<NodeId, NodeId> products_;
  std::optional<VectorStep> step_;
  double repeats_ = 1;  // the most times that the enclosing loops run their body
};

}  // namespace

LlvmModule print_llvm(const LoweredPlan& lowered, const Target& target) {
  const Graph& graph = *lowered.plan.program.graph;
  Module module{lowered, target, graph, Facts(graph), arguments_of(lowered)};
  LlvmModule printed;
  for (const Blueprint& kernel : lowered.kernels) {
    const auto print = [&](const Block& block, const std::string& name) -> std::int64_t {
      if (block.empty()) return 0;
      const Function function(module, kernel, block);
      printed.ir += function.text(name);
      return function.workspace_bytes();
    };
    printed.workspaces.push_back(
        {print(kernel.body, kernel.name), print(kernel.finish, kernel.name + "_finish")});
  }
  for (const std::string& declaration : module.declarations) printed.ir += declaration;
  printed.ir += fmt::format(
      "\nattributes #0 = {{ nounwind \"probe-stack\"=\"inline-asm\" "
      "\"prefer-vector-width\"=\"{}\" }}\n{}",
      target.vector_bits, kIrMetadata);
  return printed;
}

}  // namespace catenc::codegen
