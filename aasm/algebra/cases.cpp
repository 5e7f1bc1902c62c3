#include "aasm/algebra/cases.h"

#include <algorithm>

#include "aasm/algebra/inequalities.h"

namespace catenc::aasm::algebra {

bool is_choice(const Graph& graph, NodeId id) {
  const Op op = graph.op(id);
  if (op == Op::Select) return true;
  if (!is_elementwise(op) || is_float(graph.type(id))) return false;
  if (op == Op::Min || op == Op::Max) return true;
  return graph.type(graph.operand(id, 0)) == DType::Bool && op != Op::Bitcast;
}

std::vector<Case> CaseAnalysis::split(NodeId root) {
  std::vector<Case> closed;
  for (std::vector<Case> open(1); !open.empty();) {
    if (closed.size() + open.size() > kMostCases) return {};
    if (form(open.back(), root)) {
      closed.push_back(std::move(open.back()));
      open.pop_back();
      continue;
    }
    if (open_test_.overflowed) return {};
    if (std::ranges::find(tests_, open_test_) == tests_.end()) tests_.push_back(open_test_);
    Case other = open.back();
    open.back().assumed.push_back(opposite(open_test_));
    other.assumed.push_back(open_test_);
    open.push_back(std::move(other));
  }
  return closed;
}

std::optional<Sum> CaseAnalysis::form(Case& given, NodeId id) {
  if (const auto found = given.forms.find(id); found != given.forms.end()) return found->second;
  forms_->atoms().budget().spend(2);
  std::optional<Sum> own = derive(given, id);
  if (own) given.forms.emplace(id, *own);
  return own;
}

std::optional<Sum> CaseAnalysis::outcome(const Case& given, const Sum& test) {
  if (std::ranges::find(given.assumed, test) != given.assumed.end()) return 1;
  if (std::ranges::find(given.assumed, opposite(test)) != given.assumed.end()) return 0;
  if (const std::optional<bool> known = decide(forms_->atoms(), test, given.assumed))
    return static_cast<Int>(*known);
  open_test_ = test;
  return std::nullopt;
}

std::optional<Sum> CaseAnalysis::derive(Case& given, NodeId id) {
  const Op op = graph_->op(id);
  const NodeSpan in = graph_->operands(id);
  if (std::ranges::find(window_, id) == window_.end()) {
    if (graph_->type(id) != DType::Bool) return forms_->of(id);
    // Of floats, only == and != are each other's opposites.
    if (op == Op::Ne) return outcome(given, -forms_->of(graph_->make(Op::Eq, DType::Bool, in)));
    return outcome(given, forms_->of(id) - 1);
  }
  if (graph_->type(in[0]) == DType::Bool) return of_logic(given, id);
  std::vector<Sum> operands;
  for (const NodeId operand : in) {
    std::optional<Sum> own = form(given, operand);
    if (!own) return std::nullopt;
    operands.push_back(*std::move(own));
  }
  if (op == Op::Min || op == Op::Max || is_comparison(op))
    return of_order(given, id, operands[0], operands[1]);
  return forms_->computed(id, operands).value_or(forms_->of(id));
}

// The first operand is a bool. The others are looked at only if they matter.
std::optional<Sum> CaseAnalysis::of_logic(Case& given, NodeId id) {
  const Op op = graph_->op(id);
  const NodeSpan in = graph_->operands(id);
  const std::optional<Sum> first = form(given, in[0]);
  if (!first || op == Op::Cast) return first;
  const bool holds = first->constant != 0;
  if (op == Op::Select) return form(given, in[holds ? 1 : 2]);
  if (op == (holds ? Op::Or : Op::And)) return first;
  const std::optional<Sum> second = form(given, in[1]);
  if (!second) return std::nullopt;
  return evaluate(op, DType::Bool, DType::Bool, static_cast<Bits>(holds),
                  static_cast<Bits>(second->constant));
}

std::optional<Sum> CaseAnalysis::of_order(Case& given, NodeId id, const Sum& a, const Sum& b) {
  const Op op = graph_->op(id);
  const DType type = graph_->type(graph_->operand(id, 0));
  const Sum rise = forms_->rise(a, b, type);
  if (op == Op::Lt) return outcome(given, rise - 1);
  const std::optional<Sum> is_at_most = outcome(given, rise);
  if (op == Op::Min || op == Op::Max) {
    // Where the two are equal, either will do.
    if (!is_at_most && !proves(forms_->atoms(), -rise, given.assumed)) return std::nullopt;
    return (is_at_most == 1) == (op == Op::Min) ? a : b;
  }
  if (op == Op::Le) return is_at_most;
  // One order that is known to fail settles an equation, even if the other is open.
  const std::optional<Sum> is_at_least = is_at_most == 0 ? is_at_most : outcome(given, -rise);
  if (is_at_least != 0 && (!is_at_most || !is_at_least)) return std::nullopt;
  return static_cast<Int>((is_at_least == 1) == (op == Op::Eq));
}

}  // namespace catenc::aasm::algebra
