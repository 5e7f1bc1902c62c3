// The lengths of a program's axes in one call. Which axis holds the paths depends on them.
#pragma once

#include <unordered_map>

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"

namespace catenc::codegen {

class Sizes {
 public:
  // Throws the first of the program's early checks that fails.
  Sizes(const aasm::Program& program, std::span<const aasm::Argument> arguments);

  // 1 for an axis whose length changes from step to step of a loop.
  [[nodiscard]] std::int64_t of(aasm::NodeId axis) const;

  // Whether the length comes from array arguments, and from no number that was passed.
  [[nodiscard]] bool follows_data(aasm::NodeId axis) const;

 private:
  const aasm::Graph* graph_;
  std::unordered_map<aasm::NodeId, std::int64_t> lengths_;
};

}  // namespace catenc::codegen
