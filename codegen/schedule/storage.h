// Decides which values are stored, or materialised. Every other value is inlined, and so is
// computed again wherever it is used. That is the default because a draw is cheap to recompute and
// costly to store.
//
//   z = randn(n); z - mean(z)         stores the mean, and draws z twice
//   a = randn(n, n); a @ a            stores a, since each element is read many times
//
// It also decides where each loop runs. A loop stays inside a kernel, with each element's state in
// registers, unless its steps need one another's memory. Then it is a host loop: the host launches
// the body's kernels at every step.
#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "aasm/graph/program.h"

namespace catenc::codegen {

struct StorageChoices {
  // The stored nodes, each with the reason. A tuple is stored as its Result nodes.
  std::unordered_map<aasm::NodeId, std::string_view> stored;
  // The Step of each host loop, with the reason.
  std::unordered_map<aasm::NodeId, std::string_view> host_loops;
  // Reductions that threads share, each thread taking whole subtrees of the chunks.
  std::unordered_set<aasm::NodeId> split;
  // For a Sort of which only the first places are read, the Axis that runs over those.
  std::unordered_map<aasm::NodeId, aasm::NodeId> sorted_prefixes;
};

// The Axis nodes of a shape, first axis first.
aasm::Nodes domain_of(aasm::Graph& graph, aasm::NodeSpan shape);

StorageChoices choose_storage(const aasm::Program& program);

}  // namespace catenc::codegen
