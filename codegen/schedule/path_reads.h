// Follows the path axis of a job through its views, to learn whether each path reads only its own
// elements of each buffer.
//
//   y[p] = sum over j of x[p, j] * w[j]          x at its own path; w has no paths
//   y[p] = x[p - 1, 0]                           x across the paths
#pragma once

#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

// The axis with this extent, if there is exactly one.
std::optional<NodeId> axis_with(const aasm::Graph& graph, const Nodes& axes, NodeId extent);
// The same among an array's axes. A cell or an argument has none.
std::optional<NodeId> array_axis_with(const Jobs& jobs, BufferId buffer, NodeId extent);

struct PathReads {
  std::set<BufferId> across;    // the arrays that are read other than at the job's own path
  bool scans_paths = false;     // so the paths must run in order
  bool has_inner_loop = false;  // a reduction or a loop runs for each path
  bool has_long_loop = false;   // one other than a search or a rejection sampler
};

// `axis` stands for the path in the values, and has the extent `paths`. If there is none, every
// array is read across the paths.
PathReads find_path_reads(const Jobs& jobs, aasm::NodeSpan values, std::optional<NodeId> axis,
                          NodeId paths);

}  // namespace catenc::codegen
