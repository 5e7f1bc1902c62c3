#include "codegen/cpu/statements.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "aasm/graph/nodes.h"
#include "codegen/cpu/aes.h"
#include "codegen/cpu/polls.h"
#include "codegen/cpu/row_stores.h"
#include "codegen/cpu/row_walks.h"
#include "codegen/cpu/select.h"
#include "codegen/cpu/small_tables.h"
#include "codegen/cpu/stored_gathers.h"
#include "codegen/cpu/width.h"
#include "codegen/llvm/operations.h"
#include "codegen/llvm/skew.h"

namespace catenc::codegen {
namespace {

using namespace aasm;
using Kind = LaneShape::Kind;

constexpr int kManyAccesses = 24;

class StatementWriter {
 public:
  StatementWriter(IrWriter& out, CpuFrame& frame, const Graph& graph, Facts& facts,
                  const Target& target, StepFuel step_fuel)
      : out_(out),
        frame_(frame),
        graph_(graph),
        facts_(facts),
        target_(target),
        loops_(out, std::move(step_fuel)),
        values_(graph, frame),
        batch_(graph, target) {}

  void write(const Block& block) {
    for (const Statement& statement : block) {
      std::visit([&](const auto& action) { write(action); }, statement.action);
    }
  }

 private:
  const Ir& scalar(NodeId id) { return values_.scalar(id); }
  const std::string& base(Memory memory) { return frame_.base(memory, width_); }
  void define(NodeId id, Pieces pieces) { values_.define(id, lanes_.of(id), std::move(pieces)); }

  // The value, once all its pieces are written.
  const LaneValue& finished(NodeId id) {
    if (lanes_.of(id).kind == Kind::Vector) batch_.flush();
    return values_.of(id);
  }

  void write(const Let& let) {
    const NodeId id = let.node;
    const Op op = graph_.op(id);
    const NodeSpan in = graph_.operands(id);
    if (stored_gathers_.contains(id)) return;
    if (op == Op::Load) return load(base({false, graph_.imm(id)}), id, in[0], false);
    if (op == Op::Table) return load(frame_.table(graph_.imm(id)), id, in[0], false);
    if (deferred_.contains(id)) return;
    const Kind kind = lanes_.of(id).kind;
    if (kind == Kind::Pattern) return define(id, {});
    if (kind == Kind::Vector) return selector_->write({id});
    // A ramp is kept as its lane 0, so it is computed as a uniform value is.
    std::vector<Ir> scalars;
    for (const NodeId operand : in) scalars.push_back(scalar(operand));
    define(id, {op == Op::Ars ? write_scalar_ars(out_, frame_, target_, graph_.type(id), scalars)
                              : write_operation(out_, graph_, facts_, id, scalars)});
  }

  void write(const Read& read) {
    if (!frame_.is_per_lane(read.from))
      return load(base(read.from), read.var, read.index, read.from.is_local);
    const DType type = graph_.type(read.var);
    selector_->queue(read.var,
                     memory_->load_whole(per_lane_address(read.from, type, read.index), type));
  }

  void write(const Write& write) {
    const DType type = graph_.type(write.value);
    if (!step_) {
      const Ir stored = scalar(write.value);
      const Ir& index = scalar(write.index);
      return out_.store(out_.address(base(write.to), type, index), stored);
    }
    if (stored_gathers_.contains(write.value)) {
      const LaneIndex from = source_index(write.value, graph_.operand(write.value, 0));
      batch_.flush();
      const std::string& array = base({false, graph_.imm(write.value)});
      const std::string& to = base(write.to);
      return memory_->gather_to(out_.address(to, type, scalar(write.index)), array, type, from);
    }
    const VectorMemory::PendingStore store = begin_store(write, type);
    batch_.add(step_->pieces(1), std::nullopt, [&](int k) {
      memory_->store_whole(store.address, values_.of(write.value), k, store.is_masked);
    });
    batch_.flush();
    store.complete();
  }

