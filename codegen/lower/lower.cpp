#include "codegen/lower/lower.h"

#include <algorithm>

#include "aasm/graph/verify.h"
#include "codegen/lower/cost.h"
#include "codegen/lower/hoist.h"
#include "codegen/lower/legalize.h"
#include "codegen/lower/lookahead.h"
#include "codegen/lower/naming.h"
#include "codegen/lower/nest.h"
#include "codegen/lower/refill.h"
#include "codegen/lower/serial.h"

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

  // A block of scalars for the host, which has no local arrays.
  Block scalars(const std::vector<Store>& stores) {
    std::vector<Local> none;
    Builder out(graph_, none);
    write_serial(out, facts_, plan_, {}, stores, host_steps_);
    return optimise(out.take());
  }

  Blueprint kernel(const Kernel& kernel, std::size_t number) {
    Blueprint blueprint;
    if (!kernel.nest.stores.empty()) add_body(kernel.nest, blueprint);
    Builder out(graph_, blueprint.locals, plan_.is_for_gpu);
    write_serial(out, facts_, plan_, kernel.loop, kernel.finish, host_steps_);
    Block finish = out.take();
    compute_ahead(graph_, finish, blueprint.locals);
    blueprint.finish = optimise(std::move(finish));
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
      // Folding that again may bring a remainder back.
      return legal == folded ? legal : legalize(graph_, facts_, fold(legal), target_);
    });
    return hoist(graph_, block);
  }

  Nodes fold(const Nodes& roots) {
    Nodes folded = fold_(roots);
    verify_after("folding a blueprint", graph_, folded);
    return folded;
  }

  void add_body(const Nest& nest, Blueprint& blueprint) {
    Builder out(graph_, blueprint.locals, plan_.is_for_gpu);
    Inliner inliner(out, facts_, plan_.bounds);
    std::vector<ParallelLoop> parallel = write_nest(inliner, nest, host_steps_, Sharing::Threads);
    Block body = out.take();
    if (target_.has_vectors && has_endless_loop(graph_, body)) {
      transform(body, [&](const Nodes& roots) { return fold(roots); });
      for (const std::size_t k :
           refill_lanes(graph_, body, blueprint.locals, target_, plan_.threads))
        parallel[k] = {count_refill_tiles(parallel[k].count, plan_.threads), 1};
    }
    blueprint.body = optimise(std::move(body));
    share_loops(parallel, blueprint);
  }

  // Lets threads share the loops, unless they are too small to gain from it.
  void share_loops(const std::vector<ParallelLoop>& loops, Blueprint& blueprint) {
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
    blueprint.prepare = scalars(counts);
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
    lowered.host_scalars.push_back(lowerer.scalars(stores));
  }
  for (const Kernel& kernel : lowered.plan.kernels) {
    lowered.kernels.push_back(lowerer.kernel(kernel, lowered.kernels.size()));
  }
  return lowered;
}

}  // namespace catenc::codegen
