// Divides a kernel's work into tasks for the threads. The *shared loops* are the outer ones, whose
// steps are independent, and a task is a *box*: a range of each. No result depends on the division.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "codegen/blueprint.h"
#include "runtime/launch/device.h"

namespace catenc::runtime {

class Tasks {
 public:
  // The begin and the end of each shared loop.
  using Box = std::array<std::int64_t, 2 * kMostLoops>;

  // With `whole`, there is one task at most.
  Tasks(const codegen::Blueprint& kernel, const aasm::Bits* frame, bool whole);

  [[nodiscard]] std::int64_t count() const { return count_; }
  void find_box(std::int64_t task, Box& box) const;

 private:
  // How one loop's steps are divided.
  struct Partition {
    std::int64_t steps;
    std::int64_t share;  // steps in each part but the last
    std::int64_t parts;
  };

  std::array<Partition, kMostLoops> partitions_;
  std::size_t loops_;
  std::int64_t count_ = 1;
};

}  // namespace catenc::runtime
