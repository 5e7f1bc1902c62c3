#include "codegen/lower/serial.h"

#include <algorithm>

#include "aasm/graph/walk.h"
#include "codegen/analysis/stacks.h"
#include "codegen/lower/nest.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

class SerialWriter {
 public:
  SerialWriter(Builder& out, Facts& facts, const Plan& plan, std::vector<Store> stores)
      : out_(out), facts_(facts), plan_(plan) {
    const Nodes values = values_of(stores);
    std::set<BufferId> written;
    for (const Store& store : stores) {
      if (!plan.buffers[store.buffer].is_in_frame()) written.insert(store.buffer);
    }
    for (const NodeId id : reachable(out.graph(), values)) {
      if (out.graph().op(id) == Op::Load && written.contains(out.graph().imm(id)))
        memory_.changing.insert(out.graph().imm(id));
    }
    forget();
  }

  // Within a loop, a cell is written only when the outermost one ends.
  void write(const Store& store, const Bindings& steps, bool is_in_loop) {
    if (stack_stored_as(out_.graph(), store.value, {}))
      return write_whole({.stores = {store}}, steps);
    const Value value = inliner_->value(store.value, steps);
    const bool is_cell = plan_.buffers[store.buffer].role == Role::Cell;
    if (is_cell) memory_.cells[store.buffer] = value;
    if (!is_cell || !is_in_loop)
      out_.write({false, store.buffer}, inliner_->value(store.offset, steps), value);
    if (memory_.changing.contains(store.buffer)) forget();
  }

  void write(const SerialLoop& loop, const Bindings& steps, bool is_in_loop) {
    std::vector<Swap> swaps = loop.swaps;
    const auto go = std::ranges::find(swaps, loop.go, &Swap::first);
    const bool has_go = go != swaps.end();
    if (has_go) std::iter_swap(swaps.begin(), go);
    Values first;
    for (const Swap& swap : swaps) first.push_back(cell(swap.first));
    const Value count = has_go ? cell(loop.count) : select(cell(loop.go), cell(loop.count), 0);
    const Values last = out_.carrying(count, first, has_go, [&](Value step, const Values& state) {
      for (std::size_t k = 0; k < swaps.size(); ++k) memory_.cells[swaps[k].first] = state[k];
      const Bindings inner = bind(steps, loop.step, step);
      out_.keeping_order([&] {
        forget();
        for (const SerialLoop::Part& part : loop.body)
          std::visit([&](const auto& action) { write(action, inner, true); }, part.action);
      });
      Values next;
      for (const Swap& swap : swaps) next.push_back(cell(swap.second));
      return next;
    });
    forget();
    for (std::size_t k = 0; k < swaps.size(); ++k) {
      memory_.cells[swaps[k].first] = last[k];
      if (!is_in_loop) out_.write({false, swaps[k].first}, out_.index(0), last[k]);
    }
  }

 private:
  void write(const Nest& nest, const Bindings& steps, bool is_in_loop) {
    if (nest.domain.empty() && out_.graph().op(nest.stores[0].value) != Op::Scatter) {
      for (const Store& store : nest.stores) write(store, steps, is_in_loop);
      return;
    }
    write_whole(nest, steps);
  }

  void write_whole(const Nest& nest, const Bindings& steps) {
    write_nest(*inliner_, nest, steps, Sharing::None);
    forget();
  }

  Value cell(BufferId buffer) {
    Graph& graph = out_.graph();
    const NodeId load =
        graph.make(Op::Load, plan_.buffers[buffer].type, {out_.index(0).id}, buffer);
    return inliner_->value(load, {});
  }

  // What has been inlined may have read memory that has changed since.
  void forget() { inliner_.emplace(out_, facts_, plan_.bounds, &memory_); }

  Builder& out_;
  Facts& facts_;
  const Plan& plan_;
  WrittenMemory memory_;
  std::optional<Inliner> inliner_;
};

}  // namespace

void write_serial(Builder& out, Facts& facts, const Plan& plan,
                  const std::optional<SerialLoop>& loop, const std::vector<Store>& stores,
                  const Bindings& steps) {
  std::vector<Store> all = loop ? stores_of(*loop) : std::vector<Store>();
  all.insert(all.end(), stores.begin(), stores.end());
  SerialWriter writer(out, facts, plan, std::move(all));
  if (loop) writer.write(*loop, steps, false);
  for (const Store& store : stores) writer.write(store, steps, false);
}

}  // namespace catenc::codegen
