#include "codegen/llvm/vectors.h"

#include <algorithm>

namespace catenc::codegen {

using namespace aasm;
using Kind = LaneShape::Kind;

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

// A lane carries if its offset is more than the low word has room for.
PieceWriter VectorStep::high_words(const LaneValue& ramp, DType type) {
  IrWriter& out = *out_;
  const Ir high = out.convert("trunc", out.binary("lshr", ramp.scalar(), ir_index(32)), type);
  const Ir low = out.convert("trunc", ramp.scalar(), DType::I32);
  const Ir room = out.intrinsic("umin", {out.binary("xor", low, ir_constant(DType::I32, ~Bits{0})),
                                         ir_constant(DType::I32, highest(DType::I32))});
  return [this, shape = ramp.shape, high, room](int k) {
    const int count = lanes(shape.repeat);
    const Ir offsets = ir_constants(DType::I32, count, [&](int place) {
      return shape.stride * static_cast<Bits>(lane_at(shape.repeat, k, place) / shape.repeat);
    });
    const Ir carries = out_->compare("sgt", offsets, splat(room, count));
    const Ir minus_ones = out_->convert("sext", carries, high.type);
    return out_->binary("sub", splat(high, count), minus_ones);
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
  return out_->stack(width_ * static_cast<std::int64_t>(size_of(type)));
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

void VectorStep::for_lanes(const std::vector<LaneValue>& operands,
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
  out_->loop(
      first_, 1, {}, [&](const Ir& lane, const auto&) { return out_->compare("slt", lane, last_); },
      [&](const Ir& lane, const IrWriter::State& none) {
        std::vector<Ir> scalars;
        for (std::size_t k = 0; k < operands.size(); ++k) scalars.push_back(in_lane(k, lane));
        body(lane, scalars);
        return none;
      });
}

PieceWriter VectorStep::each_lane(DType type, const std::vector<LaneValue>& operands,
                                  const Scalar& scalar) {
  const std::string results = spill_area(type);
  for_lanes(operands, [&](const Ir& lane, const std::vector<Ir>& scalars) {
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

// Where the index breaks, as at the end of a rolled row, most of its pieces are still runs.
void VectorStep::gather_runs(const std::string& to, const std::string& base, DType type,
                             const LaneValue& index) {
  IrWriter& out = *out_;
  const int count = lanes(1);
  const std::string offsets = spill_area(DType::I64);
  for (int k = 0; k < pieces(1); ++k) store_whole(offsets, index, k);
  const auto below = [&](const Ir& end) {
    return [&out, end](const Ir& lane, const IrWriter::State&) {
      return out.compare("slt", lane, end);
    };
  };
  out.loop(ir_index(0), count, {}, below(last_), [&](const Ir& start, const IrWriter::State& none) {
    const Ir begin = out.intrinsic("smax", {start, first_});
    const Ir end = out.intrinsic("smin", {out.binary("add", start, ir_index(count)), last_});
    const std::string own = out.address(offsets, DType::I64, start);
    const Ir offset = out.load(own, DType::I64, 0);
    const Ir run = piece({DType::I64, {Kind::Ramp, 1, 1}, {offset}}, 1, 0);
    const Ir strays = out.reduce("or", out.compare("ne", out.load(own, DType::I64, count), run));
    const Ir broken =
        out.binary("or", strays, out.compare("ne", out.binary("sub", end, begin), ir_index(count)));
    const std::string target = out.address(to, type, start);
    out.store(target,
              out.load(either(broken, target, out.address(base, type, offset)), type, count));
    out.loop(begin, 1, {}, below(out.select(broken, end, begin)),
             [&](const Ir& lane, const IrWriter::State&) {
               const Ir place = out.load(out.address(offsets, DType::I64, lane), DType::I64, 0);
               const Ir element = out.load(out.address(base, type, place), type, 0);
               out.store(out.address(to, type, lane), element);
               return none;
             });
    return none;
  });
}

PieceWriter VectorStep::load(const std::string& base, DType type, const LaneIndex& index,
                             bool padded) {
  const std::string direct = index.run ? out_->address(base, type, index.run->start) : "";
  const std::optional<Ir> broken = index.run ? is_broken(*index.run) : std::nullopt;
  if (index.run && (!broken || (padded && index.is_contiguous))) return load_whole(direct, type);
  const std::string copy = spill_area(type);
  if (!broken) {
    for_lanes({index.lanes()}, [&](const Ir& lane, const std::vector<Ir>& in) {
      const Ir element = out_->load(out_->address(base, type, in[0]), type, 0);
      out_->store(out_->address(copy, type, lane), element);
    });
    return load_whole(copy, type);
  }
  out_->seldom(*broken, [&] {
    if (index.is_contiguous) return copy_active(copy, direct, type);
    gather_runs(copy, base, type, index.lanes());
  });
  return load_whole(either(*broken, copy, direct), type);
}

VectorStep::Store VectorStep::begin_store(const std::string& base, DType type,
                                          const LaneIndex& index) {
  const std::string direct = index.run ? out_->address(base, type, index.run->start) : "";
  const std::optional<Ir> broken = index.run ? is_broken(*index.run) : std::nullopt;
  if (index.run && !broken) return {direct, [] {}};
  const std::string copy = spill_area(type);
  const auto scatter = [this, base, type, index, direct, copy] {
    if (index.is_contiguous) return copy_active(direct, copy, type);
    for_lanes({index.lanes()}, [&](const Ir& lane, const std::vector<Ir>& in) {
      const Ir element = out_->load(out_->address(copy, type, lane), type, 0);
      out_->store(out_->address(base, type, in[0]), element);
    });
  };
  if (!broken) return {copy, scatter};
  return {either(*broken, copy, direct),
          [this, broken = *broken, scatter] { out_->seldom(broken, scatter); }};
}

}  // namespace catenc::codegen
