#include "codegen/rewrite/stack_axes.h"

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "codegen/analysis/loops.h"
#include "codegen/analysis/positions.h"
#include "codegen/analysis/stacks.h"
#include "codegen/rewrite/each_node.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

using Renaming = std::vector<Binding>;

// The new name of each of the stack's axes, if its value is a view that only renames axes.
std::optional<Renaming> renaming_of(Graph& graph, NodeId carried, const Stack& stack) {
  const auto view = match<AtNode>(graph, stack.value);
  if (!view || !lies_in_loop(graph, view->value())) return std::nullopt;
  const auto extent = [&](NodeId id) { return AxisNode(graph, id).extent(); };
  std::map<NodeId, NodeId> names{
      {stack.axis, axis(kStackPosition, {&graph, extent(stack.axis)}).id}};
  for (const auto [inner, outer] : view->bindings()) {
    if (graph.op(outer) != Op::Axis || extent(outer) != extent(inner) ||
        !names.emplace(outer, inner).second) {
      return std::nullopt;
    }
  }
  // A diagonal joins an axis to one that the value has already.
  for (const NodeId own : graph.axes(view->value())) {
    if (!view->index_of(own) && names.contains(own)) return std::nullopt;
  }
  Renaming renaming;
  std::set<std::size_t> positions;
  for (const NodeId old : graph.axes(carried)) {
    const NodeId fresh = names.try_emplace(old, old).first->second;
    if (!positions.insert(AxisNode(graph, fresh).position()).second) return std::nullopt;
    renaming.push_back({{&graph, old}, {&graph, fresh}});
  }
  return renaming;
}

class StackAligner {
 public:
  explicit StackAligner(Graph& graph) : graph_(graph) {}

  NodeId change(NodeId id) {
    const auto loop = match<LoopNode>(graph_, id);
    // An outer loop's tensor must keep its axes to be written in place.
    if (loop && steps_around(graph_, id).empty() && graph_.axes(loop->go().carried).empty())
      return aligned(*loop);
    const auto result = match<ResultNode>(graph_, id);
    const auto found = result ? back_.find({result->tuple(), result->member()}) : back_.end();
    return found == back_.end() ? id : at({&graph_, id}, found->second).id;
  }

 private:
  NodeId aligned(LoopNode loop) {
    Nodes operands{loop.step()};
    std::map<std::size_t, Renaming> renamed;
    for (std::size_t k = 0; k < loop.carries().size(); ++k) {
      LoopCarry carry = loop.carries()[k];
      const std::optional<Stack> stack = as_stack(graph_, carry.carried, carry.next);
      const auto renaming = stack ? renaming_of(graph_, carry.carried, *stack) : std::nullopt;
      if (stack && renaming && !is_read_in_body(graph_, loop, carry.carried, *stack))
        carry = with_axes(carry, *stack, renamed[k] = *renaming);
      operands.insert(operands.end(), {carry.carried, carry.init, carry.next});
    }
    const NodeId made = graph_.make(Op::Loop, DType::Bool, operands);
    for (const auto& [member, renaming] : renamed) {
      for (const auto [old, fresh] : renaming) back_[{made, member}].push_back({fresh, old});
    }
    return made;
  }

  LoopCarry with_axes(const LoopCarry& carry, const Stack& stack, const Renaming& renaming) {
    const auto value = [&](NodeId id) { return Value{&graph_, id}; };
    Values axes;
    for (const Binding& binding : renaming) axes.push_back(binding.index);
    const CarriedNode old(graph_, carry.carried);
    const Value rows = carried(value(old.step()), old.number(), graph_.type(old.id()), axes);
    Value is_row = at(value(stack.axis), renaming) == value(stack.row);
    for (const NodeId condition : stack.conditions) is_row = is_row & value(condition);
    return {rows.id, at(value(carry.init), renaming).id,
            select(is_row, value(AtNode(graph_, stack.value).value()), rows).id};
  }

  Graph& graph_;
  std::map<std::pair<NodeId, std::size_t>, Renaming> back_;  // by the new loop and its member
};

}  // namespace

Program align_stacks(const Program& program) {
  StackAligner aligner(*program.graph);
  return verified("aligning stacks",
                  with_each_node(program, [&](NodeId id) { return aligner.change(id); }));
}

}  // namespace catenc::codegen
