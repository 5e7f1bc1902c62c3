// Case analysis: lists the ways in which the comparisons under a node can turn out, leaves out
// those that contradict each other, and gives the node's form in each.
//
//   min(a, b) + max(a, b)           a <= b:  a + b
//                                   a > b:   a + b
//
// A bool is 0 or 1 in each case.
#pragma once

#include <map>
#include <optional>

#include "aasm/algebra/normal_form.h"

namespace catenc::aasm::algebra {

inline constexpr std::size_t kMostCases = 32;

struct Case {
  std::vector<Sum> assumed;  // each is at least 0
  std::map<NodeId, Sum> forms;
};

// Whether the node chooses between values, or is a bool that is made of others.
bool is_choice(const Graph& graph, NodeId id);

class CaseAnalysis {
 public:
  // It looks into the nodes of `window`, and takes any other as its normal form.
  CaseAnalysis(Graph& graph, NormalForms& forms, Nodes window)
      : graph_(&graph), forms_(&forms), window_(std::move(window)) {}

  // Cases that cover every input, in each of which the node has a form; none, if there are too
  // many.
  std::vector<Case> split(NodeId root);

  // The node's form in that case, unless it depends on a test that the case leaves open.
  std::optional<Sum> form(Case& given, NodeId id);

  // What `split` made cases of. Each is a sum, which is at least 0 or is not.
  [[nodiscard]] const std::vector<Sum>& tests() const { return tests_; }

 private:
  std::optional<Sum> derive(Case& given, NodeId id);
  std::optional<Sum> of_logic(Case& given, NodeId id);
  std::optional<Sum> of_order(Case& given, NodeId id, const Sum& a, const Sum& b);
  std::optional<Sum> outcome(const Case& given, const Sum& test);

  Graph* graph_;
  NormalForms* forms_;
  Nodes window_;
  std::vector<Sum> tests_;
  Sum open_test_;  // why `form` last gave none
};

}  // namespace catenc::aasm::algebra
