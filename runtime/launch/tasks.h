// Cuts a kernel's shared loops into boxes, one for each task. No result depends on the cut.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "codegen/blueprint.h"

namespace catenc::runtime {

class Tasks {
 public:
  // Above any tensor's rank, with room for the axis of a reduction's pieces.
  static constexpr std::size_t kMostLoops = 72;
  using Box = std::array<std::int64_t, 2 * kMostLoops>;

  // With `whole`, there is one task at most.
  Tasks(const codegen::Blueprint& kernel, const aasm::Bits* frame, bool whole);

  [[nodiscard]] std::int64_t count() const { return count_; }
  void find_box(std::int64_t task, Box& box) const;

 private:
  struct Cut {
    std::int64_t steps;
    std::int64_t share;  // steps in each part but the last
    std::int64_t parts;
  };

  std::array<Cut, kMostLoops> cuts_;
  std::size_t loops_;
  std::int64_t count_ = 1;
};

}  // namespace catenc::runtime
