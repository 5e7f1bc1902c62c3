// The visitor behind storage.h. loop_storage.cpp has its part for loops, and storage.cpp the rest.
#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "aasm/graph/nodes.h"
#include "codegen/analysis/stacks.h"
#include "codegen/storage/long_bodies.h"
#include "codegen/storage/reasons.h"
#include "codegen/storage/storage.h"

namespace catenc::codegen {

// Visits the nodes from the roots down, so that all the uses of a node are known when it is
// reached. A node that is inlined hands those uses down to its operands. One that is stored hands
// down a single use, in a kernel of its own.
class StorageChooser {
 public:
  StorageChooser(const aasm::Program& program, const aasm::Nodes& nodes, SizeHints& sizes,
                 const MayTile& may_tile, LongBodies long_bodies, StorageChoices& storage);

 private:
  struct UsedResult {
    aasm::NodeId id;
    Uses uses;
  };

  void use_roots(const aasm::Program& program);
  void fill_strided(aasm::NodeId value, const aasm::Nodes& domain, const aasm::Input& input);
  void fill_from(aasm::NodeId value, KernelLoops loops, const aasm::Nodes& layout = {});
  void hand_down(const Uses& uses, aasm::NodeId operand);
  void move_loops_to_host(aasm::NodeId id, std::string_view reason);
  [[nodiscard]] KernelLoops loops_for(aasm::NodeId id, const Uses& uses) const;
  [[nodiscard]] StoredValue arrange(aasm::NodeId id, Verdict verdict, const Uses& uses) const;
  KernelLoops store(aasm::NodeSpan members, Verdict verdict, const Uses& uses);
  [[nodiscard]] Verdict verdict_on(aasm::NodeId id, const Uses& uses) const;
  void visit(aasm::NodeId id, Uses uses);
  void visit_view(aasm::AtNode view, const Uses& uses);
  KernelLoops store_in_order(aasm::NodeId id, std::string_view reason, const Uses& uses);
  void visit_sort(aasm::SortNode sort, const Uses& uses);
  void visit_scatter(aasm::ScatterNode scatter, const Uses& uses);
  void visit_tuple(aasm::NodeId id);
  [[nodiscard]] bool skips_other_bins(aasm::ReduceNode sums) const;
  void store_bins(aasm::ReduceNode sums, aasm::NodeId bin, const aasm::Nodes& members,
                  const Uses& uses);
  void enter_reduction(aasm::ReduceNode reduction, Uses uses);

  // Loops.
  void visit_carried(aasm::NodeId id, const Uses& uses);
  [[nodiscard]] const Stack* stack_of(aasm::NodeId result) const;
  [[nodiscard]] aasm::Nodes element_axes(aasm::NodeId result) const;
  void store_with_stacks(aasm::LoopNode loop, const aasm::Nodes& members, const aasm::Nodes& axes,
                         const Uses& uses);
  void enter_loop(aasm::LoopNode loop, const aasm::Nodes& axes, const Uses& uses);
  void find_patches(aasm::LoopNode loop);
  [[nodiscard]] aasm::Nodes carried_layout(const aasm::LoopCarry& carry) const;
  void fill_part(aasm::NodeId with, KernelLoops loops, const aasm::Nodes& domain,
                 const aasm::Nodes& order);
  void fill_carried(aasm::NodeId value, const KernelLoops& loops, const aasm::Nodes& layout);
  void visit_host_loop(aasm::LoopNode loop, const Uses& uses);

  aasm::Graph& graph_;
  StorageChoices& storage_;
  Measures measures_;
  Contexts contexts_;
  Traversals traversals_;
  StorageRules rules_;
  std::unordered_set<aasm::NodeId> cuts_;
  std::unordered_map<aasm::NodeId, Stack> stacks_;  // by the Carried node
  std::unordered_map<aasm::NodeId, Uses> uses_;
  std::unordered_map<aasm::NodeId, std::vector<UsedResult>> results_;  // of each tuple
  std::unordered_set<aasm::NodeId> whole_outputs_;  // those that fill an output without a broadcast
};

}  // namespace catenc::codegen
