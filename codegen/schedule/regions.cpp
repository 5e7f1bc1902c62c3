#include "codegen/schedule/regions.h"

#include <algorithm>
#include <numeric>

#include "aasm/graph/bins.h"
#include "codegen/schedule/flattened.h"
#include "codegen/schedule/path_reads.h"
#include "codegen/schedule/split.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The most elements of a value without paths, which every tile of a loop computes again.
constexpr double kMostRepeated = 4096;

// A job of the scope, with the jobs that prepare it and those in its body if it is a loop.
struct Unit {
  std::vector<JobId> jobs;
  std::set<std::size_t> waits;  // units, which come earlier in the list
  std::set<BufferId> loads;
  std::set<BufferId> writes;
};

std::vector<Unit> find_units(const Jobs& jobs, JobScope scope) {
  const auto leader = [&](JobId job) { return jobs.list[job].prepares.value_or(job); };
  const std::vector<std::set<JobId>> waits = jobs.waits();
  std::map<JobId, std::size_t> numbers;
  for (const JobId job : in_order(waits)) {
    if (jobs.list[job].loop == scope && leader(job) == job) numbers.emplace(job, numbers.size());
  }
  std::vector<Unit> units(numbers.size());
  for (JobId job = 0; job < jobs.list.size(); ++job) {
    const std::optional<JobId> outer = jobs.lifted(job, scope);
    if (!outer) continue;
    Unit& unit = units[numbers.at(leader(*outer))];
    unit.jobs.insert(job == leader(*outer) ? unit.jobs.begin() : unit.jobs.end(), job);
    unit.loads.merge(jobs.loads_of(jobs.list[job]));
    unit.writes.merge(Jobs::writes_of(jobs.list[job]));
    for (const JobId earlier : job == *outer ? waits[job] : std::set<JobId>()) {
      if (leader(earlier) != leader(job)) unit.waits.insert(numbers.at(leader(earlier)));
    }
  }
  return units;
}

// The regions along one extent.
class RegionFinder {
 public:
  RegionFinder(const Jobs& jobs, JobScope scope, const std::vector<Unit>& units,
               const std::set<JobId>& tiles, NodeId paths, SizeHints& sizes)
      : jobs_(jobs),
        graph_(jobs.graph),
        scope_(scope),
        units_(units),
        paths_(paths),
        sizes_(sizes) {
    for (std::size_t k = 0; k < units.size(); ++k) {
      for (const BufferId buffer : units[k].loads) users_[buffer].insert(k);
      for (const BufferId buffer : units[k].writes) {
        users_[buffer].insert(k);
        ++writers_[buffer];
      }
    }
    const auto is_path = [&](NodeId axis) { return jobs.extent(axis).id == paths; };
    for (const Job& job : jobs.list) {
      if (job.is_stacked && std::ranges::none_of(job.nest.domain, is_path) &&
          !is_path(job.slice[0].axis.id)) {
        alike_.insert(job.nest.stores[0].buffer);
      }
    }
    for (const Unit& unit : units)
      members_.push_back(tiles.contains(unit.jobs[0]) ? Member{} : classify(unit));
    find_stages();
  }

