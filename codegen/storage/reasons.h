// The rules that say whether a value is stored, given all its uses. Each gives its reason in words
// for the user, which `catenc emit plan` prints after "because".
#pragma once

#include <string_view>

#include "codegen/storage/contexts.h"
#include "codegen/storage/storage.h"
#include "codegen/storage/traversal.h"

namespace catenc::codegen {

// How a value's uses evaluate it, taken together.
struct Demand {
  Repetition repetition = Repetition::None;  // the worst
  bool is_repeated_term = false;             // within a reduction
  bool is_exact = true;
  std::size_t copies = 0;
  std::size_t sweeps = 0;        // the copies that are no mere slices
  std::optional<NodeId> lanes;   // its axis that the busiest sweep has lanes along
  Length length = Length::Long;  // of those
  bool has_inner_axis = false;
  bool is_swept_again = false;  // they go through it many times
};

Demand demand_of(const Contexts& contexts, const Uses& uses, NodeId id);

struct Verdict {
  std::string_view reason;  // empty if it is not stored
  bool needs_tiles = false;
};

struct StorageRules {
  const aasm::Program& program;
  const Measures& measures;
  const Contexts& contexts;
  const Traversals& traversals;
  SizeHints& sizes;
  const StorageChoices& choices;
  const MayTile& may_tile;

  // Whether the node is in the body of a loop that is, so far, inside a kernel.
  [[nodiscard]] bool in_kernel_loop(NodeId id) const;
  // Whether it draws, and its readers would waste words of the cipher: their lanes run across its
  // rows, or along rows that are short or that each begin at another word of a block.
  [[nodiscard]] bool wastes_words(NodeId id, const Demand& demand) const;
  // Whether a scan that is only looked into is best made a row at a time, and not a row in each
  // lane.
  [[nodiscard]] bool scans_own_rows(aasm::NodeId id, const Demand& demand) const;

  [[nodiscard]] Verdict of_value(NodeId id, const Uses& uses) const;
  // `result` is one of the members that are stored together.
  [[nodiscard]] Verdict of_loop(NodeId result, const Uses& uses) const;
  [[nodiscard]] Verdict of_reduction(aasm::ReduceNode reduction, const Uses& uses) const;

 private:
  [[nodiscard]] Verdict if_it_fits(NodeId id, std::string_view reason, double most) const;
  [[nodiscard]] Verdict to_gain_speed(NodeId id, const Demand& demand) const;
  [[nodiscard]] bool is_read_across(NodeId load, const Demand& demand) const;
  [[nodiscard]] bool is_gathered_sparsely(NodeId id, const Uses& uses) const;
  [[nodiscard]] bool is_gathered_twice(NodeId id, const Uses& uses) const;
  [[nodiscard]] bool fuses(aasm::ReduceNode scan, const Uses& uses) const;
};

}  // namespace catenc::codegen
