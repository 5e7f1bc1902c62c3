#include "codegen/gpu/thread.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "codegen/llvm/ars_tables.h"
#include "codegen/llvm/operations.h"
#include "codegen/llvm/skew.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// More lanes let a thread share their work and widen its stores, but take registers and leave fewer
// threads busy. So a short loop or a long body gets only as many as share much work.
int lanes_of_a_thread(const BodySummary& body, std::int64_t steps) {
  constexpr int kWorthSharing = 24;
  constexpr int kLongBody = 400;
  if (steps <= kWarpThreads) return 1;
  const auto& operations = body.operations;
  const bool is_light =
      steps > kBlockThreads && !body.has_loop && operations[1] + operations[2] < kLongBody;
  return is_light || operations[4] >= kWorthSharing ? 4 : operations[2] >= kWorthSharing ? 2 : 1;
}

// Whether the pattern is the same in every thread, and so a constant in each of a thread's lanes.
bool repeats_every(const LaneShape& shape, int width) {
  return std::equal(shape.pattern.begin() + width, shape.pattern.end(), shape.pattern.begin());
}

}  // namespace

ThreadWriter::ThreadWriter(IrWriter& out, GpuFrame& frame, const Graph& graph, Facts& facts,
                           const Block& block)
    : out_(&out), frame_(&frame), graph_(&graph), facts_(&facts) {
  for (const NodeId id : nodes_of(block)) {
    if (graph.op(id) == Op::MulHi)
      wide_factors_.insert(std::minmax({graph.operand(id, 0), graph.operand(id, 1)}));
  }
}

Ir ThreadWriter::value(NodeId id, int lane) {
  if (const std::optional<Bits> bits = graph_->constant_value(id)) {
    return ir_constant(graph_->type(id), *bits);
  }
  if (!values_.contains(id)) define(id, frame_->argument(id));
  const std::vector<Ir>& groups = values_[id];
  return groups[static_cast<std::size_t>(lane * std::ssize(groups) / width_)];
}

int ThreadWriter::distinct_values(NodeId id) const {
  return std::max(width_ / lanes_.of(id).repeat, 1);
}

void ThreadWriter::define_each(NodeId id, const std::function<Ir(int)>& compute) {
  std::vector<Ir> groups;
  for (int lane = 0; lane < width_; lane += width_ / distinct_values(id))
    groups.push_back(compute(lane));
  values_[id] = std::move(groups);
}

void ThreadWriter::write(const Statement& statement) {
  std::visit([&](const auto& action) { write(action); }, statement.action);
}

void ThreadWriter::write(const Block& block) {
  for (const Statement& statement : block) write(statement);
}

// An idle lane's index may be outside the array, so it takes that of the first active lane.
Ir ThreadWriter::load(const std::string& base, DType type, NodeId index, int lane) {
  Ir place = value(index, lane);
  if (width_ > 1 && lanes_.of(index).kind != LaneShape::Kind::Uniform) {
    Ir first = value(index, width_ - 1);
    for (int other = width_ - 2; other >= 0; --other)
      first = out_->select(active(other), value(index, other), first);
    place = out_->select(active(lane), place, first);
  }
  return out_->load(out_->address(base, type, place), type, 0);
}

void ThreadWriter::write(const Let& let) {
  const NodeId id = let.node;
  const DType type = graph_->type(id);
  const NodeSpan in = graph_->operands(id);
  const LaneShape& shape = lanes_.of(id);
  if (graph_->op(id) == Op::Ars) return write_ars(id);
  define_each(id, [&](int lane) {
    if (graph_->op(id) == Op::Table) return load(frame_->table(graph_->imm(id)), type, in[0], lane);
    if (graph_->op(id) == Op::Load) {
      const Memory buffer{false, graph_->imm(id)};
      return frame_->is_cell(buffer) ? frame_->read_cell(buffer.number)
                                     : load(frame_->base(buffer), type, in[0], lane);
    }
    if (shape.kind == LaneShape::Kind::Pattern && repeats_every(shape, width_)) {
      return ir_constant(type, shape.pattern.at(static_cast<std::size_t>(lane)));
    }
    std::vector<Ir> operands;
    for (const NodeId operand : in) operands.push_back(value(operand, lane));
    const Op op = graph_->op(id);
    if ((op == Op::Mul || op == Op::MulHi) && wide_factors_.contains(std::minmax({in[0], in[1]})))
      return half_of_product(op, operands[0], operands[1]);
    return write_operation(*out_, *graph_, *facts_, id, operands);
  });
}

