// Gathers from an array that fits a few AVX-512 registers, as permutations of those.
#pragma once

#include "codegen/cpu/vectors.h"
#include "codegen/target.h"

namespace catenc::codegen {

inline constexpr int kTableLanes = 16;
inline constexpr std::int64_t kLargestSmallTable = std::int64_t{4} * kTableLanes;

inline bool can_be_small_table(const Target& target, const VectorStep& step, DType type) {
  return target.permutes && aasm::width(type) >= 32 && step.piece_size(1) == kTableLanes;
}

class SmallTable {
 public:
  // Loads the array, which has `count` elements, and surely no more than `most`.
  SmallTable(IrWriter& out, const std::string& base, DType type, const Ir& count,
             std::int64_t most);

  // For a piece of kTableLanes indices.
  [[nodiscard]] Ir at(const Ir& indices) const;

 private:
  IrWriter* out_;
  DType type_;
  std::vector<Pieces> planes_;  // the elements' low words, and then any high words
};

}  // namespace catenc::codegen
