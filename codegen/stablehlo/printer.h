// Turns the graph's scalar expressions over axes back into whole tensors. Each node becomes a
// tensor over the axes that it varies with, and is *spread*, or broadcast, where a user has more
// axes.
//
//   a[i] + b[j]        %0 = broadcast_in_dim %a, dims = [0]
//                      %1 = broadcast_in_dim %b, dims = [1]
//                      %2 = add %0, %1
#pragma once

#include <compare>
#include <functional>
#include <map>

#include "aasm/graph/nodes.h"
#include "aasm/graph/value.h"
#include "codegen/stablehlo/writer.h"

namespace catenc::codegen::stablehlo {

class Printer {
 public:
  // `arrays` are by input. The state is a tensor<2xui64>.
  Printer(aasm::Graph& graph, Writer& out, Ssa state, std::map<std::size_t, Ssa> arrays);

  // Prints what the roots depend on. A node inside a loop waits until that loop's body is printed.
  void print(aasm::NodeSpan roots);

  // A printed node over these axes, which include its own.
  Ssa spread(aasm::NodeId id, const aasm::Nodes& axes);

 private:
  using NodeId = aasm::NodeId;
  using Nodes = aasm::Nodes;

  struct SpreadNode {
    NodeId id;
    Nodes axes;

    auto operator<=>(const SpreadNode&) const = default;
  };

  // What has a name in the region being written.
  struct SymbolTable {
    std::map<NodeId, Ssas> nodes;  // one value, unless the node is a tuple
    std::map<SpreadNode, Ssa> spreads;
  };

  [[nodiscard]] NodeId extent_of(NodeId axis) const {
    return aasm::AxisNode(*graph_, axis).extent();
  }
  [[nodiscard]] Integers shape_of(const Nodes& axes) const;
  Ssa spread(const Ssa& x, const Nodes& from, const Nodes& to);
  Ssas spread(aasm::NodeSpan nodes, const Nodes& axes);

  // Runs `write` with a table of its own, which begins as `symbols` with these nodes named.
  Ssas within(SymbolTable symbols, const Nodes& nodes, const Ssas& values,
              const std::function<Ssas()>& write);

  Ssas print_node(NodeId id);
  Ssa elementwise(NodeId id);
  Ssa state_word(std::int64_t k);
  Ssa memory(NodeId id);
  Ssa at(aasm::AtNode view);
  Ssa sort(aasm::SortNode node);
  Ssa scatter(aasm::ScatterNode node);
  Ssas reduce_or_scan(aasm::ReduceNode node);
  Ssas loop(aasm::LoopNode node);

  aasm::Graph* graph_;
  Writer* out_;
  Ssa state_;
  std::map<std::size_t, Ssa> arrays_;
  SymbolTable symbols_;
};

}  // namespace catenc::codegen::stablehlo