// One instruction gives both halves, as Philox needs. LLVM would split it in two, so it is hidden
// in assembly, and the driver's compiler then merges the copy for each half.
Ir ThreadWriter::half_of_product(Op op, const Ir& a, const Ir& b) {
  Ir product =
      out_->define(DType::U64, 0,
                   fmt::format(R"(call i64 asm "mul.wide.u32 $0, $1, $2;", "=l,r,r"({}, {}))",
                               a.typed(), b.typed()));
  if (op == Op::MulHi) product = out_->binary("lshr", product, ir_constant(DType::U64, 32));
  return out_->convert("trunc", product, DType::U32);
}

// Lanes that share a block encrypt it once.
void ThreadWriter::write_ars(NodeId id) {
  const NodeSpan in = graph_->operands(id);
  const int sharing = std::min(lanes_.of(in[0]).repeat, lanes_.of(in[1]).repeat);
  const std::string& table = frame_->aes_table();
  ArsBlock block;
  define_each(id, [&](int lane) {
    if (lane % sharing == 0)
      block = encrypt_by_tables(*out_, table, value(in[0], lane), value(in[1], lane));
    return word_of(*out_, block, value(in[2], lane), graph_->type(id));
  });
}

void ThreadWriter::write(const Read& read) {
  define_each(read.var, [&](int lane) {
    return load(frame_->base(read.from, lane), graph_->type(read.var), read.index, lane);
  });
}

void ThreadWriter::write(const Write& write) {
  if (frame_->is_cell(write.to)) return frame_->write_cell(write.to.number, value(write.value));
  if (write.adds) return add_atomically(write);
  if (width_ > 1 && lanes_.of(write.index).is_contiguous()) return store_together(write);
  store_lanes(write);
}

void ThreadWriter::add_atomically(const Write& write) {
  for (int lane = 0; lane < width_; ++lane) {
    const Ir added = value(write.value, lane);
    const Ir matters = out_->compare("ne", added, ir_constant(added.type, 0));
    out_->when(width_ == 1 ? matters : out_->binary("and", matters, active(lane)), [&] {
      const std::string address =
          out_->address(frame_->base(write.to), added.type, value(write.index, lane));
      out_->define(added.type, 0,
                   fmt::format("atomicrmw add ptr {}, {} monotonic", address, added.typed()));
    });
  }
}

void ThreadWriter::store_lanes(const Write& write) {
  for (int lane = 0; lane < width_; ++lane) {
    const auto store = [&] {
      const Ir stored = value(write.value, lane);
      out_->store(
          out_->address(frame_->base(write.to, lane), stored.type, value(write.index, lane)),
          stored);
    };
    if (width_ == 1 || frame_->is_per_lane(write.to)) {
      store();
    } else {
      out_->when(active(lane), store);
    }
  }
}

// One store of all the lanes, if they are all active and their address is aligned.
void ThreadWriter::store_together(const Write& write) {
  IrWriter& out = *out_;
  const DType type =
      graph_->type(write.value) == DType::Bool ? DType::U8 : graph_->type(write.value);
  const auto alignment =
      std::min<std::int64_t>(width_ * static_cast<std::int64_t>(size_of(type)), 16);
  const std::string address = out.address(frame_->base(write.to), type, value(write.index));
  const Ir bits = out.define(DType::I64, 0, "ptrtoint ptr " + address + " to i64");
  const Ir is_aligned =
      out.compare("eq", out.binary("and", bits, ir_index(alignment - 1)), ir_index(0));
  const Ir is_whole =
      out.binary("and", is_aligned, out.binary("and", active_.front(), active_.back()));
  out.when(is_whole, [&] {
    Ir vector{"poison", type, width_};
    for (int lane = 0; lane < width_; ++lane) {
      vector = out.insert(vector, out.convert("zext", value(write.value, lane), type), lane);
    }
    out.line(fmt::format("store {}, ptr {}, align {}", vector.typed(), address, alignment));
  });
  out.seldom(out.binary("xor", is_whole, ir_constant(DType::Bool, 1)), [&] { store_lanes(write); });
}

void ThreadWriter::write(const For& loop) {
  write_loop(loop, [&] { write(loop.body); });
}

