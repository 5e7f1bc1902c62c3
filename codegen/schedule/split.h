// Splits long reductions, counts and sorts into parts that threads share.
//
// A reduction is cut into subtrees of its fixed order, each a power of two of chunks. Integers add
// up in any order, so a histogram is cut anywhere, and each part has bins of its own, except on
// a GPU, where the parts add atomically. Each part of a sort takes a range of the keys.
//
//   sum(x)                    state[s] = the sum of subtree s;  then the tree of the states
//   bins[index[i]] += 1       own[s, index[i]] += 1 for the i of part s;  bins += sum(own, axis=0)
#pragma once

#include "codegen/analysis/size_hints.h"
#include "codegen/machine.h"
#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

void split_long_jobs(Jobs& jobs, SizeHints& sizes, const Machine& machine);

// The rest are the steps of that, which batches (tiles.h) take too. Each takes a job that stores a
// Reduce or a Scatter.

// The least power of two above x, for 0 <= x < 2^62.
aasm::Value power_of_two_above(aasm::Value x);

// The reduction's elements, or the scatter's index and value, and the axis that they lie along.
Nodes gathered_elements(const aasm::Graph& graph, const Job& job);
NodeId gathered_axis(const aasm::Graph& graph, const Job& job);

// Replaces those elements, and perhaps their axis.
void replace_elements(Jobs& jobs, Job& job, std::optional<aasm::Value> axis,
                      const std::function<aasm::Value(aasm::Value)>& replacement);

// Makes the job take only `length` elements, from number * span on.
void narrow_gathering(Jobs& jobs, Job& job, aasm::Value number, aasm::Value span,
                      aasm::Value length);

// Adds a job that stores the reduction's state at each point of `parts`, and returns it. The old
// job waits for that one, and is left with the loops to combine the states, but not yet the values.
JobId store_states(Jobs& jobs, JobId number, const Nodes& parts, Reason reason);

// The same along one axis, whose states the old job then combines.
JobId reduce_in_parts(Jobs& jobs, JobId number, NodeId parts, Reason reason);

}  // namespace catenc::codegen
