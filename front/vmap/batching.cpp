#include "front/vmap/batching.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"

namespace catenc::front {
namespace {

using aasm::LoopNode;
using aasm::NodeId;
using aasm::Nodes;
using aasm::Op;
using aasm::Value;

class ElementBatcher {
 public:
  ElementBatcher(aasm::NodeSpan roots, Value index)
      : graph_(*index.graph),
        index_(index.id),
        nodes_(reachable_while(graph_, roots, [&](NodeId id) { return id > index_; })) {
    own_.insert(index_);
    while (find_own()) continue;
  }

  Batched run(aasm::NodeSpan roots, Value size, NoteCopy note_copy) {
    axis_ = aasm::axis(free_position(roots), size);
    batched_[index_] = axis_.id;
    for (const NodeId id : nodes_) {
      batched_[id] = batched(id).id;
      if (note_copy != nullptr) note_copy(batched_[id], id);
    }
    Batched result{axis_, {}};
    for (const NodeId root : roots) result.roots.push_back(of(root).id);
    return result;
  }

 private:
  [[nodiscard]] bool is_own(NodeId id) const { return own_.contains(id); }

  [[nodiscard]] Value of(NodeId id) const {
    const auto found = batched_.find(id);
    return {&graph_, found == batched_.end() ? id : found->second};
  }

  // Marks what differs between elements, and says whether it has found another loop that does.
  bool find_own() {
    const std::size_t before = loops_.size();
    for (const NodeId id : nodes_) {
      const auto carried = aasm::match<aasm::CarriedNode>(graph_, id);
      const auto loop = aasm::match<LoopNode>(graph_, id);
      if (std::ranges::any_of(graph_.operands(id), [&](NodeId x) { return is_own(x); }) ||
          (carried && loops_.contains(carried->step()))) {
        own_.insert(id);
        if (loop) loops_.emplace(loop->step(), *loop);
      }
    }
    return loops_.size() != before;
  }

  [[nodiscard]] std::size_t free_position(aasm::NodeSpan roots) const {
    Nodes nodes(roots.begin(), roots.end());
    nodes.insert(nodes.end(), own_.begin(), own_.end());
    std::size_t position = 0;
    for (const NodeId id : nodes) {
      Nodes axes = graph_.axes(id);
      if (graph_.op(id) == Op::Reduce) axes.push_back(aasm::ReduceNode(graph_, id).axis());
      if (const auto view = aasm::match<aasm::AtNode>(graph_, id); view && is_own(view->value())) {
        for (const aasm::AxisBinding binding : view->bindings()) axes.push_back(binding.axis);
      }
      for (const NodeId axis : axes)
        position = std::max(position, aasm::AxisNode(graph_, axis).position() + 1);
    }
    return position;
  }

  Value batched(NodeId id) {
    const Op op = graph_.op(id);
    Nodes operands;
    for (const NodeId operand : graph_.operands(id)) operands.push_back(of(operand).id);
    if (op == Op::Carried && is_own(id)) operands.insert(operands.begin() + 1, axis_.id);
    if (op == Op::Loop && is_own(id)) return batched_loop(LoopNode(graph_, id));
    if (op == Op::Scatter && is_own(id)) return one_update_at_a_time({graph_, id});
    if (const auto view = aasm::match<aasm::AtNode>(graph_, id); view && is_own(id)) {
      std::vector<aasm::Binding> bindings;
      for (const auto [axis, index] : view->bindings()) bindings.push_back({of(axis), of(index)});
      return aasm::at(of(view->value()), bindings);
    }
    return {&graph_, graph_.make(op, graph_.type(id), operands, graph_.imm(id))};
  }

  [[nodiscard]] bool takes_every_step(LoopNode loop) const {
    return graph_.constant_value(loop.go().init) == aasm::Bits{1} &&
           graph_.constant_value(loop.go().next) == aasm::Bits{1};
  }

  Value batched_loop(LoopNode loop) {
    const Value step = of(loop.step());
    std::vector<aasm::Carry> carries;
    for (const auto [carried, init, next] : loop.carries())
      carries.push_back({of(carried), of(init), of(next)});
    aasm::Carry& go = carries[0];
    // The body of an outer loop is still computed for an element that has left it, and there this
    // loop might never end.
    for (const NodeId variable :
         takes_every_step(loop) ? aasm::NodeSpan() : graph_.free(loop.id())) {
      const auto outer = loops_.find(variable);
      if (outer == loops_.end() || takes_every_step(outer->second)) continue;
      if (!graph_.axes(outer->second.go().carried).empty()) continue;
      go.init = go.init & aasm::carried(of(variable), 0, DType::Bool, {axis_});
    }
    return {&graph_, aasm::ResultNode(aasm::close_loop(step, carries)[0]).tuple()};
  }

  Value one_update_at_a_time(aasm::ScatterNode scatter) {
    const Value source = of(scatter.source_axis());
    const Value target = of(scatter.target_axis());
    const Value step = aasm::new_step({&graph_, aasm::AxisNode(source).extent()});
    const Value go = aasm::carried(step, 0, DType::Bool, {axis_});
    const Value old = aasm::carried(step, 1, graph_.type(scatter.id()), {axis_, target});
    const std::array now{aasm::Binding{source, step}};
    const Value update = aasm::at(of(scatter.value()), now);
    const std::optional<Op> op = scatter.combiner();
    const Value written = op ? apply(*op, {old, update}) : update;
    const Value next = select(aasm::at(of(scatter.index()), now) == target, written, old);
    const std::array carries{aasm::Carry{go, like(go, true), like(go, true)},
                             aasm::Carry{old, of(scatter.base()), next}};
    return aasm::close_loop(step, carries)[1];
  }

  aasm::Graph& graph_;
  NodeId index_;
  Nodes nodes_;                                 // those that were made after it
  std::unordered_set<NodeId> own_;              // those that differ between elements
  std::unordered_map<NodeId, LoopNode> loops_;  // among those, by Step
  std::unordered_map<NodeId, NodeId> batched_;
  Value axis_;
};

}  // namespace

Batched batch_elements(aasm::NodeSpan roots, Value index, Value size, NoteCopy note_copy) {
  return ElementBatcher(roots, index).run(roots, size, note_copy);
}

}  // namespace catenc::front
