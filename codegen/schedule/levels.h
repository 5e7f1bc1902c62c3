// List scheduling: puts the jobs of each scope in order, and in groups that share a kernel.
//
// Each job gets a level, which is greater than those of the jobs that it waits for. The jobs of one
// level are then independent, so those with the same loops can be fused.
#pragma once

#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

using JobGroup = std::vector<JobId>;

// For each scope, its groups in the order in which they run.
std::map<JobScope, std::vector<JobGroup>> group_by_level(const Jobs& jobs);

// Whether the job stores scalars, and so can be part of a kernel's finish.
bool is_scalar(const Job& job);

// The operations that these jobs are made of.
std::size_t length_of(const Jobs& jobs, const JobGroup& group);

}  // namespace catenc::codegen