  [[nodiscard]] std::vector<Region> regions() const {
    std::vector<std::size_t> leaders(units_.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader = [&](std::size_t k) {
      while (leaders[k] != k) k = leaders[k] = leaders[leaders[k]];
      return k;
    };
    for (std::size_t k = 0; k < units_.size(); ++k) {
      for (const std::size_t earlier : units_[k].waits) {
        if (flows(earlier, k) && members_[earlier].stage == members_[k].stage)
          leaders[leader(k)] = leader(earlier);
      }
    }
    std::map<std::size_t, std::set<std::size_t>> groups;
    for (std::size_t k = 0; k < units_.size(); ++k) {
      if (members_[k].part != Part::Outside) groups[leader(k)].insert(k);
    }
    std::vector<Region> found;
    for (const auto& [first, group] : groups) found.push_back(region_of(group));
    return found;
  }

 private:
  enum class Part : std::uint8_t { Outside, Tiled, Gathering };

  struct Member {
    Part part = Part::Outside;
    std::set<BufferId> across;
    bool has_lanes_on_paths = false;
    bool searches_in_lanes = false;  // a few steps for each path, which is little beside a long row
    Nodes rows;                      // the other axes that lanes run along
    int stage = 0;                   // regions of one stage do not wait for each other
  };

  [[nodiscard]] bool has_paths(BufferId buffer) const {
    return array_axis_with(jobs_, buffer, paths_).has_value();
  }

  [[nodiscard]] Member as_gathering(const Job& job) const {
    const bool scatters = graph_.op(job.nest.stores[0].value) == Op::Scatter;
    if (!scatters && !(job.is_long && reduction_of(graph_, job))) return {};
    const NodeId axis = gathered_axis(graph_, job);
    // Batches would read the old tensor while it is written, so each step would have to copy it.
    if (scatters && scope_ &&
        !sizes_.outnumbers(Nodes{axis},
                           Nodes{ScatterNode(graph_, job.nest.stores[0].value).target_axis()}))
      return {};
    PathReads reads;
    if (jobs_.extent(axis).id == paths_) {
      reads = find_path_reads(jobs_, gathered_elements(graph_, job), axis, paths_);
    } else if (const std::optional<Flattened> flat = as_flattened(jobs_, job, paths_)) {
      for (const auto& [tensor, path] : flat->tensors) {
        // A batch has at least a chunk of paths.
        if (path && !sizes_.exceeds(*path, kChunk)) return {};
        PathReads own = find_path_reads(jobs_, {&tensor, 1}, path, paths_);
        reads.across.merge(own.across);
        reads.scans_paths |= own.scans_paths;
      }
    } else {
      return {};
    }
    if (reads.scans_paths) return {};
    // A scatter needs the whole of its base first.
    reads.across.insert(job.nest.stores[0].buffer);
    return {Part::Gathering, std::move(reads.across)};
  }

  // Adds a job to a tiled member, or returns false if it cannot be in one.
  bool add_tiled(const Job& job, Member& member) const {
    const Nodes values = values_of(job.nest.stores);
    if (job.is_last || job.repeat.is_parallel) return false;
    const std::optional<NodeId> axis = axis_with(graph_, job.nest.domain, paths_);
    // A tile narrows a job and all that it writes, or neither.
    const auto fits = [&](BufferId buffer) { return has_paths(buffer) == axis.has_value(); };
    if (!std::ranges::all_of(job.nest.stores, fits, &Store::buffer) ||
        !std::ranges::all_of(job.nest.scratch, fits))
      return false;
    // Each tile of the bins would go through all the elements.
    const std::optional<ReduceNode> sums = reduction_of(graph_, job);
    if (axis && sums && !job.nest.traversal.lanes && bin_axis(graph_, sums->id()) == axis)
      return false;
    PathReads reads = find_path_reads(jobs_, values, axis, paths_);
    member.across.merge(reads.across);
    if (!axis) return !job.is_long && !sizes_.exceeds(job.nest.domain, kMostRepeated);
    const Traversal& traversal = job.nest.traversal;
    const bool is_wide = job.nest.domain.size() > 1;
    const bool is_on_paths = traversal.lanes == axis;
    member.has_lanes_on_paths |=
        traversal.blocked == axis || (is_on_paths && (reads.has_long_loop || is_wide));
    member.searches_in_lanes |= is_on_paths && reads.has_inner_loop;
    if (is_wide && traversal.lanes && !is_on_paths) member.rows.push_back(*traversal.lanes);
    return !reads.scans_paths;
  }

  [[nodiscard]] Member classify(const Unit& unit) const {
    const Job& first = jobs_.list[unit.jobs[0]];
    if (std::ranges::none_of(unit.writes, [&](BufferId buffer) { return has_paths(buffer); }) ||
        (first.kind == Job::Kind::Alone && first.nest.domain.empty())) {
      return first.kind == Job::Kind::Repeat ? Member{} : as_gathering(first);
    }
    // A tile of an array that is written in place would be a copy, made at each step of a loop.
    const auto writes_slice = [&](JobId job) { return !jobs_.list[job].slice.empty(); };
    const auto has_other_writer = [&](BufferId buffer) { return writers_.at(buffer) > 1; };
    if (std::ranges::any_of(unit.writes, has_other_writer) ||
        (scope_ && std::ranges::any_of(unit.jobs, writes_slice)))
      return {};
    Member member{Part::Tiled};
    for (const JobId job : unit.jobs) {
      if (!add_tiled(jobs_.list[job], member)) return {};
    }
    // Each tile has its own copy of an array without paths, so nothing else can read that.
    for (const BufferId buffer : unit.writes) {
      if (!jobs_.arrays.contains(buffer) || alike_.contains(buffer)) continue;
      const bool is_shared = users_.at(buffer).size() > 1 || is_wanted_later(buffer);
      if (has_paths(buffer) ? member.across.contains(buffer) : is_shared) return {};
    }
    return member;
  }

  [[nodiscard]] bool is_wanted_later(BufferId buffer) const {
    const auto is_next = [&](const Job::Carried& carried) { return carried.next == buffer; };
    return jobs_.plan.buffers[buffer].role != Role::Temporary ||
           (scope_ && std::ranges::any_of(jobs_.list[*scope_].carried, is_next));
  }

  // Whether a unit can take what it needs from an earlier one a tile at a time.
  [[nodiscard]] bool flows(std::size_t from, std::size_t to) const {
    return members_[from].part == Part::Tiled && members_[to].part != Part::Outside &&
           std::ranges::none_of(units_[from].writes, [&](BufferId buffer) {
             return members_[to].across.contains(buffer) && !alike_.contains(buffer);
           });
  }

  // Each unit starts as early as it can, and a tiled one then moves up to its first reader.
  void find_stages() {
    const auto gap = [&](std::size_t from, std::size_t to) {
      return static_cast<int>(members_[from].part != Part::Outside && !flows(from, to));
    };
    for (std::size_t k = 0; k < units_.size(); ++k) {
      for (const std::size_t earlier : units_[k].waits)
        members_[k].stage = std::max(members_[k].stage, members_[earlier].stage + gap(earlier, k));
    }
    std::map<std::size_t, int> latest;
    for (std::size_t k = units_.size(); k-- > 0;) {
      if (members_[k].part == Part::Tiled && latest.contains(k)) members_[k].stage = latest[k];
      for (const std::size_t earlier : units_[k].waits) {
        const int bound = members_[k].stage - gap(earlier, k);
        int& own = latest.try_emplace(earlier, bound).first->second;
        own = std::min(own, bound);
      }
    }
  }

  [[nodiscard]] Region region_of(const std::set<std::size_t>& group) const {
    Region region{paths_};
    const auto is_inside = [&](std::size_t k) { return group.contains(k); };
    const auto is_tiled = [&](std::size_t k) { return members_[k].part == Part::Tiled; };
    bool searches = false;
    Nodes rows;
    for (const std::size_t k : group) {
      const Unit& unit = units_[k];
      if (!is_tiled(k)) {
        region.gathering.push_back(unit.jobs[0]);
        continue;
      }
      region.has_lanes_on_paths |= members_[k].has_lanes_on_paths;
      searches |= members_[k].searches_in_lanes;
      rows.insert(rows.end(), members_[k].rows.begin(), members_[k].rows.end());
      for (const JobId job : unit.jobs) {
        region.inner.push_back(job);
        if (jobs_.list[job].loop == scope_) region.tiled.push_back(job);
      }
      for (const BufferId buffer : unit.writes) {
        const std::set<std::size_t>& users = users_.at(buffer);
        if (is_wanted_later(buffer) || !std::ranges::all_of(users, is_inside)) continue;
        (std::ranges::all_of(users, is_tiled) ? region.own : region.gathered).insert(buffer);
      }
    }
    const auto is_long = [&](NodeId row) { return sizes_.exceeds(row, kLongestTileRow); };
    if (searches && !region.has_lanes_on_paths)
      region.has_lanes_on_paths = std::ranges::none_of(rows, is_long);
    return region;
  }

  const Jobs& jobs_;
  const Graph& graph_;
  JobScope scope_;
  const std::vector<Unit>& units_;
  NodeId paths_;
  SizeHints& sizes_;
  std::map<BufferId, std::set<std::size_t>> users_;  // the units that read or write each
  std::map<BufferId, int> writers_;                  // how many write it
  // The stacks without paths. Every tile writes all of one, and each element only with its last
  // value, so any tile's will do.
  std::set<BufferId> alike_;
  std::vector<Member> members_;  // by unit
};

// How much a region saves: the more axes an array has, the more. 0 if it is not worth tiling.
std::size_t merit_of(const Jobs& jobs, const Region& region, SizeHints& sizes, double least) {
  std::set<BufferId> narrowed = region.own;
  narrowed.insert(region.gathered.begin(), region.gathered.end());
  for (const JobId job : region.tiled) {
    for (const Job::Carried& carried : jobs.list[job].carried) {
      if (jobs.arrays.contains(carried.current)) narrowed.insert(carried.current);
    }
  }
  std::size_t merit = 0;
  bool is_large = false;
  for (const BufferId buffer : narrowed) {
    const ArrayLayout& layout = jobs.arrays.at(buffer);
    const std::optional<NodeId> axis = axis_with(jobs.graph, layout.axes, region.paths);
    if (!axis) continue;
    if (region.has_lanes_on_paths && !sizes.is_long(*axis)) return 0;
    merit += layout.extents.size();
    is_large = is_large || layout.needs_tiles || sizes.exceeds(layout.axes, least);
  }
  // A sort's scratch is several times as large as its result.
  for (const JobId job : region.tiled) {
    const Nest& nest = jobs.list[job].nest;
    is_large = is_large || (!nest.scratch.empty() && sizes.exceeds(nest.domain, least));
  }
  return is_large ? merit : 0;
}

}  // namespace

