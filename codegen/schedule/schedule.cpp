#include "codegen/schedule/schedule.h"

#include <algorithm>

#include "aasm/graph/verify.h"
#include "codegen/rewrite/branches.h"
#include "codegen/rewrite/equal_sizes.h"
#include "codegen/rewrite/lockstep.h"
#include "codegen/rewrite/merge.h"
#include "codegen/rewrite/merge_sorts.h"
#include "codegen/rewrite/parallel_scans.h"
#include "codegen/rewrite/patches.h"
#include "codegen/rewrite/predication.h"
#include "codegen/rewrite/selection.h"
#include "codegen/rewrite/short_sorts.h"
#include "codegen/rewrite/small_arrays.h"
#include "codegen/rewrite/stack_axes.h"
#include "codegen/schedule/coalesce.h"
#include "codegen/schedule/cut.h"
#include "codegen/schedule/remarks.h"
#include "codegen/schedule/rematerialise.h"
#include "codegen/schedule/serial_work.h"
#include "codegen/schedule/split.h"
#include "codegen/schedule/spread.h"
#include "codegen/schedule/steps.h"
#include "codegen/schedule/tiles.h"

namespace catenc::codegen {
namespace {

// To give up one store may bring on another. After this many tries, none that needs tiles is made.
constexpr int kMostTries = 6;

// Cuts save compile time, which is not worth a temporary of more elements than this.
constexpr double kMostCutElements = 1 << 26;

Nodes values_of(const Jobs& jobs) {
  Nodes values;
  for (const Job& job : jobs.list) {
    for (const Store& store : job.nest.stores)
      values.insert(values.end(), {store.offset, store.value});
  }
  return values;
}

// The values that need tiles, and got none.
std::set<NodeId> left_whole(const Jobs& jobs) {
  std::set<NodeId> whole;
  for (const auto& [buffer, layout] : jobs.arrays) {
    if (layout.needs_tiles) whole.insert(*layout.needs_tiles);
  }
  return whole;
}

bool has_vast_temporary(const Jobs& jobs, SizeHints& sizes) {
  return std::ranges::any_of(jobs.arrays, [&](const auto& array) {
    const auto& [buffer, layout] = array;
    const bool is_whole = layout.index == layout.axes;
    return jobs.plan.buffers[buffer].role == Role::Temporary && is_whole &&
           sizes.exceeds_now(layout.axes, kMostCutElements);
  });
}

struct Attempt {
  Plan plan;
  bool is_wasteful;  // it has a vast temporary, where cuts could be the cause
};

Attempt plan_for(const aasm::Program& program, SizeHints& sizes, const Machine& machine,
                 LongBodies long_bodies) {
  // A value that is only worth storing in tiles may turn out to lie in no region. It is then tried
  // with fewer readers, and at last not stored.
  std::set<NodeId> shared;
  std::set<NodeId> untiled;
  for (int tries = 1;; ++tries) {
    const auto may_tile = [&](NodeId id) { return tries < kMostTries && !untiled.contains(id); };
    Plan plan{.program = program, .threads = machine.threads, .is_for_gpu = machine.is_gpu};
    const StorageChoices storage = choose_storage(program, sizes, may_tile, long_bodies);
    Jobs jobs = cut_into_jobs(plan, storage, sizes);
    rematerialise(jobs, shared);
    aasm::verify_after("cutting into jobs", jobs.graph, values_of(jobs));
    tile_regions(jobs, sizes, machine);
    const std::set<NodeId> whole = left_whole(jobs);
    for (const NodeId id : whole) (shared.contains(id) ? untiled : shared).insert(id);
    if (!whole.empty()) continue;

    const bool is_long = storage.has_cuts || long_bodies == LongBodies::Whole;
    const bool is_wasteful = is_long && has_vast_temporary(jobs, sizes);
    if (machine.is_gpu) {
      isolate_serial_work(jobs, sizes);
      spread_costly_elements(jobs, sizes);
    }
    split_long_jobs(jobs, sizes, machine);
    coalesce_copies(jobs);
    plan.remarks = remarks_on(jobs, sizes);
    write_steps(jobs, sizes);
    plan.bounds = sizes.bounds();
    return {std::move(plan), is_wasteful};
  }
}

}  // namespace

Plan schedule(const aasm::Program& source, SizeHints& sizes, const Machine& machine) {
  aasm::Program program = unify_equal_sizes(source);
  program = step_together(unroll_small_arrays(program, sizes));
  if (machine.is_gpu) program = unroll_mixed_arrays(program, sizes);
  program = skip_untaken_branches(predicate_writes(program), sizes);
  program = select_statistics(program, sizes, machine);
  program = count_short_sorts(program, sizes);
  if (machine.is_gpu) program = scan_in_parallel(sort_by_merging(program, sizes), sizes);
  program = merge_reductions(program);
  program = normalise_patches(align_stacks(program));

  Attempt cut = plan_for(program, sizes, machine, LongBodies::Cut);
  if (!cut.is_wasteful) return std::move(cut.plan);
  Attempt whole = plan_for(program, sizes, machine, LongBodies::Whole);
  return std::move(whole.is_wasteful ? cut.plan : whole.plan);
}

}  // namespace catenc::codegen
