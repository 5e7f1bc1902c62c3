// Settles a share: finds, for each element of a node, the sum of what the share adds to it. Each of
// the node's axes gives an equation. That of a view is solved, and any other sums into bins.
//
//   adds v[i] at 1 + 2 * i            at k:  v[(k - 1) / 2], where that is a whole index
//   adds v[i] at (i / m, i % m)       at (r, c):  v[r * m + c]
//   adds v[i] at j[i]                 at k:  the sum of the v[i] whose j[i] is k
#include "aasm/grad/axes.h"
#include "aasm/grad/shares.h"
#include "aasm/graph/bins.h"
#include "aasm/graph/constants.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {
namespace {

// An index that is nested more deeply than this is no view's.
constexpr int kDeepestView = 40;

Value product_of_extents(Value a, Value b) {
  const Value product = a * b;
  const bool is_constant = a.constant_value() && b.constant_value();
  return is_constant ? like(a, *evaluate_expression(product)) : product;
}

// An extent that the index is certain to lie below, by its form.
std::optional<Value> range_of(Value index) {
  if (index.op() == Op::Axis) return extent_of(index);
  if (index.op() == Op::Col) return index.operand(1);
  if (index.op() != Op::Join && index.op() != Op::Row) return std::nullopt;
  const std::optional<Value> whole = range_of(index.operand(0));
  const Value n = index.operand(1);
  if (!whole) return std::nullopt;
  if (index.op() == Op::Join) return product_of_extents(*whole, n);
  for (std::size_t k = 0; whole->op() == Op::Mul && k < 2; ++k) {
    if (whole->operand(k).id == n.id) return whole->operand(1 - k);
  }
  return std::nullopt;
}

bool is_range(Value extent, Value index) {
  const std::optional<Value> range = range_of(index);
  return range && range->id == extent.id;
}

// Bins cost their number for each chunk of the elements. So where there may be about as many bins
// as elements, as for a sort or a roll, all the elements are one chunk.
Order order_for(Value bins, Value elements) {
  const Graph& graph = *bins.graph;
  if (bins.constant_value() && elements.constant_value())
    return *bins.constant_value() > kChunk ? Order::Sequential : Order::InOrder;
  const Nodes parts = reachable(graph, {&elements.id, 1});
  const bool are_related = std::ranges::any_of(reachable(graph, {&bins.id, 1}), [&](NodeId id) {
    return (graph.op(id) == Op::Param || graph.op(id) == Op::Extent) && contains(parts, id);
  });
  return are_related ? Order::Sequential : Order::InOrder;
}

class Settler {
 public:
  Settler(const Share& share, NodeId node, NodeSpan pending, const Nesting& nesting)
      : graph_(*share.value.graph), nesting_(nesting), value_(share.value) {
    const Nodes own = graph_.axes(node);
    position_ = std::max(position_before(graph_, own), position_before(graph_, share.domain));
    std::ranges::copy_if(share.domain, std::back_inserter(summed_),
                         [&](NodeId id) { return !contains(pending, id); });
    for (auto id = own.rbegin(); id != own.rend(); ++id) {
      const Value along{&graph_, *id};
      const Value index = at(along, share.index);
      if (contains(summed_, index.id) && is_range(extent_of(along), index)) {
        std::erase(summed_, index.id);
        renaming_.push_back({index, along});
      } else {
        const Value stand_in = axis(position_++, extent_of(along));
        equations_.push_back({index, stand_in});
        renaming_.push_back({stand_in, along});
      }
    }
    domain_ = own;
    for (const Value along :
         values(graph_, first_axis_first(graph_, {pending.begin(), pending.end()}))) {
      const bool moves = takes_position(graph_, domain_, along.id);
      const Value moved = moves ? axis(position_before(graph_, domain_), extent_of(along)) : along;
      renaming_.push_back({along, moved});
      domain_.push_back(moved.id);
    }
  }

  Settled run(DType type) {
    bool is_view = true;
    while (sum_unmentioned(), !summed_.empty()) {
      if (join_row_and_column() || solve_one()) continue;
      sum_into_bins_along(nesting_.outermost_first(summed_)[0]);
      is_view = false;
    }
    Value value = at(cast(value_, type), renaming_);
    for (const auto [index, stand_in] : equations_)
      conditions_.push_back(renamed(index) == renamed(stand_in));
    if (!conditions_.empty()) {
      Value holds = conditions_[0];
      for (std::size_t k = 1; k < conditions_.size(); ++k) holds = holds & conditions_[k];
      value = select(holds, value, 0);
    }
    return {dense_share(domain_, value), is_view && equations_.empty()};
  }

 private:
  // The share adds to the elements at which its index equals the target. That is a stand-in for one
  // of the node's axes, or a Join of several.
  struct Equation {
    Value index;
    Value target;
  };

  struct Solution {
    std::vector<Binding> axes;
    Values conditions;
  };

  [[nodiscard]] Value renamed(Value x) const { return at(x, renaming_); }

  [[nodiscard]] Nodes unknowns(Value x) const {
    Nodes found = graph_.axes(x.id);
    std::erase_if(found, [&](NodeId id) { return !contains(summed_, id); });
    return found;
  }

