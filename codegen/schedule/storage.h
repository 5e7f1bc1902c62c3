// Decides which values are stored. Everything else is recomputed where it is used: a draw is cheap
// to recompute and costly to store.
#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "aasm/graph/program.h"

namespace catenc::codegen {

struct Storage {
  // Each with the reason. For a tuple, these are its Result nodes.
  std::unordered_map<aasm::NodeId, std::string_view> stored;
  // The Step of each loop that launches its kernels from the host, with the reason.
  std::unordered_map<aasm::NodeId, std::string_view> host_loops;
  // Reductions that threads share, each thread taking whole subtrees of the chunks.
  std::unordered_set<aasm::NodeId> split;
  // For a Sort of which only the start is read, the Axis that runs over that start.
  std::unordered_map<aasm::NodeId, aasm::NodeId> sorted_prefixes;
};

// The Axis nodes of a shape, first axis first.
aasm::Nodes domain_of(aasm::Graph& graph, aasm::NodeSpan shape);

Storage choose_storage(const aasm::Program& program);

}  // namespace catenc::codegen
