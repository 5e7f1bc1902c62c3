#include "codegen/lower/lower.h"

#include <algorithm>

#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "codegen/lower/hoist.h"
#include "codegen/lower/indexing.h"
#include "codegen/lower/legalize.h"
#include "codegen/lower/loop_order.h"
#include "codegen/lower/naming.h"
#include "codegen/lower/reorder.h"
#include "codegen/lower/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A nest that is known to cost fewer scalar operations than this is not shared between threads.
constexpr double kSmallNest = 1 << 18;

// The steps assumed of a loop whose count is unknown, and of one that stops itself.
constexpr double kUsualCount = 256;
constexpr double kUsualAttempts = 2;

double cost_of(const Graph& graph, Facts& facts, const Block& block) {
  double cost = 0;
  for (const Statement& statement : block) {
    const auto* loop = std::get_if<For>(&statement.action);
    if (loop == nullptr) {
      cost += 1;
      continue;
    }
    const NodeId count = graph.operand(loop->step, 0);
    const double most = std::max(to_double(DType::I64, facts.of(count).high), 0.0);
    const bool is_known = most < 0x1p40;
    const double steps = loop->shared               ? 1
                         : loop->has_go && is_known ? std::min(most, kUsualAttempts)
                         : is_known                 ? most
                                                    : kUsualCount;
    cost += steps * cost_of(graph, facts, loop->body);
  }
  return cost;
}

void unshare(Block& block) {
  for (Statement& statement : block) {
    if (auto* loop = std::get_if<For>(&statement.action)) {
      loop->shared.reset();
      unshare(loop->body);
    }
  }
}

// Writes a nest's loops, with its last `merged` axes as one loop.
class NestWriter {
 public:
  NestWriter(Inliner& inliner, const Nest& nest, LoopOrder order, std::size_t merged)
      : inliner_(inliner), out_(inliner.builder()), nest_(nest), order_(std::move(order)) {
    if (merged > 1) {
      order_.outer.assign(nest.domain.begin(),
                          nest.domain.end() - static_cast<std::ptrdiff_t>(merged));
      order_.inner.clear();
      lanes_.assign(nest.domain.end() - static_cast<std::ptrdiff_t>(merged), nest.domain.end());
    } else if (order_.lanes) {
      lanes_ = {*order_.lanes};
    }
  }

  void write(const Bindings& bindings) { outer_loops(0, bindings); }

  // The count, as a node of the nest, and the grain of each loop that threads could share.
  std::vector<std::pair<Value, std::int64_t>> shared;
  std::optional<NodeId> flat;  // the Step of the lanes loop

 private:
  Value extent(NodeId axis, const Bindings& bindings) {
    return inliner_.value(out_.graph().operand(axis, 0), bindings);
  }

  // Returns the number of steps over all the axes.
  Value share(NodeSpan axes, std::int64_t grain, const Bindings& bindings) {
    Value count = Value{&out_.graph(), axes[0]}.operand(0);
    for (const NodeId axis : axes.subspan(1)) count = count * Value{count.graph, axis}.operand(0);
    shared.emplace_back(count, grain);
    return inliner_.value(count.id, bindings);
  }

  void outer_loops(std::size_t k, const Bindings& bindings) {
    if (k < order_.outer.size()) {
      const Value count = share({&order_.outer[k], 1}, 1, bindings);
      const auto body = [&](Value step) {
        outer_loops(k + 1, bind(bindings, order_.outer[k], step));
      };
      return out_.serial(count, body, k);
    }
    if (lanes_.empty()) return innermost(bindings);
    Values shape;
    for (const NodeId axis : lanes_) shape.push_back(extent(axis, bindings));
    const auto body = [&](Value step) {
      flat = step.id;
      const Values index = lanes_.size() == 1 ? Values{step} : unravel(step, shape);
      Bindings inner = bindings;
      for (std::size_t j = 0; j < lanes_.size(); ++j) inner = bind(inner, lanes_[j], index[j]);
      inner_loops(0, inner);
    };
    out_.lanes(share(lanes_, kGrain, bindings), body, k);
  }

