#include "codegen/cpu/vectors.h"

#include <algorithm>

namespace catenc::codegen {

using namespace aasm;
using Kind = LaneShape::Kind;

// Unrolled, scalar loads beat the gather instruction, which security microcode can make slower
// still.
constexpr int kUnrolledMoves = 8;
constexpr int kUnpacked = 4;  // the lanes within which shuffles are cheap

VectorStep::VectorStep(IrWriter& out, int width, int register_lanes, Ir first, Ir last,
                       std::optional<Ir> partial, Splats splats)
    : out_(&out),
      width_(width),
      register_lanes_(register_lanes),
      first_(std::move(first)),
      last_(std::move(last)),
      partial_(std::move(partial)),
      splats_(std::move(splats)) {}

// Each 128 bits of a whole register hold an equal share for each of the pieces that it spreads to.
int VectorStep::lane_at(int repeat, int k, int place) const {
  const int count = lanes(repeat);
  const int share = kUnpacked / repeat;
  const int distinct = count < register_lanes_ ? place
                                               : place % kUnpacked / share * (count / repeat) +
                                                     place / kUnpacked * share + place % share;
  return (k * count + distinct) * repeat;
}

int VectorStep::place_of(int repeat, int lane) const {
  const int count = lanes(repeat);
  const int distinct = lane / repeat % count;
  if (count < register_lanes_) return distinct;
  const int share = kUnpacked / repeat;
  const int within = distinct % (count / repeat);
  return within / share * kUnpacked + distinct / (count / repeat) * share + within % share;
}

Ir VectorStep::splat(const Ir& scalar, int lanes) {
  if (const auto ahead = splats_.find({"", scalar.typed(), lanes}); ahead != splats_.end())
    return {ahead->second, scalar.type, lanes};
  const auto [entry, added] = splats_.try_emplace({out_->label(), scalar.typed(), lanes});
  if (added) entry->second = out_->splat(scalar, lanes).text;
  return {entry->second, scalar.type, lanes};
}

Ir VectorStep::piece(const LaneValue& value, int repeat, int k) {
  const LaneShape& shape = value.shape;
  const int count = lanes(repeat);
  const auto lane = [&](int place) { return lane_at(repeat, k, place); };
  switch (shape.kind) {
    case Kind::Uniform: return splat(value.scalar(), count);
    case Kind::Pattern:
      return ir_constants(value.type, count, [&](int place) {
        return shape.pattern.at(static_cast<std::size_t>(lane(place) % kMostRepeat));
      });
    case Kind::Ramp:
      return out_->binary("add", splat(value.scalar(), count),
                          ir_constants(value.type, count, [&](int place) {
                            return shape.stride * static_cast<Bits>(lane(place) / shape.repeat);
                          }));
    case Kind::Vector: break;
  }
  const Ir& from =
      value.pieces[static_cast<std::size_t>(lane(0) / shape.repeat / lanes(shape.repeat))];
  if (repeat == shape.repeat) return from;
  return out_->shuffle(from, from, count,
                       [&](int place) { return place_of(shape.repeat, lane(place)); });
}

Ir VectorStep::active(int k) {
  const int count = lanes(1);
  const Ir lane =
      ir_constants(DType::I32, count, [&](int j) { return static_cast<Bits>(k) * count + j; });
  const auto bound = [&](const Ir& x) {
    return splat(out_->convert("trunc", x, DType::I32), count);
  };
  const Ir below = out_->compare("slt", lane, bound(last_));
  return first_.text == "0" ? below
                            : out_->binary("and", below, out_->compare("sge", lane, bound(first_)));
}

Ir VectorStep::any(const Pieces& flags) {
  Ir all = flags[0];
  for (std::size_t k = 1; k < flags.size(); ++k) all = out_->binary("or", all, flags[k]);
  return out_->reduce("or", all);
}

Ir VectorStep::interleave(const LaneShape& condition, const LaneValue& a, const LaneValue& b,
                          int repeat, int k) {
  const int theirs = std::min(a.shape.repeat, b.shape.repeat);
  const int source = lane_at(repeat, k, 0) / theirs / lanes(theirs);
  const Ir if_true = piece(a, theirs, source);
  return out_->shuffle(if_true, piece(b, theirs, source), lanes(repeat), [&](int place) {
    const int lane = lane_at(repeat, k, place);
    const bool holds = condition.pattern.at(static_cast<std::size_t>(lane % kMostRepeat)) != 0;
    return place_of(theirs, lane) + (holds ? 0 : lanes(theirs));
  });
}

// A lane carries if its offset is more than the low word has room for. That is so rare that the
// carries are read from memory, which costs no instruction.
PieceWriter VectorStep::high_words(const LaneValue& ramp, DType type) {
  IrWriter& out = *out_;
  const LaneShape& shape = ramp.shape;
  const int count = lanes(shape.repeat);
  const auto of_piece = [this, count](const std::string& base, int k) {
    return out_->address(base, DType::U32, ir_index(std::int64_t{k} * count));
  };
  const Ir high = out.convert("trunc", out.binary("lshr", ramp.scalar(), ir_index(32)), type);
  const Ir low = out.convert("trunc", ramp.scalar(), DType::U32);
  const Ir room = out.binary("xor", low, ir_constant(DType::U32, ~Bits{0}));
  const Ir any =
      out.compare("ult", room, ir_constant(DType::U32, shape.stride * static_cast<Bits>(width_)));
  const std::string computed = spill_area(type);
  out.seldom(any, [&] {
    for (int k = 0; k < pieces(shape.repeat); ++k) {
      const Ir offsets = ir_constants(DType::U32, count, [&](int place) {
        return shape.stride * static_cast<Bits>(lane_at(shape.repeat, k, place) / shape.repeat);
      });
      const Ir carries = out.convert("zext", out.compare("ugt", offsets, splat(room, count)), type);
      out.store(of_piece(computed, k), carries);
    }
  });
  const std::string carries = either(any, computed, out.zeros(kGrain * sizeof(std::uint32_t)));
  return [this, of_piece, carries, high, count](int k) {
    const Ir own = out_->load(of_piece(carries, k), high.type, count);
    return out_->binary("add", splat(high, count), own);
  };
}

// A row longer than the vector behaves as one of twice its width, so the quotient within the
// vector is of numbers so small that f32 gives it exactly.
PieceWriter VectorStep::rows(const Ir& base, const Ir& length) {
  IrWriter& out = *out_;
  const Ir divisor = out.intrinsic("umax", {length, ir_index(1)});
  const Ir start = out.binary("add", base, first_);
  const Ir row = out.binary("udiv", start, divisor);
  const Ir left = out.binary("sub", divisor, out.binary("urem", start, divisor));
  const Ir small = out.intrinsic("umin", {divisor, ir_index(2 * std::int64_t{width_})});
  const Ir column = out.binary("sub", small, out.intrinsic("umin", {left, small}));
  const Ir offset = out.convert("sitofp", out.binary("sub", column, first_), DType::F32);
  const Ir scale = out.binary("fdiv", ir_constant(DType::F32, from_double(DType::F32, 1)),
                              out.convert("sitofp", small, DType::F32));
  return [this, row, offset, scale](int k) {
    const int count = lanes(1);
    const Ir centres = ir_constants(
        DType::F32, count, [&](int j) { return from_double(DType::F32, k * count + j + 0.5); });
    const Ir places = out_->binary("fadd", splat(offset, count), centres);
    const Ir extra =
        out_->convert("fptosi", out_->binary("fmul", places, splat(scale, count)), DType::I32);
    const Ir wide = out_->convert("sext", extra, DType::I64);
    return out_->binary("add", wide, splat(row, count));
  };
}

std::string VectorStep::spill_area(DType type) {
  return out_->local(width_ * static_cast<std::int64_t>(size_of(type)));
}

std::string VectorStep::either(const Ir& condition, const std::string& a, const std::string& b) {
  return out_->pointer(fmt::format("select {}, ptr {}, ptr {}", condition.typed(), a, b));
}

PieceWriter VectorStep::load_whole(const std::string& address, DType type) {
  return [this, address, type](int k) {
    return out_->load(out_->address(address, type, ir_index(std::int64_t{k} * lanes(1))), type,
                      lanes(1));
  };
}

void VectorStep::store_whole(const std::string& address, const LaneValue& value, int k) {
  const Ir part = piece(value, 1, k);
  out_->store(out_->address(address, value.type, ir_index(std::int64_t{k} * lanes(1))), part);
}

void VectorStep::for_lanes(const std::vector<LaneValue>& operands, int unrolled,
                           const std::function<void(const Ir&, const std::vector<Ir>&)>& body) {
  std::vector<std::string> spilled;
  for (const LaneValue& operand : operands) {
    const bool is_computed = operand.shape.kind == Kind::Uniform ||
                             (operand.shape.kind == Kind::Ramp && operand.shape.repeat == 1 &&
                              aasm::width(operand.type) == 64);
    spilled.push_back(is_computed ? "" : spill_area(operand.type));
    for (int k = 0; !is_computed && k < pieces(1); ++k) store_whole(spilled.back(), operand, k);
  }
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
  if (unrolled == 1) return run(first_, last_, 1);
  const Ir rest =
      out_->binary("sub", last_,
                   out_->binary("and", out_->binary("sub", last_, first_), ir_index(unrolled - 1)));
  run(first_, rest, unrolled);
  run(rest, last_, 1);
}

PieceWriter VectorStep::each_lane(DType type, const std::vector<LaneValue>& operands,
                                  const Scalar& scalar) {
  const std::string results = spill_area(type);
  for_lanes(operands, 1, [&](const Ir& lane, const std::vector<Ir>& scalars) {
    const Ir result = scalar(scalars);
    out_->store(out_->address(results, type, lane), result);
  });
  return load_whole(results, type);
}

void VectorStep::copy_active(const std::string& to, const std::string& from, DType type) {
  const Ir size = ir_index(static_cast<std::int64_t>(size_of(type)));
  const std::string target = out_->address(to, type, first_);
  const std::string source = out_->address(from, type, first_);
  out_->copy(target, source, out_->binary("mul", out_->binary("sub", last_, first_), size));
}

std::optional<Ir> VectorStep::is_broken(const Run& run) {
  if (run.broken && partial_) return out_->binary("or", *run.broken, *partial_);
  return run.broken ? run.broken : partial_;
}

void VectorStep::move_lanes(Direction direction, const std::string& own, const std::string& theirs,
                            DType type, int count) {
  const bool is_in = direction == Direction::In;
  out_->store(is_in ? own : theirs, out_->load(is_in ? theirs : own, type, count));
}

// Where the index breaks, as at the end of a rolled row, most of its pieces are still runs.
void VectorStep::transfer_pieces(Direction direction, const std::string& copy,
                                 const std::string& base, DType type, const LaneIndex& index) {
  IrWriter& out = *out_;
  const int count = lanes(1);
  const auto below = [&](const Ir& end) {
    return [&out, end](const Ir& lane, const IrWriter::State&) {
      return out.compare("slt", lane, end);
    };
  };
  out.loop(ir_index(0), count, {}, below(last_), [&](const Ir& start, const IrWriter::State& none) {
    const Ir begin = out.intrinsic("smax", {start, first_});
    const Ir end = out.intrinsic("smin", {out.binary("add", start, ir_index(count)), last_});
    const Run run = index.part(start, count);
    const Ir broken = out.binary("or", *run.broken,
                                 out.compare("ne", out.binary("sub", end, begin), ir_index(count)));
    const std::string own = out.address(copy, type, start);
    move_lanes(direction, own, either(broken, own, out.address(base, type, run.start)), type,
               count);
    out.seldom(broken, [&] {
      out.loop(begin, 1, {}, below(end), [&](const Ir& lane, const IrWriter::State&) {
        const std::string element = out.address(copy, type, lane);
        move_lanes(direction, element, out.address(base, type, index.part(lane, 1).start), type, 0);
        return none;
      });
    });
    return none;
  });
}

// Between the active lanes of a local copy and their places in an array.
void VectorStep::transfer(Direction direction, const std::string& copy, const std::string& base,
                          DType type, const LaneIndex& index) {
  if (index.is_contiguous) {
    const bool is_in = direction == Direction::In;
    const std::string run = out_->address(base, type, index.run->start);
    return copy_active(is_in ? copy : run, is_in ? run : copy, type);
  }
  if (index.part) return transfer_pieces(direction, copy, base, type, index);
  for_lanes({index.lanes()}, kUnrolledMoves, [&](const Ir& lane, const std::vector<Ir>& in) {
    const std::string own = out_->address(copy, type, lane);
    move_lanes(direction, own, out_->address(base, type, in[0]), type, 0);
  });
}

PieceWriter VectorStep::load(const std::string& base, DType type, const LaneIndex& index,
                             bool padded) {
  const std::string direct = index.run ? out_->address(base, type, index.run->start) : "";
  const std::optional<Ir> broken = index.run ? is_broken(*index.run) : std::nullopt;
  if (index.run && (!broken || (padded && index.is_contiguous))) return load_whole(direct, type);
  const std::string copy = spill_area(type);
  const auto gather = [&] { transfer(Direction::In, copy, base, type, index); };
  if (!broken) {
    gather();
    return load_whole(copy, type);
  }
  out_->when(*broken, gather, index.is_contiguous);
  return load_whole(either(*broken, copy, direct), type);
}

VectorStep::Store VectorStep::begin_store(const std::string& base, DType type,
                                          const LaneIndex& index) {
  const std::string direct = index.run ? out_->address(base, type, index.run->start) : "";
  const std::optional<Ir> broken = index.run ? is_broken(*index.run) : std::nullopt;
  if (index.run && !broken) return {direct, [] {}};
  const std::string copy = spill_area(type);
  const auto scatter = [this, base, type, index, copy] {
    transfer(Direction::Out, copy, base, type, index);
  };
  if (!broken) return {copy, scatter};
  return {either(*broken, copy, direct),
          [this, broken = *broken, scatter, is_rare = index.is_contiguous] {
            out_->when(broken, scatter, is_rare);
          }};
}

}  // namespace catenc::codegen
