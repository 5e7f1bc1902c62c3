// Reference counts of the nodes that a program still needs, and from them what a rewrite saves.
//
//   s = a + b + c + d
//   t = s - a             b + c + d is better only if nothing else needs s
#pragma once

#include <compare>
#include <unordered_map>

#include "aasm/graph/graph.h"

namespace catenc::aasm::algebra {

// Roughly the cost in vector code. `operand` is the last operand's type.
int weight(Op op, DType result, DType operand);

// How deep in loops a value has to be computed.
struct Depth {
  std::uint64_t latest = 0;  // one above the identity of its innermost step or variable
  std::size_t indices = 0;   // how many axes and steps it varies with

  auto operator<=>(const Depth&) const = default;
};

class Uses {
 public:
  explicit Uses(const Graph& graph) : graph_(&graph) {}

  // A node uses its operands for as long as it has a use itself.
  void add(NodeId id, int count);
  void remove(NodeId id, int count);
  [[nodiscard]] int count(NodeId id) const;

  // Of a node that has had a use, or lies a few operations above those.
  [[nodiscard]] Depth depth(NodeId id) const;

 private:
  struct Entry {
    int count = 0;
    Depth depth;
  };

  const Graph* graph_;
  mutable std::unordered_map<NodeId, Entry> entries_;  // `depth` adds to them
};

struct Cost {
  int operations = 0;
  int weight = 0;
  int innermost = 0;  // the operations that are as deep as the root

  auto operator<=>(const Cost&) const = default;
};

// A node, and the nearest of the elementwise operations that only it needs.
class Cone {
 public:
  Cone(const Graph& graph, const Uses& uses, NodeId root);

  [[nodiscard]] NodeId root() const { return members_[0]; }
  [[nodiscard]] bool has(NodeId id) const;

  // Of the operations that the program would need for this node alone, in the root's place.
  [[nodiscard]] Cost cost(NodeId id) const;

  // Whether it costs less than the root, and brings no operation into the root's loop.
  [[nodiscard]] bool gains_by(NodeId replacement) const;

 private:
  const Graph* graph_;
  const Uses* uses_;
  Nodes members_;
};

}  // namespace catenc::aasm::algebra
