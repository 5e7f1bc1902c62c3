// Finds which variables an index tells apart: those whose every value gives it another.
//
//   n - 1 - i         tells i
//   i * m + j         tells both, as a Join
//   i // 2            tells nothing, and neither do i + k and x[i]
//
// A clamp or a choice is taken to tell its operands' variables, as it nearly does in a roll or a
// slice, but then the answer is not exact.
#pragma once

#include <unordered_map>

#include "aasm/graph/graph.h"

namespace catenc::codegen {

struct ToldApart {
  aasm::Nodes variables;  // Axis nodes, or Steps if the index has no axis
  bool is_exact = true;
};

class Injectivity {
 public:
  explicit Injectivity(const aasm::Graph& graph) : graph_(&graph) {}

  const ToldApart& of(aasm::NodeId index);

 private:
  [[nodiscard]] ToldApart derive(aasm::NodeId id) const;

  const aasm::Graph* graph_;
  std::unordered_map<aasm::NodeId, ToldApart> known_;
};

}  // namespace catenc::codegen
