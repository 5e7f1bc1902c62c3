// The scheduler's working form of a program: jobs, each of which reads buffers and writes some.
//
//   a = randn(n, n)               job 1:  tmp[i, j] = randn...
//   a @ a                         job 2:  out[i, j] = sum over k of tmp[i, k] * tmp[k, j]
//
// The list has no order of its own. Each job names those that it waits for, and the loop that it
// lies in. Until coalesce.h merges them, each buffer holds one value.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "aasm/graph/structure.h"
#include "codegen/plan.h"

namespace catenc::codegen {

// A place in the list of jobs.
using JobId = std::size_t;

// The Repeat whose body a job lies in, or none for the program's outermost steps.
using JobScope = std::optional<JobId>;

struct Job {
  enum class Kind : std::uint8_t {
    Host,    // a cell that the host computes
    Nest,    // stores that may share their kernel with others
    Alone,   // its loops are its own, as those of a Sort, a Scatter or a blocked product are
    Repeat,  // a host loop
    Move,    // a copy that turned out to be needless, and now only orders other jobs
  };
  // A step of the loop writes `next`, which is then swapped with `current`.
  struct Carried {
    BufferId current;
    std::optional<BufferId> next;
  };

  Kind kind = Kind::Nest;
  JobScope loop;
  Nest nest;
  std::vector<JobId> after;
  std::vector<aasm::Binding> slice;  // the axes of its buffers that it writes at one index only
  bool is_stacked = false;        // that slice is a row of a stack, which nothing in its loop reads
  bool is_last = false;           // it overwrites an argument or the counter
  bool is_long = false;           // it is a reduction, a count or a sort that threads could share
  std::optional<JobId> prepares;  // the Repeat whose count or first values it stores

  // Of a Repeat.
  Repeat repeat{};  // with no body yet
  NodeId step{};
  std::vector<Carried> carried;
};

// Where the elements of a buffer lie.
struct ArrayLayout {
  Nodes axes;     // from the slowest to the fastest
  Nodes index;    // for each, the place along it: the Axis itself, or its place within a tile
  Nodes extents;  // for each. A sort's scratch has more, for the keys of a row
  std::optional<NodeId> needs_tiles;  // the value that it holds, if that must not be stored whole
  JobScope private_to;                // the parallel loop whose every thread has a copy
};

class Jobs {
 public:
  explicit Jobs(Plan& plan) : plan(plan), graph(*plan.program.graph) {}

  Plan& plan;
  aasm::Graph& graph;
  std::deque<Job> list;
  std::map<BufferId, ArrayLayout> arrays;  // the temporaries and the outputs
  std::vector<Test> late_tests;            // of the checks that need a kernel's results

  [[nodiscard]] aasm::Value value(NodeId id) const { return {&graph, id}; }
  [[nodiscard]] aasm::Value extent(NodeId axis) const {
    return value(aasm::AxisNode(graph, axis).extent());
  }

  // A temporary over these axes, or a cell if there are none.
  BufferId new_buffer(DType type, const Nodes& axes);
  void lay_out(BufferId buffer, const Nodes& axes);
  [[nodiscard]] NodeId offset(BufferId buffer, std::span<const aasm::Binding> slice = {}) const;
  [[nodiscard]] aasm::Value load(BufferId buffer) const;

  JobId add(Job job);
  // Adds a job that stores a value at each point of the domain, with lanes along its last axis.
  JobId fill(JobScope loop, BufferId buffer, const Nodes& domain, NodeId with, Reason reason);
  // Adds a job in which the host computes a scalar, as far out of the loop as it can be, and puts
  // it in `after`. Returns the Load of its cell.
  aasm::Value on_host(JobScope loop, aasm::Value scalar, std::vector<JobId>& after);

  // The outermost scope, from `loop` outwards, in which the host knows all these scalars.
  [[nodiscard]] JobScope outermost_for(JobScope loop, aasm::NodeSpan scalars) const;

  [[nodiscard]] std::set<BufferId> loads_of(const Job& job) const;
  [[nodiscard]] static std::set<BufferId> writes_of(const Job& job);
  // Replaces some of the Load nodes in these jobs.
  void replace_loads(const std::function<std::optional<NodeId>(NodeId load)>& replacement,
                     std::span<const JobId> jobs);

  // Whether the scope is within a loop over tiles or batches, whose size no hint knows.
  [[nodiscard]] bool lies_in_tile(JobScope scope) const;
  // The job, or the loop around it, that lies directly in the scope. None if it is outside.
  [[nodiscard]] std::optional<JobId> lifted(JobId job, JobScope scope) const;
  // For each job, those of its own scope that it, or anything in its body, waits for.
  [[nodiscard]] std::vector<std::set<JobId>> waits() const;

 private:
  std::map<BufferId, JobId> host_cells_;
};

// The jobs, each after those that it waits for.
std::vector<JobId> in_order(const std::vector<std::set<JobId>>& waits);

// The Reduce whose results a job stores, if it stores nothing else.
std::optional<aasm::ReduceNode> reduction_of(const aasm::Graph& graph, const Job& job);

}  // namespace catenc::codegen
