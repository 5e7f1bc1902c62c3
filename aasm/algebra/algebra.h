// The steps of the folder that are not rules. Each reads the integers and bools just under a node
// into a normal form, and writes that out again. The folder keeps the result if it is cheaper.
//
//   collect-terms     sums, products, quotients and remainders      normal_form.h, writer.h
//   compare-sums      comparisons                                   comparisons.h
//   split-cases       min, max, select and logic                    choices.h
//   factor-out        what both sides of a choice do                factoring.h
#pragma once

#include <array>
#include <string_view>

#include "aasm/algebra/writer.h"

namespace catenc::aasm::algebra {

// What a step works on. The node to be replaced is the cone's root.
struct Site {
  Graph& graph;
  NormalForms& forms;
  const Uses& uses;
  const Cone& cone;
};

struct AlgebraStep {
  std::string_view name;
  std::string_view meaning;
  // A node with the root's value, which need not be cheaper. It takes a bounded time.
  Written (*propose)(const Site& site);
};

std::span<const AlgebraStep> algebra_steps();

// False for most nodes that no step could change.
bool has_algebra(const Graph& graph, NormalForms& forms, NodeId id);

}  // namespace catenc::aasm::algebra
