// Cuts the graph at its stored values. Each part is a job, which reads buffers and writes one.
//
//   a = randn(n, n)               job 1:  tmp[i, j] = randn...
//   a @ a                         job 2:  out[i, j] = sum over k of tmp[i, k] * tmp[k, j]
//
// What needs several steps is spelled out here too: a reduction that threads share becomes a job
// for its subtrees and one that combines them, and a host loop a job for each carried value.
#pragma once

#include <optional>
#include <vector>

#include "codegen/plan.h"
#include "codegen/schedule/storage.h"

namespace catenc::codegen {

// A place in the list of jobs.
using JobId = std::size_t;

struct Job {
  enum class Kind : std::uint8_t {
    Host,    // a cell that the host computes
    Nest,    // one store, which may share its kernel with others
    Alone,   // a Sort or a Scatter, whose loops nothing can share
    Repeat,  // a host loop; its stores only tell which buffers it carries
  };
  struct Allocation {
    BufferId buffer;
    Nodes extents;
  };

  Kind kind = Kind::Nest;
  std::optional<JobId> loop;  // the innermost Repeat that it lies in
  Nest nest;
  std::vector<Allocation> allocations;  // the temporaries that must exist before it runs
  std::vector<JobId> after;             // the jobs that it follows for other reasons than its loads
  bool overwrites = false;  // it writes a buffer that is in use, so it follows every reader
  Repeat repeat{};          // whose body holds only the swaps, until the jobs are grouped
};

struct Jobs {
  // A job's inputs come from jobs before it, except that a Repeat comes after its body.
  std::vector<Job> jobs;
  std::vector<Test> late_tests;  // of the checks that need a kernel's results
};

// Adds the buffers to the plan.
Jobs cut_into_jobs(Plan& plan, const StorageChoices& storage);

}  // namespace catenc::codegen
