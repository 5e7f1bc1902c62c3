// What a loop stores: nothing or its stacks if it stays in a kernel, and else all that it carries.
#include <algorithm>

#include "codegen/analysis/loops.h"
#include "codegen/rewrite/patches.h"
#include "codegen/storage/chooser.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

constexpr std::string_view kPatched = "each step writes a few slices of a tensor";

}  // namespace

// Inside a kernel, an element's loop has only that element's state.
void StorageChooser::visit_carried(NodeId id, const Uses& uses) {
  const NodeId step = CarriedNode(graph_, id).step();
  const auto is_own = [&](ContextId context) { return contexts_.is_body_of(context, step); };
  // A result that has a stack's axis would carry the whole of it.
  if (stacks_.contains(id)) move_loops_to_host(id, kPatched);
  if (!std::ranges::all_of(uses, is_own))
    move_loops_to_host(id, "its body reads a carried value at other indices");
}

const Stack* StorageChooser::stack_of(NodeId result) const {
  const ResultNode member(graph_, result);
  const auto loop = match<LoopNode>(graph_, member.tuple());
  const auto found = loop ? stacks_.find(loop->carries()[member.member()].carried) : stacks_.end();
  return found == stacks_.end() ? nullptr : &found->second;
}

// The axes of a tuple's member that a kernel has loops for.
Nodes StorageChooser::element_axes(NodeId result) const {
  Nodes axes = graph_.axes(result);
  if (const Stack* stack = stack_of(result)) std::erase(axes, stack->axis);
  return axes;
}

// One run of the loop stores its stacks, and the last values that have their elements' axes.
void StorageChooser::store_with_stacks(LoopNode loop, const Nodes& members, const Nodes& axes,
                                       const Uses& uses) {
  KernelLoops loops = loops_for(members[0], uses);
  loops.domain = axes;
  if (!axes.empty()) loops.traversal = {axes.back()};
  loops.traversal.flattens = axes.size() > 1 && !rules_.sizes.is_long(axes.back());
  loops.admits_scans = false;
  move_loops_to_host(loop.id(), "a value in its body is stored");
  const ContextId kernel = contexts_.kernel(loops);
  for (const NodeId member : members) {
    StoredValue& stored = storage_.stored[member] = {kStackedReason, axes, loops.traversal};
    const Stack* stack = stack_of(member);
    if (stack == nullptr) {
      stored.reason = "a loop ends with it";
      continue;
    }
    stored.stacked = stack->axis;
    stored.layout.insert(stored.layout.begin(), stack->axis);
    hand_down({contexts_.enter(kernel, loop)}, stack->value);
    if (fills_every_row(graph_, loop, *stack)) continue;
    KernelLoops rows = loops;
    rows.domain.push_back(stack->axis);
    hand_down({contexts_.kernel(rows)}, loop.carries()[ResultNode(graph_, member).member()].init);
  }
  enter_loop(loop, axes, {kernel});
}

void StorageChooser::enter_loop(LoopNode loop, const Nodes& axes, const Uses& uses) {
  // Each step would pay for the idle lanes of a wide vector. The answer bounds their number.
  if (axes.size() == 1 && !measures_.is_cheap_loop(loop.id())) rules_.sizes.length(axes[0]);
  Uses body;
  for (const ContextId context : uses) body.push_back(contexts_.enter(context, loop));
  hand_down(uses, loop.count());
  for (const LoopCarry carry : loop.carries()) {
    if (!lies_within(graph_, carry.carried, axes)) continue;
    hand_down(uses, carry.init);
    hand_down(body, carry.next);
  }
}