  void load(const std::string& from, NodeId id, NodeId index, bool is_padded) {
    const DType type = graph_.type(id);
    if (lanes_.of(id).kind == Kind::Uniform)
      return define(id, {out_.load(out_.address(from, type, scalar(index)), type, 0)});
    const LaneIndex lanes = source_index(id, index);
    const auto walk = row_walks_.find(id);
    if (walk == row_walks_.end() || !lanes.spacing)
      return selector_->write({id, LoadSource{from, lanes, is_padded, elements_of(id)}});
    const For& loop = *walk->second;
    selector_->queue(id, memory_->load_along_rows(from, type, lanes, scalar(loop.step),
                                                  scalar(count_of(loop)), most_steps(loop)));
  }

  // Of the array that a node reads, or 0 if that is not a constant.
  [[nodiscard]] std::int64_t elements_of(NodeId id) const {
    if (graph_.op(id) == Op::Table)
      return static_cast<std::int64_t>(graph_.table(graph_.imm(id)).bytes.size() /
                                       size_of(graph_.type(id)));
    return graph_.op(id) == Op::Load ? frame_.elements(graph_.imm(id)) : 0;
  }

  VectorMemory::PendingStore begin_store(const Write& write, DType type) {
    if (frame_.is_per_lane(write.to)) return {per_lane_address(write.to, type, write.index), [] {}};
    const LaneIndex lanes = lane_index(write.index);
    const auto walk = row_stores_.find(&write);
    if (walk == row_stores_.end() || !lanes.spacing || most_steps(*walk->second) <= kStagedSteps)
      return memory_->begin_store(base(write.to), type, lanes);
    const For& loop = *walk->second;
    return memory_->begin_row_store(base(write.to), type, lanes, scalar(loop.step),
                                    scalar(count_of(loop)));
  }

  // Of all the lanes' copies of one element of a per-lane local.
  std::string per_lane_address(Memory memory, DType type, NodeId index) {
    const std::string& start = base(memory);
    return out_.address(start, type, out_.binary("mul", scalar(index), ir_index(width_)));
  }

  // The index of a Load, a Table or a Read.
  LaneIndex source_index(NodeId id, NodeId index) {
    LaneIndex found = lane_index(index);
    if (graph_.op(id) == Op::Load && !found.run && !found.spacing &&
        can_be_small_table(target_, *step_, graph_.type(id))) {
      found.table_size = frame_.argument_size(graph_.imm(id));
    }
    return found;
  }

  LaneIndex lane_index(NodeId index) {
    if (lanes_.of(index).is_contiguous())
      return {.run = ContiguousRun{scalar(index)}, .is_contiguous = true};
    const Nodes nodes = piecewise_affine_nodes(graph_, lanes_, index);
    LaneIndex found{.lanes = [this, index, nodes] {
      for (const NodeId id : nodes) {
        if (deferred_.contains(id)) selector_->write({id});
      }
      return finished(index);
    }};
    if (const LaneShape& shape = lanes_.of(index); shape.kind == Kind::Ramp && shape.repeat == 1)
      found.spacing = {scalar(index), ir_constant(DType::I64, shape.stride)};
    if (!nodes.empty()) {
      const RunFinder runs(out_, graph_, facts_, lanes_, nodes,
                           [this](NodeId id) { return scalar(id); });
      found.run = runs.first_lanes(width_);
      const auto divides = [&](NodeId id) {
        return graph_.op(id) == Op::Row || graph_.op(id) == Op::Div;
      };
      if (std::ranges::none_of(nodes, divides)) found.runs = runs;
      if (is_affine(graph_, nodes)) {
        const Ir& start = found.run->start;
        found.spacing = {start, out_.binary("sub", runs.index_in(ir_index(1)), start)};
      }
    }
    // The lanes may be asked for inside a branch, which must not take the queued code with it.
    if (found.run && !found.spacing && !found.runs) batch_.flush();
    return found;
  }

  [[nodiscard]] NodeId count_of(const For& loop) const {
    return StepNode(graph_, loop.step).count();
  }

  double most_steps(const For& loop) {
    return to_double(DType::I64, facts_.of(count_of(loop)).high);
  }

  CpuFrame::StepRange range_of(const For& loop) {
    if (loop.shared) return frame_.task_range(*loop.shared);
    return {ir_index(0), scalar(count_of(loop))};
  }

