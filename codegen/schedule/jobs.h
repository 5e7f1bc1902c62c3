// Cuts a program at its stored values into jobs that each read buffers and write one.
#pragma once

#include <optional>

#include "codegen/plan.h"
#include "codegen/schedule/storage.h"

namespace catenc::codegen {

struct Job {
  enum class Kind : std::uint8_t {
    Host,    // a cell that the host computes
    Nest,    // may share its kernel
    Alone,   // a Sort or a Scatter
    Repeat,  // a loop that runs from the host
  };

  Kind kind = Kind::Nest;
  std::optional<std::size_t> loop;  // the job of the innermost Repeat that it lies in
  Nest nest;
  std::vector<std::pair<BufferId, Nodes>> allocations;  // temporaries, with their extents
  std::vector<std::size_t> after;  // the jobs that it follows for other reasons than its loads
  bool overwrites = false;         // a buffer that is in use, so it follows every reader
  Repeat repeat{};                 // so far, the body holds only the swaps
};

// Adds the buffers to the plan. A job's inputs come from jobs before it, except that a Repeat
// comes after its body.
std::vector<Job> cut_into_jobs(Plan& plan, const Storage& storage, std::vector<Test>& late_tests);

}  // namespace catenc::codegen
