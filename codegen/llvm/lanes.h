// Lane-shape analysis, known elsewhere as uniformity and stride analysis.
//
// The steps of a lanes loop are independent, so several run at once, each in one lane of a vector.
// This finds how each value of the body differs from lane to lane, so that the printers compute
// only what differs. With eight lanes, where the first has i = 16:
//
//   value                lanes                      shape
//   seed                 s  s  s  s  s  s  s  s     Uniform: one scalar
//   i                    16 17 18 19 20 21 22 23    Ramp: one scalar, and a constant stride
//   i & 1                0  1  0  1  0  1  0  1     Pattern: a constant
//   i >> 1               8  8  9  9  10 10 11 11    Ramp, with a repeat of 2
//   i >> 8               0  0  0  0  0  0  0  0     Uniform, since vectors are aligned
//   cipher(i >> 1)       a  a  b  b  c  c  d  d     Vector, with a repeat of 2: four values
//   x[i]                 p  q  r  s  t  u  v  w     Vector
//
// So a cipher that gives two words runs once for each pair of lanes, and a select on `i & 1`
// between its words is one shuffle. No word is wasted, though nothing here knows what a cipher is.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "aasm/facts/facts.h"
#include "codegen/blueprint.h"

namespace catenc::codegen {

// The most neighbouring lanes that are known to be equal, and the period of a pattern.
inline constexpr int kMostRepeat = 4;

struct LaneShape {
  enum class Kind : std::uint8_t {
    Uniform,  // the same in all lanes
    Pattern,  // lane l holds the constant pattern[l % kMostRepeat]
    Ramp,     // lane l holds base + stride * (l / repeat), wrapping; the base is lane 0
    Vector,   // anything else
  };

  Kind kind = Kind::Uniform;
  int repeat = kMostRepeat;  // the lanes are equal in groups of this many: 1, 2 or 4
  aasm::Bits stride = 0;
  int aligned = 0;         // how many low bits of a ramp's base are known to be zero
  bool from_data = false;  // it comes from memory, a carried value or a hash, not just from indices
  std::array<aasm::Bits, kMostRepeat> pattern{};

  [[nodiscard]] bool is_contiguous() const {
    return kind == Kind::Ramp && stride == 1 && repeat == 1;
  }
};

// The shapes of one lanes loop.
struct Lanes {
  // `(i + k) >> 1` repeats only in a vector whose first lane has an even i + k. If k is not known,
  // i + k becomes the anchor: the loop must start its vectors where the anchor is aligned, and not
  // where i is. codegen/llvm/skew.h computes that start.
  std::optional<NodeId> anchor;
  std::unordered_map<NodeId, LaneShape> shapes;  // of the values that the loop defines

  // A value from outside the loop is uniform.
  [[nodiscard]] const LaneShape& of(NodeId id) const;

  // Whether the lanes may leave a loop of the body at different steps.
  [[nodiscard]] bool diverges(const For& inner) const;
};

Lanes analyse_lanes(const aasm::Graph& graph, aasm::Facts& facts, const For& loop);

// A summary of a lanes loop's body, from which a back end chooses how many lanes run at once.
struct BodySummary {
  std::array<int, kMostRepeat + 1> operations{};  // how many have the shape Vector, by their repeat
  int f64_operations = 0;                         // among those
  int wide_operations = 0;                        // on any 64-bit type
  int accumulators = 0;  // 32-bit vectors that a loop carries, and does little else than add to
  int loads = 0;
  int indexed_loads = 0;  // among those: whose index is a Vector that follows from indices alone
  int stores = 0;
  bool has_fma = false;
  bool has_ars = false;
  bool has_loop = false;
  bool diverges = false;  // in one of its loops
};

BodySummary summarise_body(const aasm::Graph& graph, const For& loop, const Lanes& lanes);

}  // namespace catenc::codegen