  // A loop's state is the pieces of all its carried values, in order. These two put a value into
  // the form of the carry that it feeds, and share a state out among the carries.
  Pieces pieces_for(const Carry& carry, NodeId id) {
    const LaneShape& shape = lanes_.of(carry.var);
    if (shape.kind == Kind::Uniform) return {scalar(id)};
    Pieces pieces;
    for (int k = 0; k < step_->pieces(shape.repeat); ++k)
      pieces.push_back(step_->piece(finished(id), shape.repeat, k));
    return pieces;
  }

  void define_carries(const For& loop, NodeId Carry::* role, const IrWriter::State& state) {
    auto next = state.begin();
    for (const Carry& carry : loop.carries) {
      const LaneShape& shape = lanes_.of(carry.var);
      const int pieces = shape.kind == Kind::Uniform ? 1 : step_->pieces(shape.repeat);
      define(carry.*role, {next, next + pieces});
      next += pieces;
    }
  }

  void write(const For& loop) { loop.lanes ? write_lanes(loop) : write_sequential(loop); }

  // A loop of one step or none.
  void write_branch(const For& loop) {
    const NodeId count = count_of(loop);
    const bool is_condition =
        graph_.op(count) == Op::Cast && graph_.type(graph_.operand(count, 0)) == DType::Bool;
    const Ir taken = is_condition ? scalar(graph_.operand(count, 0))
                                  : out_.compare("sgt", scalar(count), ir_index(0));
    out_.when(taken, [&] {
      define(loop.step, {ir_index(0)});
      write(loop.body);
      batch_.flush();
    });
  }

  // If the lanes diverge, the loop goes on while any active one does, and each lane that has
  // stopped keeps its values. The state then begins with the pieces of `go`, which are the mask for
  // that.
  void write_sequential(const For& loop) {
    batch_.flush();
    const CpuFrame::StepRange range = range_of(loop);
    if (most_steps(loop) <= 1 && loop.carries.empty() && !loop.shared) return write_branch(loop);
    for (const NodeId load : step_ ? row_walks_of(graph_, loop) : std::unordered_set<NodeId>())
      row_walks_[load] = &loop;
    const int masks = lanes_.diverges(loop) ? step_->pieces(1) : 0;
    IrWriter::State init;
    for (const Carry& carry : loop.carries)
      std::ranges::copy(pieces_for(carry, carry.init), std::back_inserter(init));
    for (int k = 0; k < masks; ++k) {
      Ir& go = init[static_cast<std::size_t>(k)];
      go = out_.binary("and", go, step_->active_mask(k));
    }

    PollingLoops::Condition goes_on;
    if (loop.has_go) {
      goes_on = [&](const IrWriter::State& state) {
        return masks > 0 ? step_->any({state.begin(), state.begin() + masks}) : state[0];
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
        for (const Ir& fresh : pieces_for(carry, carry.next)) {
          const bool is_masked = masks > 0 && carry.next != carry.var && !carry.runs_on;
          next.push_back(is_masked ? out_.select(state[k++], fresh, state[next.size()]) : fresh);
        }
      }
      return next;
    };
    const double outer_entries = std::exchange(entries_, entries_ * most_steps(loop));
    define_carries(loop, &Carry::result,
                   loops_.write(loop, range.begin, range.end, 1, init, goes_on, body));
    entries_ = outer_entries;
  }

  // Loop-invariant code motion for splats. LLVM would leave them in a loop that is short of
  // registers, though to reload one is cheaper than to make it again.
  Splats hoist_splats(const For& loop) {
    Splats splats;
    each_statement(loop.body, [&](const Statement& statement) {
      const auto* let = std::get_if<Let>(&statement.action);
      if (let == nullptr || lanes_.of(let->node).kind != Kind::Vector ||
          deferred_.contains(let->node)) {
        return;
      }
      const int count = std::min(width_ / lanes_.of(let->node).repeat, register_lanes(target_));
      for (const NodeId operand : graph_.operands(let->node)) {
        if (lanes_.shapes.contains(operand) || graph_.type(operand) == DType::Bool) continue;
        const auto [entry, added] = splats.try_emplace({"", scalar(operand).typed(), count});
        if (added) entry->second = out_.splat(scalar(operand), count).text;
      }
    });
    return splats;
  }

