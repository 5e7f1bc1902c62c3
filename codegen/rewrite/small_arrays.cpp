#include "codegen/rewrite/small_arrays.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "aasm/graph/constants.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"
#include "codegen/rewrite/unrolled.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// LLVM takes about a second for so many vector operations.
constexpr std::size_t kMostUnrolledNodes = 12'000;

// An index along each of some small axes.
using Point = std::map<NodeId, std::int64_t>;

// Evaluates a loop's body on symbols, as the interpreter does on numbers: each node gets a scalar
// node, or a tuple of them, for each point of its small axes. Its other axes stay.
class SmallArrayUnroller {
 public:
  SmallArrayUnroller(Graph& graph, LoopNode loop, SizeHints& sizes)
      : graph_(graph), loop_(loop), body_(body_of(graph, loop)) {
    const Nodes own = graph.axes(loop.go().carried);
    for (const NodeId id : body_) {
      Nodes axes = graph.axes(id);
      if (const auto reduction = match<ReduceNode>(graph, id)) axes.push_back(reduction->axis());
      for (const NodeId axis : axes) {
        if (std::ranges::count(own, axis) > 0 || extents_.contains(axis)) continue;
        if (const auto extent = sizes.exactly(axis, kPartials); extent > 0)
          extents_[axis] = *extent;
      }
    }
  }

  // The loop's results, over their old axes. There are none if it is left as it is.
  Values run() {
    if (extents_.empty() || !can_unroll()) return {};
    body_.push_back(loop_.id());
    for (const NodeId id : body_) {
      if (const auto loop = match<LoopNode>(graph_, id)) number_carries(*loop);
    }
    const std::size_t limit = graph_.size() + body_.size() + kMostUnrolledNodes;
    const auto is_index = [&](NodeId id) {
      const NodeSpan free = graph_.free(id);
      return is_elementwise(graph_.op(id)) && !is_float(graph_.type(id)) && !free.empty() &&
             std::ranges::all_of(free, [&](NodeId axis) { return extents_.contains(axis); });
    };
    const auto is_unrolled = [&](NodeId id) {
      return std::ranges::binary_search(body_, id) || is_index(id);
    };
    for (const NodeId id : reachable_while(graph_, Nodes{loop_.id()}, is_unrolled)) {
      std::vector<Values> entries;
      if (count(axes_of(id)) > kMostUnrolledNodes) return {};
      for (const Point& point : points(axes_of(id))) {
        entries.push_back(unrolled(id, point));
        if (graph_.size() > limit) return {};
      }
      tables_[id] = std::move(entries);
    }

    Values results;
    for (const LoopCarry carry : loop_.carries()) {
      std::vector<Binding> as_they_are;
      for (const Value axis : values(graph_, small_axes(carry.carried)))
        as_they_are.push_back({axis, axis});
      results.push_back(chosen(as_they_are, {}, [&](const Point& point) {
        return result_at(loop_, results.size(), point);
      }));
    }
    return results;
  }

 private:
  [[nodiscard]] bool can_unroll() const {
    return std::ranges::none_of(body_, [&](NodeId id) { return graph_.op(id) == Op::Scatter; });
  }

  [[nodiscard]] Nodes small_axes(NodeId id) const {
    Nodes axes = graph_.axes(id);
    std::erase_if(axes, [&](NodeId axis) { return !extents_.contains(axis); });
    return axes;
  }

  // Those that a node has an entry for each point of. A loop whose `go` has small axes becomes
  // several loops, which share their Step and their Carried nodes.
  [[nodiscard]] Nodes axes_of(NodeId id) const {
    const auto loop = match<LoopNode>(graph_, id);
    return small_axes(loop ? loop->go().carried : id);
  }

  [[nodiscard]] std::size_t count(const Nodes& axes) const {
    std::size_t product = 1;
    for (const NodeId axis : axes)
      product =
          std::min(product * static_cast<std::size_t>(extents_.at(axis)), kMostUnrolledNodes + 1);
    return product;
  }

  // In row-major order, each with the other indices of `around`.
  [[nodiscard]] std::vector<Point> points(const Nodes& axes, const Point& around = {}) const {
    std::vector<Point> found{around};
    for (const NodeId axis : axes) {
      for (Point point : std::exchange(found, {})) {
        for (point[axis] = 0; point[axis] < extents_.at(axis); ++point[axis])
          found.push_back(point);
      }
    }
    return found;
  }

  [[nodiscard]] std::size_t place(const Nodes& axes, const Point& point) const {
    std::int64_t flat = 0;
    for (const NodeId axis : axes) flat = flat * extents_.at(axis) + point.at(axis);
    return static_cast<std::size_t>(flat);
  }

  [[nodiscard]] Value number(std::int64_t index) const {
    return constant(graph_, DType::I64, index);
  }

  [[nodiscard]] const Values& tuple_at(NodeId id, const Point& point) const {
    return tables_.at(id)[place(axes_of(id), point)];
  }