// Only a stack can be patched inside a kernel. For any other tensor, every element would run the
// whole loop to catch the one step that writes it.
void StorageChooser::find_patches(LoopNode loop) {
  Nodes stacks;
  for (const LoopCarry carry : loop.carries()) {
    const std::optional<Patch> patch = as_patch(graph_, carry.next);
    if (!patch) continue;
    const std::optional<Stack> stack = as_stack(graph_, carry.carried, patch->traced);
    // To copy what an outer loop carries could take far longer than to write a few of its rows.
    if (!stack || is_read_in_body(graph_, loop, carry.carried, *stack) ||
        (lies_in_loop(graph_, carry.init) && !fills_every_row(graph_, loop, *stack))) {
      move_loops_to_host(carry.carried, kPatched);
      continue;
    }
    stacks.push_back(carry.carried);
    stacks_[carry.carried] = *stack;
    storage_.stacks[carry.next] = patch->traced;
  }
  // A single chain does better in a serial loop, whose draws are made ahead.
  const auto fills_lanes = [&](LoopCarry carry) {
    Nodes axes = graph_.axes(carry.carried);
    if (stacks_.contains(carry.carried)) std::erase(axes, stacks_.at(carry.carried).axis);
    return rules_.sizes.exceeds(axes, kLongestShort);
  };
  if (!stacks.empty() && std::ranges::none_of(loop.carries(), fills_lanes))
    move_loops_to_host(stacks[0], kPatched);
}

// A carried tensor that an inner loop goes on with keeps its layout there, so that it need not be
// copied. Otherwise its fastest axis is the longest of those that its slices run along.
Nodes StorageChooser::carried_layout(const LoopCarry& carry) const {
  const Nodes axes = graph_.axes(carry.carried);
  const std::optional<Patch> first = as_patch(graph_, carry.init);
  const auto outer = storage_.stored.find(first ? first->base : carry.init);
  if (outer != storage_.stored.end() && graph_.axes(outer->first) == axes)
    return outer->second.layout;
  Nodes whole = axes;
  const std::optional<Patch> patch = as_patch(graph_, carry.next);
  if (patch) {
    for (const AxisBinding binding : patch->writes[0].slice) {
      if (graph_.axes(binding.index).empty()) std::erase(whole, binding.axis);
    }
  }
  // A scatter sees its tensor flattened.
  const auto view = match<AtNode>(graph_, patch ? patch->base : carry.next);
  if (whole.empty() || (view && graph_.op(view->value()) == Op::Scatter)) return axes;
  return with_fastest(axes, traversals_.longest(whole));
}

void StorageChooser::fill_part(NodeId with, KernelLoops loops, const Nodes& domain,
                               const Nodes& order) {
  loops.domain = domain;
  if (domain.size() > 1) loops.traversal = traversals_.along(order.back());
  const bool follows_layout = domain.size() > 1 && loops.traversal.length != Length::Short;
  fill_from(with, loops, follows_layout ? Nodes{} : order);
}

void StorageChooser::fill_carried(NodeId value, const KernelLoops& loops, const Nodes& layout) {
  const std::optional<Patch> patch = as_patch(graph_, value);
  fill_part(patch ? patch->base : value, loops, loops.domain, layout);
  for (const Patch::Write& write : patch ? patch->writes : std::vector<Patch::Write>()) {
    for (const auto [axis, index] : write.slice) {
      if (graph_.axes(index).empty())
        fill_from(index, {.steps = loops.steps, .generation = loops.generation});
    }
    fill_part(write.value, loops, write.within(graph_, loops.domain), write.within(graph_, layout));
  }
}

void StorageChooser::visit_host_loop(LoopNode loop, const Uses& uses) {
  move_loops_to_host(loop.id(), "it holds a loop that runs from the host");
  KernelLoops before{.steps = steps_around(graph_, loop.id()),
                     .generation = contexts_.generation(uses) + 1};
  fill_from(loop.count(), before);
  for (const LoopCarry carry : loop.carries()) {
    const Nodes layout = carried_layout(carry);
    storage_.stored[carry.carried] = {"a loop carries it", layout};
    before.domain = graph_.axes(carry.carried);
    KernelLoops inside = before;
    inside.steps.push_back(loop.step());
    if (const auto found = stacks_.find(carry.carried);
        found != stacks_.end() && fills_every_row(graph_, loop, found->second)) {
      const Stack& stack = found->second;
      const Patch::Write row{{{stack.axis, stack.row}}};
      storage_.stored[carry.carried].stacked = stack.axis;
      fill_part(stack.value, inside, row.within(graph_, inside.domain), row.within(graph_, layout));
      continue;
    }
    fill_carried(carry.init, before, layout);
    if (carry.next != carry.init) fill_carried(carry.next, inside, layout);
  }
}

}  // namespace catenc::codegen
