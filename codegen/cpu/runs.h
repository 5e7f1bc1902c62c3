// The contiguous-run test: finds at run time, with a few scalar instructions, whether the lanes of
// an index are consecutive, so that one vector load or store can replace a gather or a scatter.
//
// A roll reads x[i + 3 if i + 3 < n else i + 3 - n]. With n = 20 and eight lanes:
//
//   i = 0 to 7      3  4  5  6  7  8  9  10     a run: one load
//   i = 12 to 19    15 16 17 18 19 0  1  2      broken: two runs, which are found in turn
//
// Such an index is piecewise affine: it is a * i + b for as long as its decisions, such as
// `i + 3 < n` or a quotient, stay the same. A decision on affine values never changes back, so if
// the first lane and the last decide alike, all do. If those two are also as far apart as their
// lanes, a is 1. So the test computes the index in just those two lanes.
#pragma once

#include <functional>
#include <optional>
#include <unordered_set>

#include "codegen/llvm/lanes.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

struct ContiguousRun {
  Ir start;                  // the index in the first lane
  std::optional<Ir> broken;  // a bool: the other lanes may not follow it. None if they always do
  // A bool: all have the first's index, as within one row of a flat loop.
  std::optional<Ir> is_uniform;
  Ir length;  // the lanes that were tested
};

// The nodes of shape Vector that compute a piecewise affine index from ramps and uniform values,
// operands first. Empty for any other index, and for one that is itself a ramp or uniform.
Nodes piecewise_affine_nodes(const aasm::Graph& graph, const Lanes& lanes, NodeId index);

// Whether those nodes make no decision, so that the lanes are evenly spaced.
bool is_affine(const aasm::Graph& graph, const Nodes& nodes);

// Those of the loop's that serve only such indices. Their vectors are needed only for a broken run.
std::unordered_set<NodeId> index_only_nodes(const aasm::Graph& graph, const Lanes& lanes,
                                            const For& loop);

// Writes the tests of one index, given its piecewise_affine_nodes().
class RunFinder {
 public:
  // `scalar` gives each uniform operand of the nodes, and lane 0 of each ramp.
  RunFinder(IrWriter& out, const aasm::Graph& graph, aasm::Facts& facts, const Lanes& lanes,
            Nodes nodes, std::function<Ir(NodeId)> scalar)
      : out_(&out),
        graph_(&graph),
        facts_(&facts),
        lanes_(&lanes),
        nodes_(std::move(nodes)),
        scalar_(std::move(scalar)) {}

  [[nodiscard]] Ir index_in(const Ir& lane) const { return evaluate(lane).index; }

  // Of a whole vector.
  [[nodiscard]] ContiguousRun first_lanes(int count) const;

  // Of the lanes from `begin` until a decision is due to change, or until `end`.
  [[nodiscard]] ContiguousRun next_run(const Ir& begin, const Ir& end) const;

 private:
  struct Decision {
    NodeId id;
    std::vector<Ir> operands;
  };
  struct IndexInLane {
    Ir index;
    std::vector<Decision> decisions;
    std::vector<Ir> outcomes;
  };

  [[nodiscard]] IndexInLane evaluate(const Ir& lane) const;
  [[nodiscard]] Ir lanes_until_change(const Decision& decision) const;
  [[nodiscard]] ContiguousRun test(const IndexInLane& first, const Ir& begin,
                                   const Ir& length) const;

  IrWriter* out_;
  const aasm::Graph* graph_;
  aasm::Facts* facts_;
  const Lanes* lanes_;
  Nodes nodes_;
  std::function<Ir(NodeId)> scalar_;
};

}  // namespace catenc::codegen
