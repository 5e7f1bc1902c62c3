// How each value in a lanes loop differs from lane to lane, and how many lanes the loop gets.
//
// `i >> 1` on an aligned ramp repeats each lane twice, so whatever follows from it runs at half
// width, and a select on `i & 1` is one shuffle. That is how a draw uses every word of a block.
#pragma once

#include <array>
#include <unordered_map>

#include "aasm/fold/facts.h"
#include "codegen/blueprint.h"
#include "codegen/target.h"

namespace catenc::codegen {

// The most lanes that share one value, and the period of a pattern.
inline constexpr int kMostRepeat = 4;

struct LaneShape {
  enum class Kind : std::uint8_t {
    Uniform,  // the same in all lanes
    Pattern,  // constants: lane l holds pattern[l % kMostRepeat], and they may repeat
    Ramp,     // lane l holds a base, plus stride * (l / repeat), wrapping
    Vector,   // anything, but each run of `repeat` lanes is equal
  };

  Kind kind = Kind::Uniform;
  int repeat = kMostRepeat;
  aasm::Bits stride = 0;
  int aligned = 0;         // low bits of a ramp's base that are zero
  bool from_data = false;  // it depends on memory or on a carried value, and not just on indices
  std::array<aasm::Bits, kMostRepeat> pattern{};

  [[nodiscard]] bool is_contiguous() const {
    return kind == Kind::Ramp && stride == 1 && repeat == 1;
  }
};

struct Lanes {
  int width = 0;
  // If set, a ramp from which the step differs by an invariant. Vectors then start where that ramp
  // is aligned, and the first may have idle lanes before step 0.
  std::optional<NodeId> anchor;
  std::unordered_map<NodeId, LaneShape> shapes;

  [[nodiscard]] const LaneShape& of(NodeId id) const;
};

// What a lanes loop's body holds, as far as its width depends on it.
struct Census {
  std::array<int, kMostRepeat + 1> operations{};  // on vectors, by repeat
  int wide = 0;                                   // of those, the ones on f64
  bool has_fma = false;
  bool has_loop = false;
  bool diverges = false;

  Census(const aasm::Graph& graph, const For& loop, const Lanes& lanes);
};

// The loop is run up to `repeats` times.
Lanes analyse_lanes(const aasm::Graph& graph, aasm::Facts& facts, const For& loop,
                    const Target& target, double repeats = 1);

}  // namespace catenc::codegen
