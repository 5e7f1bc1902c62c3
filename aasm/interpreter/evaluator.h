// Gives the nodes of a graph their values for one call, a whole grid at a time.
#pragma once

#include <unordered_map>
#include <vector>

#include "aasm/graph/call.h"
#include "aasm/graph/nodes.h"
#include "aasm/interpreter/agenda.h"
#include "aasm/interpreter/grid.h"

namespace catenc::aasm::interpreter {

// The error for a program whose grids do not fit in memory.
[[noreturn]] void out_of_memory();

class Evaluator {
 public:
  Evaluator(const Graph& graph, const Call& call) : graph_(&graph), call_(&call) {}

  // Afterwards the roots have values. With `report`, this is the work that progress is a share of.
  void evaluate(NodeSpan roots, bool report = false);

  [[nodiscard]] const Grid& grid(NodeId id) const { return values_.at(id)[0]; }
  [[nodiscard]] Bits scalar(NodeId id) const { return grid(id).elements.at(0); }

  // So far: see count_operations in interpreter.h.
  [[nodiscard]] std::uint64_t operations() const { return operations_; }

 private:
  using Grids = std::vector<Grid>;  // one, unless the node is a tuple

  void run(const AgendaItem& item);
  void keep(NodeId id, Grids grids);
  void count_work(std::size_t elements, std::size_t overhead = 0);
  [[nodiscard]] std::size_t inner_work(NodeId id) const;

  [[nodiscard]] Dimension dimension(NodeId axis) const;
  [[nodiscard]] Domain domain_of(NodeId id) const;
  [[nodiscard]] Domain domain_ending_in(NodeId id, NodeId axis) const;
  [[nodiscard]] std::vector<Spread> spread(NodeSpan nodes, const Domain& domain) const;

  Grids compute(NodeId id);
  [[nodiscard]] Grid elementwise(NodeId id) const;
  [[nodiscard]] Grid memory(NodeId id) const;
  [[nodiscard]] Grid at(AtNode view) const;
  [[nodiscard]] Grid sort(SortNode node) const;
  [[nodiscard]] Grid scatter(ScatterNode node) const;
  Grids reduce(ReduceNode node);
  Grid sum_into_bins(ReduceNode node, NodeId bin);
  Grids loop(LoopNode node);

  const Graph* graph_;
  const Call* call_;
  std::unordered_map<NodeId, Grids> values_;
  std::unordered_map<NodeId, Agenda> bodies_;  // by loop
  std::size_t held_ = 0;                       // elements in values_
  std::size_t unreported_ = 0;                 // work since progress was last called
  double done_ = 0;
  std::uint64_t operations_ = 0;
};

}  // namespace catenc::aasm::interpreter
