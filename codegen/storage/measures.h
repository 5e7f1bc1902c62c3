// What the scheduler knows of a value before it decides anything: what one element costs, and what
// kind of work that is.
//
// Only the work at the value's own rank counts. In `exp(a)[:, None] * b`, the product costs one
// operation, since exp(a) has fewer elements and is decided on its own.
#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "aasm/graph/nodes.h"

namespace catenc::codegen {

struct Measure {
  std::size_t rank = 0;
  int cost = 0;             // operations, counted as if the graph were a tree, up to kCostCeiling
  int chain = 0;            // the same for a scalar, whose cost is 0 since it is hoisted
  bool reads_data = false;  // as opposed to following from indices and scalars
  bool is_light = true;     // it needs no reduction or scan
  bool is_plain = true;     // nor any view or broadcast, so it is a function of the flat index
  bool is_periodic = true;  // or would be, but for broadcasts of vectors along its last axis
  bool draws = false;       // neighbours along its last axis share the blocks of a cipher
  bool is_word = false;     // it is the very choice of one of those blocks' words
  bool is_carried = false;  // it reads what a loop carries, at its own index
  bool is_patched = false;  // it is a carried value with a few slices written
  bool is_mixed =
      false;  // it is a rotation, or is added or xored from one, as in a cipher's rounds
  bool is_in_rounds = false;         // and so is one of its users
  std::optional<aasm::NodeId> scan;  // one that it reads at its own index
  aasm::Nodes lookup_axes;           // see codegen/analysis/lookups.h
};

inline constexpr int kCostCeiling = 1000;

class Measures {
 public:
  // `nodes` is in ascending order. `is_on_host` is asked of a loop's Step.
  Measures(aasm::Graph& graph, const aasm::Nodes& nodes,
           const std::function<bool(aasm::NodeId step)>& is_on_host);

  [[nodiscard]] const Measure& of(aasm::NodeId id) const { return measures_.at(id); }

  // Whether a Loop is treated as an ordinary expression: one with a constant count that is a
  // rejection sampler, a rare slow path, or a short loop on scalars.
  [[nodiscard]] bool is_cheap_loop(aasm::NodeId id) const { return cheap_.contains(id); }

  // A cheap loop is sealed, and so is any whose elements stop on their own: it never runs from the
  // host, and nothing in its body is stored.
  [[nodiscard]] bool is_sealed_loop(aasm::NodeId id) const { return sealed_.contains(id); }
  [[nodiscard]] bool is_in_sealed_loop(aasm::NodeId id) const;

 private:
  void classify(aasm::LoopNode loop);
  [[nodiscard]] Measure combined(aasm::NodeId id, aasm::NodeSpan operands) const;
  [[nodiscard]] Measure of_operation(aasm::NodeId id) const;
  [[nodiscard]] aasm::Nodes lookups_of(aasm::ReduceNode reduction) const;
  [[nodiscard]] Measure of_view(aasm::AtNode view) const;
  [[nodiscard]] Measure of_result(aasm::ResultNode result, bool is_on_host) const;

  aasm::Graph& graph_;
  std::unordered_map<aasm::NodeId, Measure> measures_;
  std::unordered_set<aasm::NodeId> cheap_;
  std::unordered_set<aasm::NodeId> sealed_;  // Loop nodes, and their Steps
};

}  // namespace catenc::codegen
