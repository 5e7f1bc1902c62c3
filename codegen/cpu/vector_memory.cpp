#include "codegen/cpu/vector_memory.h"

#include "codegen/cpu/row_stores.h"
#include "codegen/cpu/row_walks.h"
#include "codegen/cpu/small_tables.h"

namespace catenc::codegen {

using namespace aasm;
using Kind = LaneShape::Kind;

// How far the loop of a gather or a scatter is unrolled. Such scalar loads beat the processor's
// gather instruction, which security microcode can make slower still.
constexpr int kUnrolledMoves = 8;
constexpr int kUntestedLanes = 64;

VectorMemory::VectorMemory(IrWriter& out, CpuFrame& frame, VectorStep& step, bool uses_masks)
    : out_(&out), frame_(&frame), step_(&step) {
  for (int k = 0; uses_masks && step.active().any_idle && k < step.pieces(1); ++k)
    masks_.push_back(step.active_mask(k));
}

std::string VectorMemory::new_spill_area(DType type) {
  return frame_->allocate(step_->width() * static_cast<std::int64_t>(size_of(type)));
}

PieceWriter VectorMemory::load_whole(const std::string& address, DType type) {
  return [this, address, type](int k) {
    return out_->load(
        out_->address(address, type, ir_index(std::int64_t{k} * step_->piece_size(1))), type,
        step_->piece_size(1));
  };
}

void VectorMemory::store_whole(const std::string& address, const LaneValue& value, int k,
                               bool is_masked) {
  const Ir part = step_->piece(value, 1, k);
  const std::string to =
      out_->address(address, value.type, ir_index(std::int64_t{k} * step_->piece_size(1)));
  if (is_masked) return out_->masked_store(to, part, masks_[static_cast<std::size_t>(k)]);
  out_->store(to, part);
}

// A uniform value or a 64-bit ramp is computed in each lane. Any other is spilled at once.
VectorMemory::InLane VectorMemory::by_lane(const LaneValue& value) {
  const LaneShape& shape = value.shape;
  if (shape.kind == Kind::Uniform) return [scalar = value.scalar()](const Ir&) { return scalar; };
  if (shape.kind == Kind::Ramp && shape.repeat == 1 && aasm::width(value.type) == 64) {
    return [this, base = value.scalar(), stride = shape.stride](const Ir& lane) {
      return out_->binary("add", base, out_->binary("mul", lane, ir_constant(DType::I64, stride)));
    };
  }
  const std::string spill = new_spill_area(value.type);
  for (int k = 0; k < step_->pieces(1); ++k) store_whole(spill, value, k);
  return [this, spill, type = value.type](const Ir& lane) {
    return out_->load(out_->address(spill, type, lane), type, 0);
  };
}

PieceWriter VectorMemory::scalarise(DType type, const std::vector<LaneValue>& operands,
                                    const ScalarCode& code) {
  const std::string results = new_spill_area(type);
  std::vector<InLane> inputs;
  for (const LaneValue& operand : operands) inputs.push_back(by_lane(operand));
  out_->counted_loop(step_->active().first, step_->active().last, 1, [&](const Ir& lane) {
    std::vector<Ir> scalars;
    for (const InLane& input : inputs) scalars.push_back(input(lane));
    const Ir result = code(scalars);
    out_->store(out_->address(results, type, lane), result);
  });
  return load_whole(results, type);
}

void VectorMemory::copy_active(const std::string& to, const std::string& from, DType type) {
  const ActiveLanes& active = step_->active();
  const Ir size = ir_index(static_cast<std::int64_t>(size_of(type)));
  const std::string target = out_->address(to, type, active.first);
  const std::string source = out_->address(from, type, active.first);
  out_->copy(target, source,
             out_->binary("mul", out_->binary("sub", active.last, active.first), size));
}

// A bool, or none if the vector can always go straight to or from the array.
std::optional<Ir> VectorMemory::needs_spill(const ContiguousRun& run) {
  const std::optional<Ir>& any_idle = step_->active().any_idle;
  if (run.broken && any_idle) return out_->binary("or", *run.broken, *any_idle);
  return run.broken ? run.broken : any_idle;
}

void VectorMemory::move(Direction direction, const std::string& in_spill,
                        const std::string& in_array, DType type, int lanes) {
  const bool to_spill = direction == Direction::ToSpill;
  out_->store(to_spill ? in_spill : in_array,
              out_->load(to_spill ? in_array : in_spill, type, lanes));
}

// A broken run, as at the end of a rolled row, usually consists of a few shorter ones. Each moves
// a piece at a time, with the first and last overlapping, so that the rest are aligned in the spill
// area. Lanes that fill no piece move one by one. After two such runs in a row more are likely, and
// many lanes move so without a test.
void VectorMemory::transfer_runs(Direction direction, const std::string& spill,
                                 const std::string& base, DType type, const RunFinder& runs) {
  IrWriter& out = *out_;
  const ActiveLanes& active = step_->active();
  const int count = step_->piece_size(1);
  const auto move_next = [&](const Ir&, const IrWriter::State& state) {
    const Ir& begin = state[0];
    const ContiguousRun run = runs.next_run(begin, active.last);
    const Ir is_short = out.compare("slt", run.length, ir_index(count));
    const Ir by_lanes = out.binary("or", run.broken.value(), is_short);
    const Ir gives_up = out.binary("or", *run.broken, out.binary("and", is_short, state[1]));
    const Ir most =
        out.intrinsic("smin", {out.binary("sub", active.last, begin), ir_index(kUntestedLanes)});
    const Ir length = out.select(gives_up, most, run.length);
    const Ir end = out.binary("add", begin, length);
    out.counted_loop(begin, out.select(by_lanes, end, begin), 1, [&](const Ir& lane) {
      const std::string in_spill = out.address(spill, type, lane);
      move(direction, in_spill, out.address(base, type, runs.index_in(lane)), type, 0);
    });
    const std::string in_array = out.address(base, type, out.binary("sub", run.start, begin));
    const Ir aligned = out.binary("and", begin, ir_index(-count));
    const Ir last = out.binary("sub", end, ir_index(count));
    out.counted_loop(aligned, out.select(by_lanes, aligned, end), count, [&](const Ir& piece) {
      const Ir lane = out.intrinsic("smin", {out.intrinsic("smax", {piece, begin}), last});
      move(direction, out.address(spill, type, lane), out.address(in_array, type, lane), type,
           count);
    });
    return IrWriter::State{end, by_lanes};
  };
  const auto has_more = [&](const Ir&, const IrWriter::State& state) {
    return out.compare("slt", state[0], active.last);
  };
  out.loop(ir_index(0), 1, {active.first, ir_constant(DType::Bool, 0)}, has_more, move_next);
}

// `element` gives the address in the array for the lane that is `offset` after another. A gather
// puts several lanes in a register, which saves all their stores but one.
void VectorMemory::transfer_lanes(Direction direction, const std::string& spill, DType type,
                                  const ElementAddress& element) {
  IrWriter& out = *out_;
  const ActiveLanes& active = step_->active();
  const auto move_lane = [&](const Ir& lane, int offset) {
    const std::string in_spill =
        out.address(out.address(spill, type, lane), type, ir_index(offset));
    move(direction, in_spill, element(lane, offset), type, 0);
  };
  const Ir rest = out.binary("sub", active.last,
                             out.binary("and", out.binary("sub", active.last, active.first),
                                        ir_index(kUnrolledMoves - 1)));
  out.counted_loop(active.first, rest, kUnrolledMoves, [&](const Ir& lane) {
    if (direction == Direction::FromSpill || size_of(type) < 4) {
      for (int offset = 0; offset < kUnrolledMoves; ++offset) move_lane(lane, offset);
      return;
    }
    Ir lanes{"poison", type, kUnrolledMoves};
    for (int offset = 0; offset < kUnrolledMoves; ++offset)
      lanes = out.insert(lanes, out.load(element(lane, offset), type, 0), offset);
    out.store(out.address(spill, type, lane), lanes);
  });
  out.counted_loop(rest, active.last, 1, [&](const Ir& lane) { move_lane(lane, 0); });
}

// Copies the active lanes between a spill area and their elements of an array.
void VectorMemory::transfer(Direction direction, const std::string& spill, const std::string& base,
                            DType type, const LaneIndex& index) {
  if (index.is_contiguous) {
    const bool to_spill = direction == Direction::ToSpill;
    const std::string run = out_->address(base, type, index.run->start);
    return copy_active(to_spill ? spill : run, to_spill ? run : spill, type);
  }
  IrWriter& out = *out_;
  if (index.spacing) {
    // LLVM keeps these multiples of the stride in registers.
    const Ir start = index.spacing->first;
    const Ir stride = index.spacing->second;
    std::vector<Ir> offsets;
    for (int j = 0; j < kUnrolledMoves; ++j)
      offsets.push_back(out.binary("mul", stride, ir_index(j)));
    return transfer_lanes(direction, spill, type, [&](const Ir& lane, int offset) {
      const Ir first = out.binary("add", start, out.binary("mul", lane, stride));
      return out.address(out.address(base, type, first), type,
                         offsets[static_cast<std::size_t>(offset)]);
    });
  }
  if (index.runs) return transfer_runs(direction, spill, base, type, *index.runs);
  const LaneValue lanes = index.lanes();
  const auto lane_by_lane = [&] {
    const InLane index_in = by_lane(lanes);
    transfer_lanes(direction, spill, type, [&](const Ir& lane, int offset) {
      return out.address(base, type, index_in(out.binary("add", lane, ir_index(offset))));
    });
  };
  if (!index.table_size) return lane_by_lane();
  const Ir size = *index.table_size;
  out.when(out.compare("sgt", size, ir_index(kLargestSmallTable)), lane_by_lane);
  out.when(out.compare("sle", size, ir_index(kLargestSmallTable)), [&] {
    const SmallTable table(out, base, type, size, kLargestSmallTable);
    for (int k = 0; k < step_->pieces(1); ++k) {
      const Ir found = table.at(step_->piece(lanes, 1, k));
      const Ir is_active = step_->active_mask(k);
      out.masked_store(out.address(spill, type, ir_index(std::int64_t{k} * kTableLanes)), found,
                       is_active);
    }
  });
}

PieceWriter VectorMemory::load(const std::string& base, DType type, const LaneIndex& index,
                               bool is_padded) {
  const std::string direct = index.run ? out_->address(base, type, index.run->start) : "";
  const std::optional<Ir> spills = index.run ? needs_spill(*index.run) : std::nullopt;
  if (index.run && (!spills || (is_padded && index.is_contiguous))) return load_whole(direct, type);
  if (index.is_contiguous && !masks_.empty()) {
    return [this, direct, type](int k) {
      const Ir first = ir_index(std::int64_t{k} * step_->piece_size(1));
      return out_->masked_load(out_->address(direct, type, first), type,
                               masks_[static_cast<std::size_t>(k)]);
    };
  }
  const std::string spill = new_spill_area(type);
  const std::optional<Ir> is_uniform = index.run ? index.run->is_uniform : std::nullopt;
  const auto lane_by_lane = [&] { transfer(Direction::ToSpill, spill, base, type, index); };
  const auto gather = [&] {
    if (!is_uniform) return lane_by_lane();
    out_->when(out_->binary("xor", *is_uniform, ir_constant(DType::Bool, 1)), lane_by_lane);
    out_->when(*is_uniform, [&] {
      const LaneValue element{type, {}, {out_->load(direct, type, 0)}};
      for (int k = 0; k < step_->pieces(1); ++k) store_whole(spill, element, k);
    });
  };
  if (!spills) {
    gather();
    return load_whole(spill, type);
  }
  out_->when(*spills, gather, index.is_contiguous);
  return load_whole(out_->select_address(*spills, spill, direct), type);
}

// The last columns overlap those before them, so that nothing past a row's end is read. A row of
// two or three is read on into the next ones, if there are such. The rest are gathered.
PieceWriter VectorMemory::load_along_rows(const std::string& base, DType type,
                                          const LaneIndex& index, const Ir& step, const Ir& count,
                                          double most) {
  IrWriter& out = *out_;
  const std::int64_t width = step_->width();
  const std::string area =
      frame_->allocate(kRowColumns * width * static_cast<std::int64_t>(size_of(type)));
  const Ir& start = index.spacing.value().first;
  const Ir& stride = index.spacing.value().second;
  const Ir is_last = out.compare("slt", step_->active().left, ir_index(width + 2));
  Ir gathers = out.binary("and", out.compare("slt", count, ir_index(kRowColumns)),
                          out.binary("or", is_last, out.compare("slt", stride, ir_index(2))));
  const Ir least_staged = ir_index(2 * std::int64_t{staged_columns(type)});
  const bool may_stage = most >= 2 * staged_columns(type);
  const Ir stages =
      may_stage ? out.compare("sge", count, least_staged) : ir_constant(DType::Bool, 0);
  if (const std::optional<Ir>& any_idle = step_->active().any_idle)
    gathers = out.select(stages, ir_constant(DType::Bool, 0), out.binary("or", gathers, *any_idle));
  const Ir aligned = out.binary("and", step, ir_index(-kRowColumns));
  const Ir first = out.intrinsic(
      "smin", {aligned, out.intrinsic("smax", {out.binary("sub", count, ir_index(kRowColumns)),
                                               ir_index(0)})});
  const Ir column = out.select(gathers, ir_index(0), out.binary("sub", step, first));
  out.when(gathers, [&] { transfer(Direction::ToSpill, area, base, type, index); });
  out.when(out.select(gathers, ir_constant(DType::Bool, 0), out.compare("eq", step, aligned)), [&] {
    Rows rows{out.address(base, type, out.binary("sub", start, column)), stride};
    if (may_stage) {
      const RowWalk walk{step, first, count, stages, step_->active().first, step_->active().last};
      rows = stage_long_rows(out, frame_->allocate(kStagedBytes * width), rows, type, walk);
    }
    transpose_rows(out, area, rows, type, step_->width(), step_->piece_size(1));
  });
  return load_whole(out.address(area, type, out.binary("mul", column, ir_index(width))), type);
}

// Columns that fill no square are scattered, as are all those of a vector with idle lanes.
VectorMemory::PendingStore VectorMemory::begin_row_store(const std::string& base, DType type,
                                                         const LaneIndex& index, const Ir& step,
                                                         const Ir& count) {
  const int width = step_->width();
  const std::string stage = frame_->allocate(std::int64_t{kStagedSteps} * width *
                                             static_cast<std::int64_t>(size_of(type)));
  const auto staged = [this, stage, type, width](const Ir& column) {
    return out_->address(stage, type, out_->binary("mul", column, ir_index(width)));
  };
  const Ir last = out_->binary("and", step, ir_index(kStagedSteps - 1));
  const auto empty_stage = [=, this, spacing = index.spacing.value()] {
    IrWriter& out = *out_;
    const Ir first = out.binary("sub", spacing.first, last);
    const Ir columns = out.binary("add", last, ir_index(1));
    Ir squared = out.binary("and", columns, ir_index(-kRowColumns));
    if (const std::optional<Ir>& any_idle = step_->active().any_idle)
      squared = out.select(*any_idle, ir_index(0), squared);
    store_rows(out, stage, {out.address(base, type, first), spacing.second}, type, squared, width,
               step_->piece_size(1));
    out.counted_loop(squared, columns, 1, [&](const Ir& column) {
      const LaneIndex own{.spacing = std::pair(out.binary("add", first, column), spacing.second)};
      transfer(Direction::FromSpill, staged(column), base, type, own);
    });
  };
  const Ir is_due =
      out_->binary("or", out_->compare("eq", last, ir_index(kStagedSteps - 1)),
                   out_->compare("eq", out_->binary("add", step, ir_index(1)), count));
  return {staged(last), [this, is_due, empty_stage] { out_->when(is_due, empty_stage); }};
}

VectorMemory::PendingStore VectorMemory::begin_store(const std::string& base, DType type,
                                                     const LaneIndex& index) {
  const std::string direct = index.run ? out_->address(base, type, index.run->start) : "";
  const std::optional<Ir> spills = index.run ? needs_spill(*index.run) : std::nullopt;
  if (index.run && !spills) return {direct, [] {}};
  if (index.is_contiguous && !masks_.empty()) return {direct, [] {}, true};
  const std::string spill = new_spill_area(type);
  const auto scatter = [this, base, type, index, spill] {
    transfer(Direction::FromSpill, spill, base, type, index);
  };
  if (!spills) return {spill, scatter};
  return {out_->select_address(*spills, spill, direct),
          [this, spills = *spills, scatter, is_rare = index.is_contiguous] {
            out_->when(spills, scatter, is_rare);
          }};
}

}  // namespace catenc::codegen
