// Cuts the values of a vectorised loop into pieces of about one register each.
//
// A lanes loop is one whose steps are independent. The CPU runs `width` of them at once, each in
// one lane of a vector. A vector is usually wider than a register, so each value is held as several
// pieces, and each operation is written once for each piece. With a width of 16, and 8 lanes to a
// register:
//
//   for i in range(n):       for i in range(0, n, 16):
//     y[i] = x[i] * s          a0 = x[i : i+8];  a1 = x[i+8 : i+16]      two pieces of x[i]
//                              b0 = a0 * s;      b1 = a1 * s
//                              y[i : i+8] = b0;  y[i+8 : i+16] = b1
//
// A value is kept in the most compact form that its lane shape (codegen/llvm/lanes.h) allows.
// Above, s is one scalar, and so is i, since the other lanes follow from the first. A value whose
// lanes are equal in pairs keeps one of each pair, in half as many pieces. VectorStep::piece
// expands any of these to the piece that an instruction needs.
//
// A lane whose step is outside the loop's range is idle; the others are active. The last vector has
// idle lanes when n is 20, and the first has some if the loop is skewed (codegen/llvm/skew.h). Idle
// lanes compute garbage, which codegen/cpu/vector_memory.h keeps out of the program's arrays.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codegen/llvm/lanes.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

// A piece has as many lanes as a register has 32-bit values, whatever its type: LLVM puts a piece
// of f64 in two registers. An Ir is the name and type of one LLVM value.
using Pieces = std::vector<Ir>;

// A value in all the lanes.
struct LaneValue {
  DType type;
  LaneShape shape;
  // A Vector has its pieces, a Uniform its scalar, a Ramp its lane 0. A Pattern has none, since
  // `shape` holds its constants.
  Pieces pieces;

  [[nodiscard]] const Ir& scalar() const { return pieces[0]; }
};

// Writes the instructions that give one piece of a value.
using PieceWriter = std::function<Ir(int piece)>;

// A splat is a scalar copied to every lane of a piece. These are the names of those written so far.
struct SplatKey {
  std::string block;  // the basic block that holds it, or empty if it is ahead of the loop
  std::string scalar;
  int lanes;

  auto operator<=>(const SplatKey&) const = default;
};
using Splats = std::map<SplatKey, std::string>;

// The lanes with first <= lane < last. Both are known only at run time.
struct ActiveLanes {
  Ir first;
  Ir last;
  std::optional<Ir> any_idle;  // a bool; none if every vector of the loop is full
  Ir left;                     // the steps from lane 0 to the end of the loop's range
};

// Writes the code for one vector, which stands for `width` steps of the lanes loop.
//
// Below, `repeat` is how many equal neighbouring lanes each element of a piece stands for, `k` is
// the number of a piece, and a `place` is the position of an element within its piece.
class VectorStep {
 public:
  VectorStep(IrWriter& out, int width, int register_lanes, ActiveLanes active, Splats splats);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] const ActiveLanes& active() const { return active_; }

  // How many pieces a value has, and how many elements each of them.
  [[nodiscard]] int pieces(int repeat) const { return width_ / repeat / piece_size(repeat); }
  [[nodiscard]] int piece_size(int repeat) const {
    return std::min(width_ / repeat, register_lanes_);
  }

  // The first of the lanes that an element stands for, and the place of a lane's element. Where
  // lanes repeat, a piece holds its elements in the order that is cheapest to expand, such as
  // 0 1 4 5 2 3 6 7; vectors.cpp shows why. There place 2 has element 4, for lanes 8 and 9.
  [[nodiscard]] int lane_at(int repeat, int k, int place) const;
  [[nodiscard]] int place_of(int repeat, int lane) const;

  // Piece k of a value, with elements copied so that each stands for only `repeat` lanes: `a b`
  // with a repeat of 2 is `a a b b` with a repeat of 1. `repeat` is at most the value's own.
  Ir piece(const LaneValue& value, int repeat, int k);

  Ir splat(const Ir& scalar, int lanes);

  // Piece k of the bool that is true in the active lanes.
  Ir active_mask(int k);

  // Whether any lane of a bool is true.
  Ir any(const Pieces& flags);

 private:
  IrWriter* out_;
  int width_;
  int register_lanes_;
  ActiveLanes active_;
  Splats splats_;
};

}  // namespace catenc::codegen
