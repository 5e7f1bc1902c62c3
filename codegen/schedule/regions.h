// Finds the regions: sets of jobs that can run for one tile of paths at a time.
//
// Most of a simulation is independent along one axis, the paths. If each job of a set reads the
// others' buffers only at its own path, then those buffers need hold only one tile of paths:
//
//   z[p, j] = randn                         a region along p, in which z
//   y[p] = max over j of (z @ L)[p, j]      never has more than a tile's rows
//   mean(y)                                 gathers the paths
//   y - mean(y)                             needs all of them, and so lies in no such region
//
// A host loop joins a region as a whole, so each tile then takes all of its steps.
#pragma once

#include "codegen/analysis/size_hints.h"
#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

struct Region {
  NodeId paths;  // the extent of the axes that are cut into tiles
  // The jobs directly in the scope that run for each tile, and those that reduce or scatter along
  // the paths.
  std::vector<JobId> tiled;
  std::vector<JobId> gathering;
  std::vector<JobId> inner;  // the tiled jobs, and all those in their bodies
  // The temporaries that those write, by who reads them.
  std::set<BufferId> own;           // only the tiled jobs
  std::set<BufferId> gathered;      // the gathering jobs too
  bool has_lanes_on_paths = false;  // so a tile must be a whole number of vectors
};

// The best regions of the scope, all along one extent, in which some temporary has more than
// `least` elements. Loops that are marked as tiles already are left out.
std::vector<Region> find_regions(const Jobs& jobs, JobScope scope, const std::set<JobId>& tiles,
                                 SizeHints& sizes, double least);

}  // namespace catenc::codegen
