// A reduction or a scatter over all of a (paths, width) tensor, which sees it as one flat row.
//
//   sum over k of x[k / width, k % width]
//
// A batch of B paths is then exactly `width` subtrees of B elements each, so it too can be gathered
// a batch at a time.
#pragma once

#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

struct Flattened {
  NodeId width;
  // The tensors, each with the axis that stands for the paths, if it varies with them.
  std::vector<std::pair<NodeId, std::optional<NodeId>>> tensors;
};

// None unless the job gathers just such tensors, whose first extent is `paths`.
std::optional<Flattened> as_flattened(const Jobs& jobs, const Job& job, NodeId paths);

// Makes the job take only the rows of one batch: `length` of them, from number * span on.
void narrow_flattened(Jobs& jobs, Job& job, aasm::Value width, aasm::Value number, aasm::Value span,
                      aasm::Value length);

}  // namespace catenc::codegen