  [[nodiscard]] Value value_at(NodeId id, const Point& point) const {
    if (tables_.contains(id)) return tuple_at(id, point)[0];
    std::vector<Binding> bindings;
    for (const NodeId axis : small_axes(id))
      bindings.push_back({{&graph_, axis}, number(point.at(axis))});
    return at({&graph_, id}, bindings);
  }

  [[nodiscard]] Values values_at(NodeSpan nodes, const Point& point) const {
    Values found;
    for (const NodeId id : nodes) found.push_back(value_at(id, point));
    return found;
  }

  // The scalars of a carried value are numbered from `first`, along the axes that `go` lacks.
  struct Scalars {
    std::size_t first;
    Nodes axes;
  };

  void number_carries(LoopNode loop) {
    std::size_t first = 0;
    for (const LoopCarry carry : loop.carries()) {
      Nodes axes = small_axes(carry.carried);
      std::erase_if(axes, [&](NodeId axis) { return graph_.varies_with(loop.go().carried, axis); });
      carried_[carry.carried] = {first, axes};
      first += count(axes);
    }
  }

  [[nodiscard]] std::size_t number_of(NodeId carried, const Point& point) const {
    const Scalars& scalars = carried_.at(carried);
    return scalars.first + place(scalars.axes, point);
  }

  [[nodiscard]] Value carried_at(CarriedNode old, const Point& point) const {
    Values axes = values(graph_, old.axes());
    std::erase_if(axes, [&](Value axis) { return extents_.contains(axis.id); });
    for (Value& axis : axes) axis = value_at(axis.id, point);
    return carried(value_at(old.step(), point), number_of(old.id(), point), graph_.type(old.id()),
                   axes);
  }

  [[nodiscard]] Value result_at(LoopNode loop, std::size_t member, const Point& point) const {
    return tuple_at(loop.id(), point)[number_of(loop.carries()[member].carried, point)];
  }

  [[nodiscard]] Values loop_at(LoopNode loop, const Point& point) const {
    std::vector<aasm::Carry> carries;
    for (const auto [carried, init, next] : loop.carries()) {
      for (const Point& own : points(carried_.at(carried).axes, point))
        carries.push_back({value_at(carried, own), value_at(init, own), value_at(next, own)});
    }
    return close_loop(value_at(loop.step(), point), carries);
  }

  // The entry whose indices along some small axes are given by nodes.
  [[nodiscard]] Value chosen(std::span<const Binding> indices, Point point,
                             const std::function<Value(const Point&)>& entry) const {
    if (indices.empty()) return entry(point);
    const auto [axis, index] = indices[0];
    const auto at_index = [&, axis = axis](std::int64_t k) {
      point[axis.id] = k;
      return chosen(indices.subspan(1), point, entry);
    };
    const std::int64_t last = extents_.at(axis.id) - 1;
    if (const auto known = index.constant_value())
      return at_index(static_cast<std::int64_t>(std::min(*known, static_cast<Bits>(last))));
    Value found = at_index(0);
    for (std::int64_t k = 1; k <= last; ++k)
      found = select(cast(index, DType::I32) == k, at_index(k), found);
    return found;
  }

  [[nodiscard]] Value view_at(AtNode view, const Point& point) const {
    const bool is_unrolled = tables_.contains(view.value());
    std::vector<Binding> small;
    std::vector<Binding> others;
    for (const auto [axis, index] : view.bindings()) {
      const bool is_small = extents_.contains(axis);
      (is_small && is_unrolled ? small : others)
          .push_back(
              {is_small ? Value{&graph_, axis} : value_at(axis, point), value_at(index, point)});
    }
    if (is_unrolled) {
      return chosen(small, point,
                    [&](const Point& own) { return at(value_at(view.value(), own), others); });
    }
    for (const NodeId axis : small_axes(view.value())) {
      if (!view.index_of(axis)) others.push_back({{&graph_, axis}, number(point.at(axis))});
    }
    return at({&graph_, view.value()}, others);
  }

  [[nodiscard]] Values reduction_at(ReduceNode node, const Point& point) const {
    if (!extents_.contains(node.axis())) {
      const Value axis = value_at(node.axis(), point);
      const Values elements = values_at(node.elements(), point);
      return node.is_scan() ? scan(axis, elements, node.reducer())
                            : reduce(axis, elements, node.reducer(), node.order());
    }
    std::vector<Values> row;
    for (const Point& own : points({node.axis()}, point))
      row.push_back(values_at(node.elements(), own));
    if (!node.is_scan()) return unrolled_reduction(row, node.reducer(), node.order());
    row.resize(static_cast<std::size_t>(point.at(node.axis())) + 1);
    return unrolled_scan(row, node.reducer());
  }

  [[nodiscard]] Value sort_at(SortNode sort, const Point& point) const {
    if (!extents_.contains(sort.axis()))
      return sort_order(value_at(sort.axis(), point), value_at(sort.key(), point));
    Values keys;
    for (const Point& own : points({sort.axis()}, point)) keys.push_back(value_at(sort.key(), own));
    return unrolled_sort(keys, point.at(sort.axis()));
  }

