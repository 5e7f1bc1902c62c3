#include "front/caten/offsets.h"

#include <algorithm>
#include <map>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "front/caten/folded.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

// The coefficient of each product of nodes, which are in ascending order. None is 0.
using Polynomial = std::map<Nodes, Bits>;

// Anything larger is no offset of a loop nest, and is left as one factor.
constexpr std::size_t kMaxTerms = 64;

Polynomial plus(Polynomial sum, const Polynomial& other, Bits times) {
  for (const auto& [factors, coefficient] : other) {
    if ((sum[factors] += times * coefficient) == 0) sum.erase(factors);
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
  const auto is_short = [](const auto& term) { return term.first.size() <= kMaxTerms; };
  return p.size() <= kMaxTerms && std::ranges::all_of(p, is_short);
}

// As in C, arithmetic on int and wider types is taken not to overflow.
Polynomial expand(Value x) {
  const Graph& graph = *x.graph;
  std::map<NodeId, Polynomial> known;
  const auto is_wide = [&](NodeId id) {
    return is_integer(graph.type(id)) && width(graph.type(id)) >= 32;
  };
  for (const NodeId id : reachable(graph, {&x.id, 1})) {
    const Polynomial itself{{{id}, 1}};
    const auto in = [&](std::size_t k) -> const Polynomial& {
      return known.at(graph.operand(id, k));
    };
    const Polynomial expanded = [&] {
      if (!is_wide(id) || !std::ranges::all_of(graph.operands(id), is_wide))
        return Polynomial(itself);
      const Op op = graph.op(id);
      if (op == Op::Const)
        return plus({}, {{{}, 1}}, convert(DType::I64, graph.type(id), graph.imm(id)));
      if (op == Op::Cast) return Polynomial(in(0));
      if (op == Op::Add) return plus(in(0), in(1), 1);
      if (op == Op::Sub) return plus(in(0), in(1), ~Bits{0});
      return op == Op::Mul ? times(in(0), in(1)) : Polynomial(itself);
    }();
    known[id] = is_small(expanded) ? expanded : itself;
  }
  return known.at(x.id);
}

// `x` with every level at its first iteration, except `last`, which is at its last.
Value at_corner(Value x, const Levels& levels, const Level* last) {
  Graph& graph = *x.graph;
  Rewrite corner(graph);
  for (const Level& level : levels) {
    if (level.index.op() != Op::Axis) continue;
    corner.set(level.index.id, (&level == last ? level.extent - 1 : like(level.extent, 0)).id);
  }
  for (const NodeId id : reachable(graph, {&x.id, 1})) {
    if (!corner.has(id)) corner.set(id, is_elementwise(graph.op(id)) ? corner.rebuilt(id).id : id);
  }
  return {&graph, corner(x.id)};
}

}  // namespace

std::optional<Levels> dense_order(Value offset, const Levels& levels) {
  Levels left = levels;
  std::erase_if(left, [](const Level& level) { return level.index.op() != Op::Axis; });
  Levels order;
  Polynomial rest = expand(offset);
  Polynomial stride{{{}, 1}};
  while (!left.empty()) {
    const auto without = [&](const Level& level) {
      return plus(rest, times(stride, expand(level.index)), ~Bits{0});
    };
    const auto is_next = [&](const Level& level) {
      return std::ranges::none_of(without(level), [&](const auto& term) {
        return std::ranges::binary_search(term.first, level.index.id);
      });
    };
    const auto next = std::ranges::find_if(left, is_next);
    if (next == left.end() || !is_small(stride)) return std::nullopt;
    rest = without(*next);
    stride = times(stride, expand(next->count));
    order.insert(order.begin(), *next);
    left.erase(next);
  }
  return rest.empty() ? std::optional(order) : std::nullopt;
}

std::optional<Value> reach(Value offset, const Levels& levels) {
  const Value first = at_corner(offset, levels, nullptr);
  Value size = first + 1;
  for (const Level& level : levels) size = size + max(at_corner(offset, levels, &level) - first, 0);
  for (const Level& level : levels) size = select(level.extent > 0, size, 0);
  size = folded(max(size, 0));
  return known_before_launch(size) ? std::optional(size) : std::nullopt;
}

}  // namespace catenc::front::caten
