#include "codegen/schedule/tiles.h"

#include <algorithm>
#include <utility>

#include "aasm/graph/walk.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/positions.h"
#include "codegen/schedule/flattened.h"
#include "codegen/schedule/path_reads.h"
#include "codegen/schedule/regions.h"
#include "codegen/schedule/split.h"
#include "codegen/schedule/subtrees.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// So that threads end at about the same time.
constexpr std::int64_t kTilesPerThread = 4;

class Tiler {
 public:
  Tiler(Jobs& jobs, JobScope scope, Region region, SizeHints& sizes, const Machine& machine)
      : jobs_(jobs),
        graph_(jobs.graph),
        scope_(scope),
        region_(std::move(region)),
        sizes_(sizes),
        machine_(machine),
        length_(jobs.value(region_.paths)) {}

  // Returns the outermost loop that it adds, if any.
  JobScope run() {
    for (const JobId job : region_.tiled) {
      const std::vector<JobId>& after = jobs_.list[job].after;
      ready_.insert(ready_.end(), after.begin(), after.end());
    }
    for (const JobId job : region_.gathering) compute_elements_in_tiles(job);
    export_carried();
    const JobScope outer = scope_;
    const bool has_batches = std::ranges::any_of(region_.gathered, [&](BufferId buffer) {
      const auto array = jobs_.arrays.find(buffer);
      return array != jobs_.arrays.end() &&
             (array->second.needs_tiles ||
              sizes_.exceeds(array->second.axes, static_cast<double>(machine_.batch_bytes) / 4));
    });
    if (has_batches) add_batches();
    const bool has_tiles = std::ranges::any_of(
        region_.own, [&](BufferId buffer) { return path_axis(buffer).has_value(); });
    if (has_tiles) add_tiles();
    if (scope_ == outer) return std::nullopt;
    for (const JobId job : region_.tiled) jobs_.list[job].loop = scope_;
    for (const JobId job : region_.inner) add_window(jobs_.list[job]);
    return jobs_.lifted(scope_.value(), outer);
  }

 private:
  [[nodiscard]] std::optional<NodeId> path_axis(BufferId buffer) const {
    return array_axis_with(jobs_, buffer, region_.paths);
  }

  [[nodiscard]] bool is_flat(const Job& gathering) const {
    return jobs_.extent(gathered_axis(graph_, gathering)).id != region_.paths;
  }

  JobId add_tiled(BufferId buffer, const Nodes& domain, NodeId with, Reason reason,
                  std::vector<JobId> after) {
    const JobId job = jobs_.fill(scope_, buffer, domain, with, reason);
    jobs_.list[job].after = std::move(after);
    region_.tiled.push_back(job);
    region_.inner.push_back(job);
    return job;
  }

  // A reduction that reads rows of an array would keep that for a whole batch. So the tiles store
  // its elements, which are one for each path.
  void compute_elements_in_tiles(JobId number) {
    Job& job = jobs_.list[number];
    const auto is_wide = [&](BufferId buffer) {
      return region_.gathered.contains(buffer) && path_axis(buffer) &&
             jobs_.arrays.at(buffer).axes.size() > 1;
    };
    if (!job.nest.domain.empty() || is_flat(job) ||
        std::ranges::none_of(jobs_.loads_of(job), is_wide))
      return;
    std::vector<JobId> inputs = job.after;
    std::erase_if(inputs, [&](JobId other) {
      return Jobs::writes_of(jobs_.list[other]).contains(job.nest.stores[0].buffer);
    });
    replace_elements(jobs_, job, std::nullopt, [&](Value element) {
      const Nodes axes = graph_.axes(element.id);
      if (axes.empty() || element.op() == Op::Axis) return element;
      const BufferId buffer = jobs_.new_buffer(element.type(), axes);
      job.after.push_back(
          add_tiled(buffer, axes, element.id, {"a tile hands it to a reduction"}, inputs));
      region_.gathered.insert(buffer);
      region_.has_lanes_on_paths =
          region_.has_lanes_on_paths ||
          find_path_reads(jobs_, {&element.id, 1}, axes[0], region_.paths).has_inner_loop;
      return jobs_.load(buffer);
    });
    std::set<BufferId> still_read;
    for (const JobId other : region_.gathering) still_read.merge(jobs_.loads_of(jobs_.list[other]));
    std::erase_if(region_.gathered, [&](BufferId buffer) {
      return !still_read.contains(buffer) && region_.own.insert(buffer).second;
    });
  }

