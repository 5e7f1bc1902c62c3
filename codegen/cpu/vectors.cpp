#include "codegen/cpu/vectors.h"

#include <utility>

namespace catenc::codegen {

using namespace aasm;
using Kind = LaneShape::Kind;

constexpr int kUnpacked = 4;  // the 32-bit elements in 128 bits

VectorStep::VectorStep(IrWriter& out, int width, int register_lanes, ActiveLanes active,
                       Splats splats)
    : out_(&out),
      width_(width),
      register_lanes_(register_lanes),
      active_(std::move(active)),
      splats_(std::move(splats)) {}

// A shuffle is cheapest if no element leaves its 128 bits of the register. So a piece with
// repeating lanes keeps each element in the 128 bits where it will be needed once the piece is
// expanded. With a repeat of 2, and 8 lanes to a register:
//
//   0 1 4 5 | 2 3 6 7     expands to     0 0 1 1 | 2 2 3 3     and     4 4 5 5 | 6 6 7 7
//
// A piece that does not fill a register is in order.
int VectorStep::lane_at(int repeat, int k, int place) const {
  const int count = piece_size(repeat);
  const int share = kUnpacked / repeat;
  const int distinct = count < register_lanes_ ? place
                                               : place % kUnpacked / share * (count / repeat) +
                                                     place / kUnpacked * share + place % share;
  return (k * count + distinct) * repeat;
}

int VectorStep::place_of(int repeat, int lane) const {
  const int count = piece_size(repeat);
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
  const int count = piece_size(repeat);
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
      value.pieces[static_cast<std::size_t>(lane(0) / shape.repeat / piece_size(shape.repeat))];
  if (repeat == shape.repeat) return from;
  return out_->shuffle(from, from, count,
                       [&](int place) { return place_of(shape.repeat, lane(place)); });
}

Ir VectorStep::active_mask(int k) {
  const int count = piece_size(1);
  const Ir lane =
      ir_constants(DType::I32, count, [&](int j) { return static_cast<Bits>(k) * count + j; });
  const auto bound = [&](const Ir& x) {
    return splat(out_->convert("trunc", x, DType::I32), count);
  };
  const Ir below = out_->compare("slt", lane, bound(active_.last));
  return active_.first.text == "0"
             ? below
             : out_->binary("and", below, out_->compare("sge", lane, bound(active_.first)));
}

Ir VectorStep::any(const Pieces& flags) {
  Ir all = flags[0];
  for (std::size_t k = 1; k < flags.size(); ++k) all = out_->binary("or", all, flags[k]);
  return out_->reduce("or", all);
}

}  // namespace catenc::codegen
