// Prints each node of a graph as a tensor over the axes that the node varies with.
#pragma once

#include <map>

#include "aasm/graph/value.h"
#include "codegen/stablehlo/writer.h"

namespace catenc::codegen::stablehlo {

class Printer {
 public:
  // `arrays` are by input. The state is a tensor<2xui64>.
  Printer(aasm::Graph& graph, Writer& out, Ssa state, std::map<std::size_t, Ssa> arrays);

  // Prints what the roots depend on, as far as the loops that are open allow.
  void print(aasm::NodeSpan roots);

  // A printed node over these axes, which include its own.
  Ssa spread(aasm::NodeId id, const aasm::Nodes& axes);

 private:
  using NodeId = aasm::NodeId;
  using Nodes = aasm::Nodes;

  // What has a name in the region being written.
  struct Scope {
    std::map<NodeId, Ssas> nodes;  // one value, unless the node is a tuple
    std::map<std::pair<NodeId, Nodes>, Ssa> spreads;
  };

  [[nodiscard]] Integers shape_of(const Nodes& axes) const;
  Ssa spread(const Ssa& x, const Nodes& from, const Nodes& to);
  Ssas spread(aasm::NodeSpan nodes, const Nodes& axes);

  // Runs `write` in a scope of its own, which begins as `scope` with these nodes named.
  Ssas within(Scope scope, const Nodes& nodes, const Ssas& values,
              const std::function<Ssas()>& write);

  Ssas print_node(NodeId id);
  Ssa elementwise(NodeId id);
  Ssa state_word(std::int64_t k);
  Ssa memory(NodeId id);
  Ssa at(NodeId id);
  Ssa sort(NodeId id);
  Ssa scatter(NodeId id);
  Ssas fold_along(NodeId id);
  Ssas loop(NodeId id);

  aasm::Graph* graph_;
  Writer* out_;
  Ssa state_;
  std::map<std::size_t, Ssa> arrays_;
  Scope scope_;
};

}  // namespace catenc::codegen::stablehlo
