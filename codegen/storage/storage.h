// Decides which values are stored, or materialised, by counting their evaluations (contexts.h).
// Every other value is inlined, and so is computed again wherever it is used. That is the default
// because a draw is cheap to recompute and costly to store.
//
//   z = randn(n); z - mean(z)         stores the mean, and draws z twice
//   a = randn(n, n); a @ a            stores a, since each element would be drawn 2n times
//
// So no value is computed asymptotically more often than it has elements. Some more are stored only
// to gain a constant factor, and those only if they are small or can be stored a tile at a time.
//
// It also decides where each loop runs. A loop stays inside a kernel, with each element's state in
// registers, unless its steps need one another's memory. Then it is a host loop: the host launches
// the body's kernels at every step.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "aasm/graph/program.h"
#include "codegen/analysis/size_hints.h"

namespace catenc::codegen {

inline constexpr std::string_view kStackedReason = "its loop stores a row at each step";

struct StoredValue {
  std::string_view reason;
  Nodes layout;  // its axes, from the slowest in memory to the fastest
  Traversal traversal;
  bool needs_tiles = false;       // it is too large to be worth storing whole
  std::optional<NodeId> stacked;  // the axis of a stack, which its loop writes and does not carry
};

struct StorageChoices {
  // A tuple is stored as its Result nodes. A host loop's Carried nodes are here for their layouts.
  std::unordered_map<NodeId, StoredValue> stored;
  // The Step of each host loop, with the reason.
  std::unordered_map<NodeId, std::string_view> host_loops;
  // For the next value of each stack (codegen/analysis/stacks.h), the form that as_stack matches.
  std::unordered_map<NodeId, NodeId> stacks;
  // For a Sort of which only the first places are read, the Axis that runs over those.
  std::unordered_map<NodeId, NodeId> sorted_prefixes;
  // Of the kernels that fill outputs, arguments and carried values, by their domain and value.
  std::map<std::pair<Nodes, NodeId>, Traversal> traversals;
  bool has_cuts = false;  // in a very long computation
};

// Says of a value that needs tiles whether it may have them.
using MayTile = std::function<bool(NodeId)>;

// The Axis nodes of a shape, first axis first.
Nodes domain_of(aasm::Graph& graph, aasm::NodeSpan shape);

// Whether a very long computation is cut into several kernels (long_bodies.h).
enum class LongBodies : std::uint8_t { Cut, Whole };

StorageChoices choose_storage(const aasm::Program& program, SizeHints& sizes,
                              const MayTile& may_tile, LongBodies long_bodies);

}  // namespace catenc::codegen