  // The tiled job that copies out what a loop leaves in a buffer: an output's, if one does already.
  JobId job_that_exports(BufferId own, JobId loop) {
    const Value whole = jobs_.load(own);
    const bool is_gathered = region_.gathered.erase(own) > 0;
    const auto output = std::ranges::find_if(region_.tiled, [&](JobId job) {
      const std::vector<Store>& stores = jobs_.list[job].nest.stores;
      return stores.size() == 1 && jobs_.plan.buffers[stores[0].buffer].role == Role::Output &&
             stores[0].value == whole.id && stores[0].offset == jobs_.offset(own);
    });
    if (!is_gathered && output != region_.tiled.end()) return *output;
    const Nodes layout = jobs_.arrays.at(own).axes;
    const BufferId copy = jobs_.new_buffer(whole.type(), layout);
    if (is_gathered) region_.gathered.insert(copy);
    const JobId writer =
        add_tiled(copy, graph_.axes(whole.id), whole.id, {"it is read after the tiles"}, {loop});
    jobs_.list[writer].nest.traversal.lanes = layout.back();
    return writer;
  }

  // A loop swaps its buffers, so they must be a tile's own. Other readers get a copy.
  void export_carried() {
    std::vector<JobId> others;
    for (JobId job = 0; job < jobs_.list.size(); ++job) {
      if (std::ranges::find(region_.inner, job) == region_.inner.end()) others.push_back(job);
    }
    for (const JobId loop : std::vector(region_.tiled)) {
      for (const Job::Carried& carried : jobs_.list[loop].carried) {
        const BufferId own = carried.current;
        if (!path_axis(own) || !region_.own.insert(own).second) continue;
        const JobId writer = job_that_exports(own, loop);
        const BufferId copy = jobs_.list[writer].nest.stores[0].buffer;
        jobs_.plan.buffers[copy].is_read = true;
        for (const JobId job : others) {
          std::vector<JobId>& after = jobs_.list[job].after;
          if (std::ranges::find(after, loop) != after.end()) after.push_back(writer);
        }
        jobs_.replace_loads(
            [&](NodeId load) -> std::optional<NodeId> {
              if (graph_.imm(load) != own) return std::nullopt;
              return graph_.make(Op::Load, graph_.type(load), graph_.operands(load), copy);
            },
            others);
      }
    }
  }

  // How many paths of these arrays fit so many bytes.
  Value paths_in(std::int64_t bytes, const std::set<BufferId>& buffers) {
    Value each = constant(graph_, DType::F64, 1);
    for (const BufferId buffer : buffers) {
      const std::optional<NodeId> axis = path_axis(buffer);
      if (!axis) continue;
      const ArrayLayout& layout = jobs_.arrays.at(buffer);
      Value own = like(each, size_of(jobs_.plan.buffers[buffer].type));
      for (std::size_t k = 0; k < layout.extents.size(); ++k) {
        const NodeId extent = layout.extents[k];
        const bool is_path = k < layout.axes.size() && layout.axes[k] == axis;
        if (!is_path && graph_.free(extent).empty())
          own = own * cast(jobs_.value(extent), DType::F64);
      }
      each = each + own;
    }
    return cast(static_cast<double>(bytes) / each, DType::I64);
  }