  void sum_unmentioned() {
    const Nodes axes = nesting_.outermost_first(summed_);
    for (auto along = axes.rbegin(); along != axes.rend(); ++along) {
      const auto mentions = [&](const Equation& e) {
        return graph_.varies_with(e.index.id, *along);
      };
      if (std::ranges::any_of(equations_, mentions)) continue;
      value_ = sum_along({&graph_, *along}, value_, nesting_);
      std::erase(summed_, *along);
    }
  }

  bool join_row_and_column() {
    for (Equation& row : equations_) {
      if (row.index.op() != Op::Row) continue;
      const Value flat = row.index.operand(0);
      const Value n = row.index.operand(1);
      const NodeId wanted = apply(Op::Col, {flat, n}).id;
      const auto column = std::ranges::find_if(equations_, [&](const Equation& e) {
        return e.index.id == wanted && is_range(n, e.target);
      });
      if (column == equations_.end()) continue;
      row = {flat, apply(Op::Join, {row.target, n, column->target})};
      equations_.erase(column);
      return true;
    }
    return false;
  }

  bool solve_one() {
    for (auto equation = equations_.begin(); equation != equations_.end(); ++equation) {
      Solution solution;
      if (unknowns(equation->index).empty() ||
          !solve(equation->index, equation->target, solution, kDeepestView) ||
          !are_independent(solution)) {
        continue;
      }
      equations_.erase(equation);
      for (const Binding& found : solution.axes) std::erase(summed_, found.axis.id);
      value_ = at(value_, solution.axes);
      for (Equation& other : equations_) other.index = at(other.index, solution.axes);
      for (const Value condition : solution.conditions) {
        if (unknowns(condition).empty()) {
          conditions_.push_back(renamed(condition));
        } else {
          value_ = select(condition, value_, 0);
        }
      }
      return true;
    }
    return false;
  }

  // Whether each axis was solved for once, and in terms of no other that was.
  [[nodiscard]] bool are_independent(const Solution& solution) const {
    return std::ranges::all_of(solution.axes, [&](const Binding& a) {
      return std::ranges::all_of(solution.axes, [&](const Binding& b) {
        return (&a == &b || a.axis.id != b.axis.id) && !graph_.varies_with(b.index.id, a.axis.id);
      });
    });
  }

  bool solve(Value left, Value right, Solution& solution, int depth) const {
    if (unknowns(left).empty()) {
      solution.conditions.push_back(left == right);
      return true;
    }
    if (left.op() == Op::Axis) {
      const Value extent = extent_of(left);
      const bool fits = is_range(extent, right);
      if (!fits) solution.conditions.push_back(lies_below(right, extent));
      solution.axes.push_back({left, fits ? right : kept_below(right, extent)});
      return true;
    }
    const Op op = left.op();
    if (depth-- == 0 || (op != Op::Join && op != Op::Add && op != Op::Sub && op != Op::Mul))
      return false;
    const Value a = left.operand(0);
    const Value b = left.operand(1);
    if (op == Op::Join) {
      const bool is_natural = right.op() == Op::Row || range_of(right);
      return is_natural && solve(a, apply(Op::Row, {right, b}), solution, depth) &&
             solve(left.operand(2), apply(Op::Col, {right, b}), solution, depth);
    }
    if (op == Op::Mul) {
      if (b.constant_value().value_or(0) == 0) return false;
      solution.conditions.push_back(right % b == 0);
      return solve(a, right / b, solution, depth);
    }
    // Of a sliding window's two axes, the outer is solved for, and the other is then summed.
    const bool is_first = graph_.varies_with(a.id, nesting_.outermost_first(unknowns(left))[0]);
    if (is_first) return solve(a, op == Op::Add ? right - b : right + b, solution, depth);
    return solve(b, op == Op::Add ? right - a : a - right, solution, depth);
  }

  void sum_into_bins_along(NodeId id) {
    std::optional<Equation> flat;
    for (auto e = equations_.rbegin(); e != equations_.rend(); ++e) {
      if (!graph_.varies_with(e->index.id, id)) continue;
      const Value n = *range_of(e->target);
      flat =
          flat ? Equation{flat->index * n + e->index, apply(Op::Join, {flat->target, n, e->target})}
               : *e;
    }
    std::erase_if(equations_,
                  [&](const Equation& e) { return graph_.varies_with(e.index.id, id); });
    std::erase(summed_, id);
    const auto [index, target] = flat.value();
    const Value along{&graph_, id};
    const Value bin = target.op() == Op::Axis ? target : axis(position_++, *range_of(target));
    const Order order = order_for(extent_of(bin), extent_of(along));
    // Shares that differ only by a factor then have their bins in common.
    const Factored parts = factored(value_, [&](Value x) { return !graph_.varies_with(x.id, id); });
    value_ = parts.applied_to(
        at(sum_into_bins(along, index, bin, parts.rest, order), {{{bin, target}}}));
  }

  Graph& graph_;
  const Nesting& nesting_;
  Value value_;
  Nodes summed_;  // the axes of the share's domain that have yet to go
  std::vector<Equation> equations_;
  std::vector<Binding> renaming_;  // to the axes of the result
  Values conditions_;              // over those
  Nodes domain_;                   // those axes
  std::size_t position_;           // free, as are all before it
};

}  // namespace

Settled settled(const Share& share, NodeId node, NodeSpan pending, const Nesting& nesting) {
  return Settler(share, node, pending, nesting).run(derivative_type(share.value.graph->type(node)));
}

}  // namespace catenc::aasm
