#include "codegen/gpu/host_finish.h"

#include <algorithm>
#include <utility>

#include "aasm/graph/walk.h"
#include "codegen/gpu/accesses.h"

namespace catenc::codegen {
namespace {

bool touches_only_cells(const Plan& plan, const Block& block) {
  const Accesses accesses = accesses_of(*plan.program.graph, block);
  const auto in_cell = [&](Memory memory) { return is_cell(plan, memory); };
  return std::ranges::all_of(accesses.reads, in_cell) &&
         std::ranges::all_of(accesses.writes, in_cell);
}

void add_cells_of(const std::vector<HostStep>& steps, std::set<BufferId>& cells) {
  for (const HostStep& step : steps) {
    std::visit(
        Match{[&](const Test& test) {
                cells.insert(test.failed);
                cells.insert(test.values.begin(), test.values.end());
              },
              [&](const Allocate& own) { cells.insert(own.extents.begin(), own.extents.end()); },
              [&](const Swap& swap) { cells.insert({swap.first, swap.second}); },
              [&](const Repeat& repeat) {
                cells.insert({repeat.count, repeat.go});
                add_cells_of(repeat.body, cells);
              },
              [](const Compute&) {}, [](const Release&) {}, [](const Launch&) {}},
        step.action);
  }
}

// Dead store elimination. A finish stores each total in a cell, even if it alone uses the value.
void drop_unread_cells(LoweredPlan& lowered) {
  const Plan& plan = lowered.plan;
  std::set<BufferId> read;
  add_cells_of(plan.steps, read);
  const auto add_reads = [&](const Block& block) {
    for (const Memory memory : accesses_of(*plan.program.graph, block).reads) {
      if (!memory.is_local) read.insert(memory.number);
    }
  };
  std::ranges::for_each(lowered.host_scalars, add_reads);
  for (const Blueprint& kernel : lowered.kernels) {
    for (const Block* block : {&kernel.prepare, &kernel.body, &kernel.finish}) add_reads(*block);
  }
  for (Blueprint& kernel : lowered.kernels) {
    std::erase_if(kernel.finish, [&](const Statement& statement) {
      const auto* write = std::get_if<Write>(&statement.action);
      return write != nullptr && !write->to.is_local &&
             plan.buffers[write->to.number].role == Role::Cell && !read.contains(write->to.number);
    });
  }
}

// Takes out the store of the counter, unless it needs an array, and returns it with its Lets.
Block take_counter(const Plan& plan, Block& finish) {
  const auto store = std::ranges::find_if(finish, [&](const Statement& statement) {
    const auto* write = std::get_if<Write>(&statement.action);
    return write != nullptr && !write->to.is_local &&
           plan.buffers[write->to.number].role == Role::Counter;
  });
  if (store == finish.end()) return {};
  const aasm::Graph& graph = *plan.program.graph;
  const Nodes needed = aasm::reachable(graph, {&std::get<Write>(store->action).value, 1});
  if (std::ranges::any_of(needed, [&](NodeId id) { return graph.op(id) == aasm::Op::Var; }))
    return {};
  Block taken;
  std::copy_if(finish.begin(), store, std::back_inserter(taken), [&](const Statement& statement) {
    const auto* let = std::get_if<Let>(&statement.action);
    return let != nullptr && std::ranges::binary_search(needed, let->node);
  });
  taken.push_back(*store);
  if (!touches_only_cells(plan, taken)) return {};
  finish.erase(store);
  return taken;
}

void move_finishes(LoweredPlan& lowered, std::vector<HostStep>& steps) {
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (auto* repeat = std::get_if<Repeat>(&step->action)) move_finishes(lowered, repeat->body);
    const auto* launch = std::get_if<Launch>(&step->action);
    if (launch == nullptr) continue;
    Block& finish = lowered.kernels[launch->kernel].finish;
    Block moved = touches_only_cells(lowered.plan, finish) ? std::exchange(finish, {})
                                                           : take_counter(lowered.plan, finish);
    if (moved.empty()) continue;
    step = steps.insert(step + 1, {Compute{lowered.host_scalars.size()}});
    lowered.host_scalars.push_back(std::move(moved));
  }
}

}  // namespace

LoweredPlan finish_on_host(LoweredPlan lowered) {
  drop_unread_cells(lowered);
  move_finishes(lowered, lowered.plan.steps);
  return lowered;
}

}  // namespace catenc::codegen