  // Adds a loop over the parts of the current length, and enters it.
  void open_loop(Value span, std::string_view reason) {
    const Value count = jobs_.on_host(scope_, max(length_ - 1, 0) / span + 1, ready_);
    const Value go = jobs_.on_host(scope_, constant(graph_, DType::Bool, 1), ready_);
    const Value step = new_step(count);
    const BufferId cell = jobs_.plan.step_cells[step.id] = jobs_.new_buffer(DType::I64, {});
    scope_ = jobs_.add({.kind = Job::Kind::Repeat,
                        .loop = scope_,
                        .after = host_jobs_among(ready_),
                        .repeat = {cell, graph_.imm(count.id), graph_.imm(go.id), reason},
                        .step = step.id});
    jobs_.list[*scope_].repeat.paths = region_.paths;
    jobs_.plan.part_lengths[span.id] = reason;
    parts_.push_back({step.id, span.id});
    length_ = part_length(length_, step, span);
  }

  [[nodiscard]] std::vector<JobId> host_jobs_among(std::vector<JobId> jobs) const {
    std::erase_if(jobs, [&](JobId job) { return jobs_.list[job].kind != Job::Kind::Host; });
    return jobs;
  }

  // Makes the arrays hold only the part of the paths that the innermost loop is at.
  void narrow(const std::set<BufferId>& buffers) {
    std::map<NodeId, NodeId> loads;
    for (const BufferId buffer : buffers) {
      const std::optional<NodeId> axis = path_axis(buffer);
      if (!axis) continue;
      const NodeId whole = jobs_.load(buffer).id;
      ArrayLayout& layout = jobs_.arrays.at(buffer);
      const auto k =
          static_cast<std::size_t>(std::ranges::find(layout.axes, axis) - layout.axes.begin());
      for (const Window::Part& part : parts_)
        layout.index[k] = apply(Op::Col, {jobs_.value(layout.index[k]), jobs_.value(part.span)}).id;
      layout.extents[k] = parts_.back().span;
      layout.needs_tiles.reset();
      loads[whole] = jobs_.load(buffer).id;
    }
    std::vector<JobId> readers = region_.inner;
    readers.insert(readers.end(), region_.gathering.begin(), region_.gathering.end());
    jobs_.replace_loads(
        [&](NodeId load) {
          const auto found = loads.find(load);
          return found == loads.end() ? std::nullopt : std::optional(found->second);
        },
        readers);
  }

  void add_batches() {
    const Value chunks = paths_in(machine_.batch_bytes, region_.gathered) / kChunk;
    const Value needed = power_of_two_above(max(length_ - 1, 0) / kChunk);
    const Value span =
        jobs_.on_host(scope_, min(power_of_two_above(chunks / 2), needed), ready_) * kChunk;
    open_loop(span, "batch");
    narrow(region_.gathered);
    for (const JobId job : std::exchange(region_.gathering, {})) gather_in_batches(job, span);
  }

  // Moves a scatter into the loop over batches. A reduction gets a job there that stores its
  // states.
  void gather_in_batches(JobId number, Value span) {
    Job& job = jobs_.list[number];
    const Value step = jobs_.value(parts_.back().number);
    const Value size = jobs_.extent(gathered_axis(graph_, job));
    std::optional<Value> width;
    if (is_flat(job)) {
      width = jobs_.value(as_flattened(jobs_, job, region_.paths).value().width);
      narrow_flattened(jobs_, job, *width, step, span, length_);
    } else {
      narrow_gathering(jobs_, job, step, span, length_);
    }
    if (!reduction_of(graph_, job)) {
      job.loop = scope_;
      return;
    }
    const auto subtrees_of = [&](Value elements) {
      return axis(kBatchPosition, max(elements - 1, 0) / span + 1);
    };
    const Reason reason{"each batch has a state"};
    const Value subtree = subtrees_of(size);
    if (!width) {
      const JobId states = store_states(jobs_, number, {}, reason);
      jobs_.list[states].loop = scope_;
      lay_out_waiting_bins(jobs_, jobs_.list[states], span);
      return combine_as_they_come(jobs_, number, states, jobs_.extent(subtree.id));
    }
    // A batch of flattened rows is no subtree, but several.
    const Value own = subtrees_of(jobs_.extent(gathered_axis(graph_, job)));
    narrow_gathering(jobs_, job, own, span, part_length(length_ * *width, own, span));
    Job& states = jobs_.list[reduce_in_parts(jobs_, number, subtree.id, reason)];
    states.loop = scope_;
    states.nest.domain.front() = own.id;
    states.is_long = false;
    states.slice = {{subtree, step * *width + own}};
    lay_out_waiting_bins(jobs_, states, span);
    for (Store& store : states.nest.stores) store.offset = jobs_.offset(store.buffer, states.slice);
  }

