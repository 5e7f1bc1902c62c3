// Keeps the states of a reduction's subtrees in memory that grows only with the depth of its tree.
// As in a binary counter, each is combined with its left sibling as soon as it is complete:
//
//   for each batch b:                     for each batch b:
//     state[b] = sum(y)                     total = sum(y)
//   the tree of the states                  for each trailing one bit l of b:
//                                             total = waiting[l] + total
//                                           waiting[their number] = total
//                                         join those that still wait, from the right
#pragma once

#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

// `states` stores a reduction's state for the batch that its loop is at, one of `batches`. Makes
// the job `total`, which still holds the reduction, give the tree of all those states.
void combine_as_they_come(Jobs& jobs, JobId total, JobId states, aasm::Value batches);

// Lays out the scratch of a sum into bins, if it has any, for a tree over so many elements.
void lay_out_waiting_bins(Jobs& jobs, Job& job, aasm::Value elements);

}  // namespace catenc::codegen