std::vector<Region> find_regions(const Jobs& jobs, JobScope scope, const std::set<JobId>& tiles,
                                 SizeHints& sizes, double least) {
  const std::vector<Unit> units = find_units(jobs, scope);
  // For each extent, one of its axes. The first axes come first, since they win a tie.
  Nodes candidates;
  std::set<NodeId> extents;
  for (const Unit& unit : units) {
    for (const BufferId buffer :
         tiles.contains(unit.jobs[0]) ? std::set<BufferId>() : unit.writes) {
      if (jobs.plan.buffers[buffer].role != Role::Temporary) continue;
      for (const NodeId axis : jobs.arrays.at(buffer).axes) {
        if (extents.insert(jobs.extent(axis).id).second) candidates.push_back(axis);
      }
    }
  }
  std::ranges::stable_sort(candidates, std::greater{},
                           [&](NodeId axis) { return AxisNode(jobs.graph, axis).position(); });

  std::vector<Region> best;
  std::pair<std::size_t, bool> most{0, false};
  for (const NodeId axis : candidates) {
    std::vector<Region> worthwhile;
    std::size_t merit = 0;
    for (Region& region :
         RegionFinder(jobs, scope, units, tiles, jobs.extent(axis).id, sizes).regions()) {
      const std::size_t own = merit_of(jobs, region, sizes, least);
      merit += own;
      if (own > 0) worthwhile.push_back(std::move(region));
    }
    if (merit == 0) continue;
    if (const std::pair score{merit, sizes.exceeds(axis, kChunk)}; score > most) {
      most = score;
      best = std::move(worthwhile);
    }
  }
  return best;
}

}  // namespace catenc::codegen
