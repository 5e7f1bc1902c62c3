#include "front/caten/polynomial.h"

#include <algorithm>
#include <utility>

#include "aasm/graph/walk.h"

namespace catenc::front::caten {

using aasm::Bits;
using aasm::Graph;
using aasm::NodeId;
using aasm::Nodes;
using aasm::Op;
using aasm::Value;

Polynomial plus(Polynomial sum, const Polynomial& other, std::int64_t times) {
  for (const auto& [factors, coefficient] : other) {
    const Bits wrapped =
        static_cast<Bits>(sum[factors]) + static_cast<Bits>(times) * static_cast<Bits>(coefficient);
    sum[factors] = static_cast<std::int64_t>(wrapped);
    if (wrapped == 0) sum.erase(factors);
  }
  return sum;
}

Polynomial times(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, coefficient] : a) {
    for (const auto& [right, other] : b) {
      Nodes factors(left.size() + right.size());
      std::ranges::merge(left, right, factors.begin());
      product = plus(std::move(product), {{factors, coefficient}}, other);
    }
  }
  return product;
}

bool is_small(const Polynomial& p) {
  constexpr std::size_t kMaxTerms = 64;
  const auto is_short = [](const auto& term) { return term.first.size() <= kMaxTerms; };
  return p.size() <= kMaxTerms && std::ranges::all_of(p, is_short);
}

Polynomial expand(Value x) {
  const Graph& graph = *x.graph;
  const auto is_wide = [&](NodeId id) {
    return aasm::is_integer(graph.type(id)) && aasm::width(graph.type(id)) >= 32;
  };
  const auto is_arithmetic = [&](NodeId id) {
    const Op op = graph.op(id);
    return (op == Op::Const || op == Op::Cast || op == Op::Add || op == Op::Sub || op == Op::Mul) &&
           is_wide(id) && std::ranges::all_of(graph.operands(id), is_wide);
  };
  std::map<NodeId, Polynomial> known;
  const auto of = [&](NodeId id) {
    const auto found = known.find(id);
    return found == known.end() ? Polynomial{{{id}, 1}} : found->second;
  };
  for (const NodeId id : reachable_while(graph, {&x.id, 1}, is_arithmetic)) {
    const auto in = [&](std::size_t k) { return of(graph.operand(id, k)); };
    const Op op = graph.op(id);
    Polynomial expanded = op == Op::Const
                              ? plus({}, {{{}, 1}}, aasm::to_int(graph.type(id), graph.imm(id)))
                          : op == Op::Cast ? in(0)
                          : op == Op::Mul  ? times(in(0), in(1))
                                           : plus(in(0), in(1), op == Op::Add ? 1 : -1);
    if (is_small(expanded)) known[id] = std::move(expanded);
  }
  return of(x.id);
}

Value value_of(Graph& graph, const Polynomial& p) {
  Value sum = constant(graph, DType::I64, 0);
  for (const auto& [factors, coefficient] : p) {
    Value term = like(sum, coefficient);
    for (const NodeId factor : factors) term = term * aasm::cast({&graph, factor}, DType::I64);
    sum = sum + term;
  }
  return sum;
}

Linear linear_in(const Polynomial& p, NodeId variable) {
  Linear parts;
  for (const auto& [factors, coefficient] : p) {
    Nodes others = factors;
    const auto own = std::ranges::find(others, variable);
    const bool has_variable = own != others.end();
    if (has_variable) others.erase(own);
    (has_variable ? parts.slope : parts.rest).emplace(others, coefficient);
  }
  return parts;
}

bool varies_with(const Graph& graph, const Polynomial& p, NodeId variable) {
  return std::ranges::any_of(p, [&](const auto& term) {
    return std::ranges::any_of(term.first,
                               [&](NodeId id) { return graph.varies_with(id, variable); });
  });
}

}  // namespace catenc::front::caten