  // The step of the first vector's lane 0. An empty range is not skewed, so that it has no vector.
  Ir first_index(const For& loop, const CpuFrame::StepRange& range) {
    if (!lanes_.anchor) return range.begin;
    const Ir skew = write_skew(out_, graph_, facts_, loop, lanes_, range.begin, kMostRepeat,
                               [&](NodeId id) { return scalar(id); });
    const Ir skewed = out_.binary("sub", range.begin, skew);
    return out_.select(out_.compare("slt", range.begin, range.end), skewed, range.end);
  }

  // Of the vector whose lane 0 is step `index`.
  ActiveLanes active_lanes(const For& loop, const CpuFrame::StepRange& range, const Ir& index) {
    const Ir width = ir_index(width_);
    ActiveLanes active{.first = ir_index(0)};
    if (lanes_.anchor)
      active.first = out_.intrinsic("smax", {out_.binary("sub", range.begin, index), ir_index(0)});
    active.left = out_.binary("sub", range.end, index);
    active.last = out_.intrinsic("smin", {active.left, width});
    const Bits may_be_set = ~facts_.of(count_of(loop)).zeros;
    if (lanes_.anchor || may_be_set % static_cast<Bits>(width_) != 0)
      active.any_idle = out_.compare("ne", out_.binary("sub", active.last, active.first), width);
    return active;
  }

  void write_lanes(const For& loop) {
    const CpuFrame::StepRange range = range_of(loop);
    lanes_ = analyse_lanes(graph_, facts_, loop);
    const std::int64_t steps = to_int(DType::I64, facts_.of(count_of(loop)).high);
    const BodySummary summary = summarise_body(graph_, loop, lanes_);
    // Masks also spare each access a branch, of which many would make LLVM slow.
    const bool uses_masks = target_.has_masks && (loop.most_lanes < kTileGrain || steps <= kGrain ||
                                                  summary.loads + summary.stores >= kManyAccesses);
    width_ = choose_width(summary, steps, entries_, target_);
    width_ = std::min(width_, static_cast<int>(loop.most_lanes));
    deferred_ = index_only_nodes(graph_, lanes_, loop);
    stored_gathers_ = find_stored_gathers(graph_, lanes_, frame_, loop);
    row_stores_ = row_stores_of(graph_, loop);
    const Splats splats = hoist_splats(loop);

    const auto body = [&](const Ir& index, const IrWriter::State& none) {
      step_.emplace(out_, width_, register_lanes(target_), active_lanes(loop, range, index),
                    splats);
      memory_.emplace(out_, frame_, *step_, uses_masks);
      selector_.emplace(SelectionContext{graph_, facts_, target_, lanes_, out_, frame_, values_,
                                         batch_, *step_, *memory_},
                        loop);
      define(loop.step, {index});
      write(loop.body);
      batch_.flush();
      return none;
    };
    loops_.write(loop, first_index(loop, range), range.end, width_, {}, {}, body);
    selector_.reset();
    memory_.reset();
    step_.reset();
    deferred_.clear();
    stored_gathers_.clear();
    row_walks_.clear();
    row_stores_.clear();
    width_ = 0;
    lanes_ = {};
  }

  IrWriter& out_;
  CpuFrame& frame_;
  const Graph& graph_;
  Facts& facts_;
  const Target& target_;
  PollingLoops loops_;
  ValueTable values_;
  Batch batch_;
  double entries_ = 1;  // the most times that the loops around the statement run it

  // Of the lanes loop being written. Outside one these are empty, and every value is uniform.
  Lanes lanes_;
  int width_ = 0;
  std::unordered_set<NodeId> deferred_;  // vectors that are written only where a run is broken
  std::unordered_set<NodeId> stored_gathers_;
  std::unordered_map<NodeId, const For*> row_walks_;  // the loop that each such Load walks in
  std::unordered_map<const Write*, const For*> row_stores_;
  std::optional<VectorStep> step_;
  std::optional<VectorMemory> memory_;
  std::optional<InstructionSelector> selector_;
};

}  // namespace

void write_statements(IrWriter& out, CpuFrame& frame, const Graph& graph, Facts& facts,
                      const Target& target, const Block& block) {
  StepFuel step_fuel = find_long_loops(graph, facts, block, SharedLoops::Cut);
  StatementWriter(out, frame, graph, facts, target, std::move(step_fuel)).write(block);
}

}  // namespace catenc::codegen