void ThreadWriter::write_loop(const For& loop, const std::function<void()>& body) {
  const auto state_of = [&](NodeId Carry::* role) {
    IrWriter::State state;
    for (const Carry& carry : loop.carries) {
      for (int lane = 0; lane < width_; lane += width_ / distinct_values(carry.var)) {
        state.push_back(value(carry.*role, lane));
      }
    }
    return state;
  };
  const auto define_carries = [&](NodeId Carry::* role, const IrWriter::State& state) {
    auto next = state.begin();
    for (const Carry& carry : loop.carries) {
      values_[carry.*role] = {next, next + distinct_values(carry.var)};
      next += distinct_values(carry.var);
    }
  };
  // If the lanes diverge, the state has each carried value once for every lane, with `go` first.
  // The loop goes on while any active lane does, and each lane that has stopped keeps its values.
  const auto go_flags =
      static_cast<std::size_t>(loop.has_go ? distinct_values(loop.carries[0].var) : 0);
  IrWriter::State init = state_of(&Carry::init);
  for (std::size_t k = 0; go_flags > 1 && k < go_flags; ++k)
    init[k] = out_->binary("and", init[k], active_[k]);

  const Ir count = value(StepNode(*graph_, loop.step).count());
  const auto test = [&](const Ir& index, const IrWriter::State& state) {
    const Ir more = out_->compare("slt", index, count);
    if (go_flags == 0) return more;
    Ir any = state[0];
    for (std::size_t k = 1; k < go_flags; ++k) any = out_->binary("or", any, state[k]);
    return out_->binary("and", more, any);
  };
  const auto step = [&](const Ir& index, const IrWriter::State& state) {
    define(loop.step, index);
    define_carries(&Carry::var, state);
    body();
    IrWriter::State next = state_of(&Carry::next);
    for (std::size_t k = 0; go_flags > 1 && k < next.size(); ++k) {
      next[k] = out_->select(state[k % go_flags], next[k], state[k]);
    }
    return next;
  };
  const Ir begin = loop.shared ? frame_->block_number(*loop.shared) : ir_index(0);
  const Ir stride = loop.shared ? GpuFrame::block_count(*loop.shared) : ir_index(1);
  define_carries(&Carry::result, out_->loop(begin, stride, init, test, step));
}

ThreadWriter::LaneUse ThreadWriter::write_lanes(const For& loop) {
  IrWriter& out = *out_;
  const NodeId steps = StepNode(*graph_, loop.step).count();
  const Ir count = value(steps);
  lanes_ = analyse_lanes(*graph_, *facts_, loop);
  const std::int64_t most = to_int(DType::I64, facts_->of(steps).high);
  width_ = lanes_of_a_thread(summarise_body(*graph_, loop, lanes_), most);

  Ir begin = out.binary("mul", frame_->thread(), ir_index(width_));
  Ir stride = out.binary("mul", frame_->threads(), ir_index(width_));
  if (loop.shared) {
    begin = out.binary("add", begin, out.binary("mul", frame_->block_number(*loop.shared), stride));
    stride = out.binary("mul", GpuFrame::block_count(*loop.shared), stride);
  }
  const bool is_skewed = lanes_.anchor && width_ > 1;
  if (is_skewed) {
    const Ir skew = write_skew(out, *graph_, *facts_, loop, lanes_, ir_index(0), width_,
                               [&](NodeId id) { return value(id); });
    begin =
        out.select(out.compare("sgt", count, ir_index(0)), out.binary("sub", begin, skew), begin);
  }
  const auto test = [&](const Ir& index, const IrWriter::State&) {
    return out.compare("slt", index, count);
  };
  out.loop(begin, stride, {}, test, [&](const Ir& index, const IrWriter::State& none) {
    define_each(loop.step, [&](int lane) {
      // Unsigned, so that a lane before step 0 is idle too.
      const Ir own = out.binary(is_skewed ? "add" : "or", index, ir_index(lane));
      active_.push_back(lane > 0 || is_skewed ? out.compare("ult", own, count)
                                              : ir_constant(DType::Bool, 1));
      return own;
    });
    write(loop.body);
    return none;
  });
  const LaneUse use{width_, (std::max<std::int64_t>(most, 1) - 1) / width_ + 1};
  lanes_ = {};
  width_ = 1;
  active_.clear();
  return use;
}

}  // namespace catenc::codegen
