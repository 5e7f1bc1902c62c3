#include "codegen/lower/lower.h"

#include <algorithm>

#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/lower/cost.h"
#include "codegen/lower/hoist.h"
#include "codegen/lower/legalize.h"
#include "codegen/lower/loop_order.h"
#include "codegen/lower/naming.h"
#include "codegen/lower/nest.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A nest that is known to cost fewer scalar operations than this is not shared between threads.
constexpr double kSmallNest = 1 << 18;

void unshare(Block& block) {
  for (Statement& statement : block) {
    if (auto* loop = std::get_if<For>(&statement.action)) {
      loop->shared.reset();
      unshare(loop->body);
    }
  }
}

class Lowerer {
 public:
  Lowerer(Plan& plan, const Target& target, const FoldPass& fold)
      : plan_(plan), graph_(*plan.program.graph), facts_(graph_), target_(target), fold_(fold) {
    for (const auto& [step, cell] : plan.step_cells) {
      host_steps_ = bind(host_steps_, step, load_cell(cell));
    }
  }

  // A block that stores scalars. One that loads an earlier one is handed its value, since a Load
  // must not read what its block writes.
  Block scalars(const std::vector<Store>& stores, std::vector<Local>& locals) {
    Builder out(graph_, locals);
    Inliner inliner(out, facts_);
    for (const Store& store : stores) {
      const Value value = inliner.value(store.value, host_steps_);
      out.write({false, store.buffer}, inliner.value(store.offset, host_steps_), value);
      if (plan_.buffers[store.buffer].role != Role::Input) {
        inliner.define(load_cell(store.buffer).id, {}, {value});
      }
    }
    return optimise(out.take());
  }

  Blueprint kernel(const Kernel& kernel, std::size_t number) {
    Blueprint blueprint;
    if (!kernel.nest.stores.empty()) add_body(kernel.nest, blueprint);
    blueprint.finish = scalars(kernel.finish, blueprint.locals);
    blueprint.name = name_kernel(plan_, number, blueprint);
    return blueprint;
  }

 private:
  Value load_cell(BufferId cell) {
    return {&graph_, graph_.make(Op::Load, plan_.buffers[cell].type,
                                 {graph_.constant(DType::I64, 0)}, cell)};
  }

  // The passes that follow inlining.
  Block optimise(Block block) {
    transform(block, [&](const Nodes& roots) {
      verify_after("lowering", graph_, roots);
      const Nodes folded = fold(roots);
      const Nodes legal = legalize(graph_, facts_, folded, target_);
      return legal == folded ? legal : fold(legal);
    });
    return hoist(graph_, block);
  }

  Nodes fold(const Nodes& roots) {
    Nodes folded = fold_(roots);
    verify_after("folding a blueprint", graph_, folded);
    return folded;
  }

  // Whether the block divides the index of a collapsed loop, to get back one of its axes.
  bool divides(const Block& block, NodeId step) const {
    return std::ranges::any_of(reachable(graph_, nodes_of(block)), [&](NodeId id) {
      return (graph_.op(id) == Op::Row || graph_.op(id) == Op::Col) &&
             graph_.operand(id, 0) == step;
    });
  }

  bool is_strided(const Nest& nest) const {
    Nodes offsets;
    for (const Store& store : nest.stores) offsets.push_back(store.offset);
    return std::ranges::any_of(reachable(graph_, offsets),
                               [&](NodeId id) { return graph_.op(id) == Op::Stride; });
  }

  void add_body(const Nest& nest, Blueprint& blueprint) {
    const LoopOrder order = choose_loop_order(plan_, facts_, nest);
    // Collapses as many of the last axes as leaves no division behind. A strided array with no
    // dense axis is reached lane by lane anyway, and its last axis may be short, so there all are
    // collapsed.
    const bool may_collapse = order.lanes && !order.sequential && !order.is_dense;
    for (std::size_t collapsed = may_collapse ? nest.domain.size() : 1;; --collapsed) {
      blueprint.locals.clear();
      Builder out(graph_, blueprint.locals);
      Inliner inliner(out, facts_);
      const WrittenNest written = write_nest(inliner, nest, order, collapsed, host_steps_);
      Block body = out.take();
      if (collapsed > 1 && !is_strided(nest) && divides(body, *written.lanes_step)) continue;
      blueprint.body = optimise(std::move(body));
      return share_loops(written.parallel, blueprint);
    }
  }

  // Lets threads share the loops, unless they are too small to gain from it.
  void share_loops(const std::vector<WrittenNest::ParallelLoop>& loops, Blueprint& blueprint) {
    blueprint.cost = cost_of(graph_, facts_, blueprint.body);
    double total = blueprint.cost;
    for (const auto& [count, grain] : loops)
      total *= to_double(DType::I64, facts_.of(count.id).high);
    if (total < kSmallNest) return unshare(blueprint.body);
    std::vector<Store> counts;
    for (const auto& [count, grain] : loops) {
      const BufferId cell = plan_.add_buffer(Role::Cell, DType::I64);
      blueprint.shared.push_back({cell, grain});
      counts.push_back({cell, like(count, 0).id, count.id});
    }
    blueprint.prepare = scalars(counts, blueprint.locals);
  }

  Plan& plan_;
  Graph& graph_;
  Facts facts_;
  const Target& target_;
  const FoldPass& fold_;
  Bindings host_steps_;  // the Step of each host loop, bound to a Load of its cell
};

}  // namespace

LoweredPlan lower(Plan plan, const Target& target, const FoldPass& fold) {
  LoweredPlan lowered{std::move(plan)};
  Lowerer lowerer(lowered.plan, target, fold);
  for (const std::vector<Store>& stores : lowered.plan.host_scalars) {
    std::vector<Local> none;
    lowered.host_scalars.push_back(lowerer.scalars(stores, none));
  }
  for (const Kernel& kernel : lowered.plan.kernels) {
    lowered.kernels.push_back(lowerer.kernel(kernel, lowered.kernels.size()));
  }
  return lowered;
}

}  // namespace catenc::codegen