  [[nodiscard]] Values unrolled(NodeId id, const Point& point) const {
    if (extents_.contains(id)) return {number(point.at(id))};
    if (const auto node = match<CarriedNode>(graph_, id)) return {carried_at(*node, point)};
    if (const auto node = match<LoopNode>(graph_, id)) return loop_at(*node, point);
    if (const auto node = match<AtNode>(graph_, id)) return {view_at(*node, point)};
    if (const auto node = match<ReduceNode>(graph_, id)) return reduction_at(*node, point);
    if (const auto node = match<SortNode>(graph_, id)) return {sort_at(*node, point)};
    if (const auto node = match<ResultNode>(graph_, id)) {
      const auto loop = match<LoopNode>(graph_, node->tuple());
      return {loop ? result_at(*loop, node->member(), point)
                   : tuple_at(node->tuple(), point)[node->member()]};
    }
    const Values in = values_at(graph_.operands(id), point);
    if (graph_.op(id) == Op::Select && in[0].constant_value())
      return {in[0].constant_value() == Bits{1} ? in[1] : in[2]};
    const NodeId made = graph_.make(graph_.op(id), graph_.type(id), ids(in), graph_.imm(id));
    const auto known =
        evaluate_if_known(graph_, made, [&](NodeId x) { return graph_.constant_value(x); });
    return {{&graph_, known ? graph_.constant(graph_.type(id), *known) : made}};
  }

  Graph& graph_;
  LoopNode loop_;
  Nodes body_;
  std::map<NodeId, std::int64_t> extents_;  // of the small axes
  std::unordered_map<NodeId, Scalars> carried_;
  std::unordered_map<NodeId, std::vector<Values>> tables_;
};

// Whether a counted loop's steps mix the few values of each path, as a product by a small matrix
// does, but never those of two paths.
bool mixes_within_paths(const Graph& graph, LoopNode loop, SizeHints& sizes) {
  if (!graph.constant_value(loop.go().next) && loop.go().next != loop.go().carried) return false;
  const Nodes body = body_of(graph, loop);
  const auto is_reduction = [&](NodeId id) { return ReduceNode::takes(graph.op(id)); };
  if (std::ranges::none_of(body, is_reduction)) return false;

  const auto extent = [&](NodeId axis) { return AxisNode(graph, axis).extent(); };
  const auto is_large = [&](NodeId axis) { return !sizes.is_surely_within(axis, kPartials); };
  Nodes large;
  for (const NodeId id : body) {
    if (const auto reduction = match<ReduceNode>(graph, id);
        reduction && is_large(reduction->axis()))
      return false;
    if (graph.op(id) == Op::Sort) return false;
    if (const auto view = match<AtNode>(graph, id);
        view && std::ranges::binary_search(body, view->value())) {
      for (const auto [axis, index] : view->bindings()) {
        const bool renames = graph.op(index) == Op::Axis && extent(index) == extent(axis);
        if (!renames && is_large(axis)) return false;
      }
    }
    const Nodes axes = graph.axes(id);
    if (std::ranges::count_if(axes, is_large) > 1) return false;
    std::ranges::copy_if(axes, std::back_inserter(large), is_large);
  }
  return !large.empty() &&
         std::ranges::all_of(large, [&](NodeId axis) { return extent(axis) == extent(large[0]); });
}

Program unroll_loops(const Program& program, SizeHints& sizes,
                     const std::function<bool(LoopNode)>& is_chosen) {
  Graph& graph = *program.graph;
  const Nodes old_roots = roots(program);
  const Nodes nodes = reachable(graph, old_roots);
  Rewrite rewrite(graph);
  std::unordered_map<NodeId, Values> results;
  for (const NodeId id : nodes) {
    rewrite.set(id, rewrite.rebuilt(id).id);
    if (graph.op(id) == Op::Loop && is_chosen({graph, id}))
      results[id] = SmallArrayUnroller(graph, {graph, rewrite(id)}, sizes).run();
    const auto result = match<ResultNode>(graph, id);
    const auto found = result ? results.find(result->tuple()) : results.end();
    if (found != results.end() && !found->second.empty())
      rewrite.set(id, found->second[result.value().member()].id);
  }
  return verified("unrolling small arrays", with_roots(program, rewrite(old_roots)));
}

}  // namespace

Program unroll_small_arrays(const Program& program, SizeHints& sizes) {
  const Graph& graph = *program.graph;
  const std::unordered_set<NodeId> steps =
      per_element_steps(graph, reachable(graph, roots(program)));
  if (steps.empty()) return program;
  return unroll_loops(program, sizes, [&](LoopNode loop) {
    return steps.contains(loop.step()) &&
           std::ranges::none_of(graph.free(loop.id()),
                                [&](NodeId step) { return steps.contains(step); });
  });
}

Program unroll_mixed_arrays(const Program& program, SizeHints& sizes) {
  const Graph& graph = *program.graph;
  return unroll_loops(program, sizes, [&](LoopNode loop) {
    return graph.axes(loop.go().carried).empty() && steps_around(graph, loop.id()).empty() &&
           mixes_within_paths(graph, loop, sizes);
  });
}

}  // namespace catenc::codegen
