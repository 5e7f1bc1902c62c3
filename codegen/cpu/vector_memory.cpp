#include "codegen/cpu/vector_memory.h"

#include "codegen/cpu/row_walks.h"

namespace catenc::codegen {

using namespace aasm;
using Kind = LaneShape::Kind;

// How far the loop of a gather or a scatter is unrolled. Such scalar loads beat the processor's
// gather instruction, which security microcode can make slower still.
constexpr int kUnrolledMoves = 8;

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

// A uniform value or a 64-bit ramp is computed in each lane. Other operands are spilled beforehand.
void VectorMemory::for_active_lanes(
    const std::vector<LaneValue>& operands, int unrolled,
    const std::function<void(const Ir&, const std::vector<Ir>&)>& body) {
  std::vector<std::string> spilled;
  for (const LaneValue& operand : operands) {
    const bool is_computed = operand.shape.kind == Kind::Uniform ||
                             (operand.shape.kind == Kind::Ramp && operand.shape.repeat == 1 &&
                              aasm::width(operand.type) == 64);
    spilled.push_back(is_computed ? "" : new_spill_area(operand.type));
    for (int k = 0; !is_computed && k < step_->pieces(1); ++k)
      store_whole(spilled.back(), operand, k);
  }
  const Ir& first = step_->active().first;
  const Ir& last = step_->active().last;
  const auto in_lane = [&](std::size_t k, const Ir& lane) {
    const LaneValue& operand = operands[k];
    if (!spilled[k].empty())
      return out_->load(out_->address(spilled[k], operand.type, lane), operand.type, 0);
    if (operand.shape.kind == Kind::Uniform) return operand.scalar();
    return out_->binary("add", operand.scalar(),
                        out_->binary("mul", lane, ir_constant(DType::I64, operand.shape.stride)));
  };
  const auto run = [&](const Ir& begin, const Ir& end, int together) {
    out_->loop(
        begin, together, {},
        [&](const Ir& lane, const auto&) { return out_->compare("slt", lane, end); },
        [&](const Ir& start, const IrWriter::State& none) {
          for (int j = 0; j < together; ++j) {
            const Ir lane = out_->binary("add", start, ir_index(j));
            std::vector<Ir> scalars;
            for (std::size_t k = 0; k < operands.size(); ++k) scalars.push_back(in_lane(k, lane));
            body(lane, scalars);
          }
          return none;
        });
  };
  if (unrolled == 1) return run(first, last, 1);
  const Ir rest = out_->binary(
      "sub", last, out_->binary("and", out_->binary("sub", last, first), ir_index(unrolled - 1)));
  run(first, rest, unrolled);
  run(rest, last, 1);
}

PieceWriter VectorMemory::scalarise(DType type, const std::vector<LaneValue>& operands,
                                    const ScalarCode& code) {
  const std::string results = new_spill_area(type);
  for_active_lanes(operands, 1, [&](const Ir& lane, const std::vector<Ir>& scalars) {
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

// Where a run is broken, as at the end of a rolled row, most of its pieces are still runs. Each of
// those moves as a whole, and only the rest lane by lane. To save a branch, a broken piece moves as
// a whole too, but from the spill area to itself.
void VectorMemory::transfer_pieces(Direction direction, const std::string& spill,
                                   const std::string& base, DType type, const LaneIndex& index) {
  IrWriter& out = *out_;
  const ActiveLanes& active = step_->active();
  const int count = step_->piece_size(1);
  const auto below = [&](const Ir& end) {
    return [&out, end](const Ir& lane, const IrWriter::State&) {
      return out.compare("slt", lane, end);
    };
  };
  out.loop(
      ir_index(0), count, {}, below(active.last),
      [&](const Ir& start, const IrWriter::State& none) {
        const Ir begin = out.intrinsic("smax", {start, active.first});
        const Ir end =
            out.intrinsic("smin", {out.binary("add", start, ir_index(count)), active.last});
        const ContiguousRun run = index.run_of(start, count);
        const Ir broken = out.binary(
            "or", *run.broken, out.compare("ne", out.binary("sub", end, begin), ir_index(count)));
        const std::string in_spill = out.address(spill, type, start);
        move(direction, in_spill,
             out_->select_address(broken, in_spill, out.address(base, type, run.start)), type,
             count);
        out.seldom(broken, [&] {
          out.loop(begin, 1, {}, below(end), [&](const Ir& lane, const IrWriter::State&) {
            const std::string element = out.address(spill, type, lane);
            move(direction, element, out.address(base, type, index.run_of(lane, 1).start), type, 0);
            return none;
          });
        });
        return none;
      });
}

// The offsets within one unrolled step are multiples of the stride, which LLVM keeps in registers.
void VectorMemory::transfer_strided(Direction direction, const std::string& spill,
                                    const std::string& base, DType type, const LaneIndex& index) {
  IrWriter& out = *out_;
  const ActiveLanes& active = step_->active();
  const Ir start = index.spacing.value().first;
  const Ir stride = index.spacing.value().second;
  std::vector<Ir> offsets;
  for (int j = 0; j < kUnrolledMoves; ++j)
    offsets.push_back(out.binary("mul", stride, ir_index(j)));
  const auto run = [&](const Ir& begin, const Ir& end, int together) {
    out.loop(
        begin, together, {},
        [&](const Ir& lane, const auto&) { return out.compare("slt", lane, end); },
        [&](const Ir& lane, const IrWriter::State& none) {
          const std::string in_spill = out.address(spill, type, lane);
          const std::string in_array =
              out.address(base, type, out.binary("add", start, out.binary("mul", lane, stride)));
          for (int j = 0; j < together; ++j) {
            move(direction, out.address(in_spill, type, ir_index(j)),
                 out.address(in_array, type, offsets[static_cast<std::size_t>(j)]), type, 0);
          }
          return none;
        });
  };
  const Ir rest = out.binary("sub", active.last,
                             out.binary("and", out.binary("sub", active.last, active.first),
                                        ir_index(kUnrolledMoves - 1)));
  run(active.first, rest, kUnrolledMoves);
  run(rest, active.last, 1);
}

// Copies the active lanes between a spill area and their elements of an array.
void VectorMemory::transfer(Direction direction, const std::string& spill, const std::string& base,
                            DType type, const LaneIndex& index) {
  if (index.is_contiguous) {
    const bool to_spill = direction == Direction::ToSpill;
    const std::string run = out_->address(base, type, index.run->start);
    return copy_active(to_spill ? spill : run, to_spill ? run : spill, type);
  }
  if (index.spacing) return transfer_strided(direction, spill, base, type, index);
  if (index.run_of) return transfer_pieces(direction, spill, base, type, index);
  for_active_lanes({index.lanes()}, kUnrolledMoves, [&](const Ir& lane, const std::vector<Ir>& in) {
    const std::string in_spill = out_->address(spill, type, lane);
    move(direction, in_spill, out_->address(base, type, in[0]), type, 0);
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
                                          const LaneIndex& index, const Ir& step, const Ir& count) {
  IrWriter& out = *out_;
  const std::int64_t width = step_->width();
  const std::string area =
      frame_->allocate(kRowColumns * width * static_cast<std::int64_t>(size_of(type)));
  const Ir& start = index.spacing.value().first;
  const Ir& stride = index.spacing.value().second;
  const Ir is_last = out.compare("slt", step_->active().left, ir_index(width + 2));
  Ir gathers = out.binary("and", out.compare("slt", count, ir_index(kRowColumns)),
                          out.binary("or", is_last, out.compare("slt", stride, ir_index(2))));
  if (const std::optional<Ir>& any_idle = step_->active().any_idle)
    gathers = out.binary("or", gathers, *any_idle);
  const Ir aligned = out.binary("and", step, ir_index(-kRowColumns));
  const Ir first = out.intrinsic(
      "smin", {aligned, out.intrinsic("smax", {out.binary("sub", count, ir_index(kRowColumns)),
                                               ir_index(0)})});
  const Ir column = out.select(gathers, ir_index(0), out.binary("sub", step, first));
  out.when(gathers, [&] { transfer(Direction::ToSpill, area, base, type, index); });
  out.when(out.select(gathers, ir_constant(DType::Bool, 0), out.compare("eq", step, aligned)), [&] {
    transpose_rows(out, area, out.address(base, type, out.binary("sub", start, column)), stride,
                   type, step_->width(), step_->piece_size(1));
  });
  return load_whole(out.address(area, type, out.binary("mul", column, ir_index(width))), type);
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
