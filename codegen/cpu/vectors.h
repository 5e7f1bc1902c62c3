// One vector of a lanes loop: its values, a register at a time, and its traffic with memory.
//
// A vector that is not full goes through a local copy, so the body is compiled once, needs
// no masked instruction, and touches nothing outside its arrays.
#pragma once

#include <map>

#include "codegen/cpu/runs.h"

namespace catenc::codegen {

// A vector's distinct lanes are cut into pieces that each fill a register with 32-bit values.
// Where lanes repeat, a piece holds them in the order that unpacking within 128 bits undoes.
using Pieces = std::vector<Ir>;

struct LaneValue {
  DType type;
  LaneShape shape;
  Pieces pieces;  // of a vector; or one scalar, which is uniform or the base of a ramp

  [[nodiscard]] const Ir& scalar() const { return pieces[0]; }
};

// Writes the instructions that give one piece of a value.
using PieceWriter = std::function<Ir(int piece)>;

// Where the lanes of a load or a store lie.
struct LaneIndex {
  std::optional<Run> run;
  bool is_contiguous;                // the run lacks nothing but its idle lanes
  std::function<LaneValue()> lanes;  // writes the index itself, in the current block
  std::function<Run(const Ir& start, int count)> part;  // of some lanes, if scalar code is cheap
};

// The vectors of scalars, by block, scalar and lanes. Those made ahead of the loop have no block.
using Splats = std::map<std::tuple<std::string, std::string, int>, std::string>;

class VectorStep {
 public:
  // Lanes from `first` up to `last` are active; `partial` says whether any is not.
  VectorStep(IrWriter& out, int width, int register_lanes, Ir first, Ir last,
             std::optional<Ir> partial, Splats splats);

  [[nodiscard]] int pieces(int repeat) const { return width_ / repeat / lanes(repeat); }

  // Part of the value, with one lane for every `repeat` of the loop's.
  Ir piece(const LaneValue& value, int repeat, int k);

  Ir active(int k);
  Ir any(const Pieces& flags);

  // A select whose condition is a pattern.
  Ir interleave(const LaneShape& condition, const LaneValue& a, const LaneValue& b, int repeat,
                int k);

  // Bits 32 to 63 of a 64-bit ramp with a small stride: its base's, plus a carry.
  PieceWriter high_words(const LaneValue& ramp, DType type);

  // Op::Row of a contiguous ramp, with one scalar division.
  PieceWriter rows(const Ir& base, const Ir& length);

  // Runs scalar code in each active lane.
  using Scalar = std::function<Ir(const std::vector<Ir>& operands)>;
  PieceWriter each_lane(DType type, const std::vector<LaneValue>& operands, const Scalar& scalar);

  // All the lanes, side by side in memory.
  PieceWriter load_whole(const std::string& address, DType type);
  void store_whole(const std::string& address, const LaneValue& value, int k);

  // With `padded`, a whole vector may be read wherever one lane may.
  PieceWriter load(const std::string& base, DType type, const LaneIndex& index, bool padded);

  // A store puts the whole vector at `address`, and then calls `complete`.
  struct Store {
    std::string address;
    std::function<void()> complete;
  };
  Store begin_store(const std::string& base, DType type, const LaneIndex& index);

 private:
  [[nodiscard]] int lanes(int repeat) const { return std::min(width_ / repeat, register_lanes_); }
  // The first of the loop's lanes that a place in a piece stands for, and back.
  [[nodiscard]] int lane_at(int repeat, int k, int place) const;
  [[nodiscard]] int place_of(int repeat, int lane) const;

  Ir splat(const Ir& scalar, int lanes);
  std::optional<Ir> is_broken(const Run& run);
  std::string spill_area(DType type);
  std::string either(const Ir& condition, const std::string& a, const std::string& b);
  void for_lanes(const std::vector<LaneValue>& operands, int unrolled,
                 const std::function<void(const Ir& lane, const std::vector<Ir>& scalars)>& body);
  enum class Direction : std::uint8_t { In, Out };
  void move_lanes(Direction direction, const std::string& own, const std::string& theirs,
                  DType type, int count);
  void transfer(Direction direction, const std::string& copy, const std::string& base, DType type,
                const LaneIndex& index);
  void transfer_pieces(Direction direction, const std::string& copy, const std::string& base,
                       DType type, const LaneIndex& index);
  void copy_active(const std::string& to, const std::string& from, DType type);

  IrWriter* out_;
  int width_;
  int register_lanes_;
  Ir first_;
  Ir last_;
  std::optional<Ir> partial_;
  Splats splats_;
};

}  // namespace catenc::codegen
