#include "codegen/schedule/subtrees.h"

#include <array>
#include <functional>
#include <utility>

#include "codegen/analysis/positions.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The place of the highest bit of a positive x. It may be one more if x is just below a power of
// two above 2^53.
Value highest_bit(Value x) { return (bitcast(cast(x, DType::F64), DType::I64) >> 52) - 1023; }
Value lowest_bit(Value x) { return highest_bit(x & -x); }

// An axis with a place for each bit of x.
Value levels_of(Plan& plan, Value x) {
  const Value count = max(highest_bit(max(x, 1)), 0) + 1;
  plan.part_lengths[count.id] = "levels";
  return axis(kLevelPosition, count);
}

// The state after `count` steps, at each point of the domain.
Values stepped(Value count, const Values& first, const Nodes& domain,
               const std::function<Values(Value step, const Values& state)>& body) {
  Graph& graph = *count.graph;
  const Value step = new_step(count);
  const Value goes = constant(graph, DType::Bool, 1);
  std::vector<aasm::Carry> carries{{carried(step, 0, DType::Bool, {}), goes, goes}};
  Values state;
  for (const Value init : first)
    state.push_back(carried(step, state.size() + 1, init.type(), values(graph, domain)));
  const Values next = body(step, state);
  for (std::size_t k = 0; k < state.size(); ++k) carries.push_back({state[k], first[k], next[k]});
  const Values last = close_loop(step, carries);
  return {last.begin() + 1, last.end()};
}

}  // namespace

void combine_as_they_come(Jobs& jobs, JobId total, JobId states, Value batches) {
  Job& job = jobs.list[total];
  const Job& leaf = jobs.list[states];
  const Reducer& reducer = reduction_of(jobs.graph, job).value().reducer();
  const Nodes& domain = job.nest.domain;
  const Value levels = levels_of(jobs.plan, batches);

  std::vector<BufferId> waiting;
  Values own;
  for (const Store& store : leaf.nest.stores) {
    Nodes layout = domain.empty() ? domain : jobs.arrays.at(store.buffer).axes;
    layout.insert(layout.begin(), levels.id);
    own.push_back(jobs.load(store.buffer));
    waiting.push_back(jobs.new_buffer(own.back().type(), layout));
  }
  const auto waiting_at = [&](Value level) {
    Values state;
    for (const BufferId buffer : waiting)
      state.push_back(at(jobs.load(buffer), std::array{Binding{levels, level}}));
    return state;
  };

  const Value ones = lowest_bit(jobs.value(jobs.list[leaf.loop.value()].step) + 1);
  const Values joined = stepped(ones, own, domain, [&](Value level, const Values& state) {
    return reducer.combined(waiting_at(level), state);
  });
  Job joining{.loop = leaf.loop,
              .nest = {domain, {}, job.nest.traversal},
              .after = {states},
              .slice = {{levels, ones}}};
  for (std::size_t k = 0; k < waiting.size(); ++k) {
    joining.nest.stores.push_back({waiting[k],
                                   jobs.offset(waiting[k], joining.slice),
                                   joined[k].id,
                                   {"it joins the batches' states"}});
  }
  job.after.push_back(jobs.add(std::move(joining)));

  const Value first = lowest_bit(batches);
  const auto join_if_waiting = [&](Value step, Values state) {
    const Value level = first + 1 + step;
    const Values both = reducer.combined(waiting_at(level), state);
    for (std::size_t k = 0; k < state.size(); ++k)
      state[k] = select((batches >> level & 1) != 0, both[k], state[k]);
    return state;
  };
  const Values all =
      stepped(highest_bit(batches) - first, waiting_at(first), domain, join_if_waiting);
  for (Store& store : job.nest.stores)
    store.value = all[ResultNode(jobs.graph, store.value).member()].id;
}

void lay_out_waiting_bins(Jobs& jobs, Job& job, Value elements) {
  Nest& nest = job.nest;
  if (nest.scratch.empty()) return;
  Nodes layout = nest.domain;  // it ends with the bins
  layout.insert(layout.end() - 1, levels_of(jobs.plan, max(elements - 1, 0) / kChunk).id);
  for (const BufferId scratch : nest.scratch) jobs.lay_out(scratch, layout);
  nest.scratch_row = jobs.offset(nest.scratch[0]);
}

}  // namespace catenc::codegen