  void add_tiles() {
    const std::int64_t grain = region_.has_lanes_on_paths ? kTileGrain : 1;
    const std::int64_t tiles = machine_.threads == 1 ? 1 : machine_.threads * kTilesPerThread;
    const Value all = parts_.empty() ? length_ : jobs_.value(parts_.back().span);
    const Value fitting = paths_in(machine_.tile_bytes, region_.own) / grain;
    // An odd number of vectors keeps the rows of an array out of each other's sets in the cache.
    const Value grains = min(fitting, max(all - 1, 0) / (tiles * grain) + 1) | 1;
    const Value cell = jobs_.on_host(scope_, grains, ready_);
    open_loop(grain == 1 ? cell : cell * grain, "tile");
    jobs_.list[scope_.value()].repeat.is_parallel = true;
    // Every launch needs the length, so it is computed once for each tile.
    length_ = max(jobs_.on_host(scope_, length_, ready_), 0);
    for (const JobId job : region_.tiled) jobs_.list[job].after.push_back(ready_.back());
    narrow(region_.own);
    for (const BufferId buffer : region_.own) {
      if (jobs_.arrays.contains(buffer)) jobs_.arrays.at(buffer).private_to = scope_;
    }
  }

  void add_window(Job& job) {
    Nest& nest = job.nest;
    const std::optional<NodeId> axis = axis_with(graph_, nest.domain, region_.paths);
    if (!axis) return;
    nest.window = {*axis, parts_, length_.id};
    job.is_long = false;
    for (Store& store : nest.stores) store.offset = jobs_.offset(store.buffer, job.slice);
    if (!nest.scratch.empty()) nest.scratch_row = jobs_.offset(nest.scratch[0]);
  }

  Jobs& jobs_;
  Graph& graph_;
  JobScope scope_;  // the innermost loop, so far
  Region region_;
  SizeHints& sizes_;
  const Machine& machine_;
  Value length_;  // the paths in one step of that loop
  std::vector<Window::Part> parts_;
  std::vector<JobId> ready_;  // the jobs that the region waits for, and those that find its sizes
};

void tile_scope(Jobs& jobs, JobScope scope, SizeHints& sizes, const Machine& machine) {
  std::set<JobId> tiles;
  for (std::size_t known = 0;; known = tiles.size()) {
    for (Region& region : find_regions(jobs, scope, tiles, sizes, machine.least_tiled)) {
      if (const JobScope loop = Tiler(jobs, scope, std::move(region), sizes, machine).run())
        tiles.insert(*loop);
    }
    if (tiles.size() == known) break;
  }
  for (JobId job = 0; job < jobs.list.size(); ++job) {
    if (jobs.list[job].kind == Job::Kind::Repeat && jobs.list[job].loop == scope &&
        !tiles.contains(job))
      tile_scope(jobs, job, sizes, machine);
  }
}

}  // namespace

void tile_regions(Jobs& jobs, SizeHints& sizes, const Machine& machine) {
  tile_scope(jobs, {}, sizes, machine);
}

}  // namespace catenc::codegen