  void inner_loops(std::size_t k, const Bindings& bindings) {
    if (k == order_.inner.size()) return innermost(bindings);
    out_.serial(extent(order_.inner[k], bindings),
                [&](Value step) { inner_loops(k + 1, bind(bindings, order_.inner[k], step)); });
  }

  void innermost(const Bindings& bindings) {
    const Op op = out_.graph().op(nest_.stores[0].value);
    if (op == Op::Sort) return lower_sort(inliner_, nest_, bindings);
    if (op == Op::Scatter) return lower_scatter(inliner_, nest_.stores[0], bindings);
    Nodes nodes;
    for (const Store& store : nest_.stores) nodes.insert(nodes.end(), {store.offset, store.value});
    const auto store_all = [&](Value, const Values& built) {
      for (std::size_t k = 0; k < nest_.stores.size(); ++k) {
        out_.write({false, nest_.stores[k].buffer}, built[2 * k], built[2 * k + 1]);
      }
    };
    if (!order_.walked) return store_all({}, inliner_.values(nodes, bindings));
    const Walk walk(inliner_, *order_.walked, extent(*order_.walked, bindings), nodes, bindings);
    walk.each_chunk([&](const Walk::Chunk& chunk) { walk.in_any_order(chunk, store_all); });
  }

  Inliner& inliner_;
  Builder& out_;
  const Nest& nest_;
  LoopOrder order_;
  Nodes lanes_;
};

class Lowerer {
 public:
  Lowerer(Plan& plan, const Target& target, const FoldPass& fold)
      : plan_(plan), graph_(*plan.program.graph), facts_(graph_), target_(target), fold_(fold) {
    for (const auto& [step, cell] : plan.step_cells) {
      host_steps_ = bind(host_steps_, step, load_cell(cell));
    }
  }

  // Later stores read the values of earlier ones, not the memory.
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
    return polish(out.take());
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

  Block polish(Block block) {
    transform(block, fold_);
    transform(block, [&](const Nodes& roots) {
      const Nodes legal = legalize(graph_, facts_, roots, target_);
      return legal == roots ? legal : fold_(legal);
    });
    return place(graph_, block);
  }

  // Whether the block needs an axis that was merged into the loop over `flat`.
  bool unravels(Block& block, NodeId flat) {
    bool found = false;
    transform(block, [&](const Nodes& roots) {
      for (const NodeId id : reachable(graph_, roots)) {
        found |=
            (graph_.op(id) == Op::Row || graph_.op(id) == Op::Col) && graph_.operand(id, 0) == flat;
      }
      return roots;
    });
    return found;
  }

  bool is_strided(const Nest& nest) const {
    Nodes offsets;
    for (const Store& store : nest.stores) offsets.push_back(store.offset);
    return std::ranges::any_of(reachable(graph_, offsets),
                               [&](NodeId id) { return graph_.op(id) == Op::Stride; });
  }

  void add_body(const Nest& nest, Blueprint& blueprint) {
    const LoopOrder order = choose_loop_order(plan_, facts_, nest);
    // Merges as many of the last axes as leaves no division behind. A strided array with no
    // dense axis is reached lane by lane anyway, and its last axis may be short, so it merges them
    // all.
    const bool may_merge = order.lanes && !order.walked && !order.is_dense;
    for (std::size_t merged = may_merge ? nest.domain.size() : 1;; --merged) {
      blueprint.locals.clear();
      Builder out(graph_, blueprint.locals);
      Inliner inliner(out, facts_);
      NestWriter writer(inliner, nest, order, merged);
      writer.write(host_steps_);
      Block body = out.take();
      if (merged > 1 && !is_strided(nest) && unravels(body, *writer.flat)) continue;
      blueprint.body = polish(std::move(body));
      return share_loops(writer.shared, blueprint);
    }
  }

  void share_loops(const std::vector<std::pair<Value, std::int64_t>>& loops, Blueprint& blueprint) {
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
  Bindings host_steps_;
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
