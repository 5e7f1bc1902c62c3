#include "codegen/schedule/cut.h"

#include <algorithm>

#include "aasm/graph/bins.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/scans.h"
#include "codegen/analysis/sort_scratch.h"
#include "codegen/analysis/stacks.h"
#include "codegen/rewrite/patches.h"
#include "codegen/schedule/subtrees.h"
#include "codegen/storage/traversal.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// With fewer updates or keys than this, a count or a sort is not worth sharing between threads.
constexpr double kFewUpdates = 1 << 17;

class JobCutter {
 public:
  JobCutter(Plan& plan, const StorageChoices& storage, SizeHints& sizes)
      : jobs_(plan),
        plan_(plan),
        program_(plan.program),
        graph_(*program_.graph),
        storage_(storage),
        sizes_(sizes),
        facts_(graph_),
        rewrite_(graph_) {}

  Jobs run() && {
    for (const Input& input : program_.inputs)
      plan_.add_buffer(Role::Input, input.type, plan_.buffers.size());
    for (std::size_t k = 0; k < program_.outputs.size(); ++k) {
      const Output& output = program_.outputs[k];
      const BufferId buffer = plan_.add_buffer(Role::Output, graph_.type(output.value), k);
      if (domain_of(graph_, output.shape) == graph_.axes(output.value))
        output_buffers_.try_emplace(output.value, buffer);
    }
    for (const NodeId id : reachable(graph_, roots(program_))) rewrite_.set(id, cut(id));

    add_outputs();
    add_late_checks();
    for (const Update& update : program_.updates) {
      overwrite(update.input, domain_of(graph_, update.shape), update.offset, update.value,
                {"it fills an argument"});
    }
    if (graph_.op(program_.counter) != Op::Counter) {
      overwrite(plan_.add_buffer(Role::Counter, DType::U64), {}, std::nullopt, program_.counter,
                {"the next call draws from there"});
    }
    for (const auto& [job, step] : job_loops_) jobs_.list[job].loop = loop_jobs_.at(step);
    return std::move(jobs_);
  }

 private:
  // The Step of the innermost loop that a job lies in, if it lies in any.
  using LoopStep = std::optional<NodeId>;

  [[nodiscard]] LoopStep loop_around(NodeId id) const {
    const auto identity = [&](NodeId step) { return StepNode(graph_, step).identity(); };
    LoopStep innermost;
    for (const NodeId variable : graph_.free(id)) {
      if (graph_.op(variable) != Op::Step) continue;
      if (!innermost || identity(variable) > identity(*innermost)) innermost = variable;
    }
    return innermost;
  }

  [[nodiscard]] bool is_on_host(NodeId step) const { return storage_.host_loops.contains(step); }

  [[nodiscard]] Traversal rewritten(Traversal traversal) const {
    if (traversal.lanes) traversal.lanes = rewrite_(*traversal.lanes);
    if (traversal.blocked) traversal.blocked = rewrite_(*traversal.blocked);
    return traversal;
  }

  // Makes the job follow the writers of what it reads, and of the buffer that it writes to.
  void wait_for_writers(Job& job, BufferId buffer) {
    std::set<BufferId> used = jobs_.loads_of(job);
    used.insert(buffer);
    for (const BufferId own : used) {
      for (const JobId writer : writers_[own]) {
        if (std::ranges::count(job.after, writer) == 0) job.after.push_back(writer);
      }
    }
  }

  JobId fill(LoopStep loop, BufferId buffer, const Nodes& domain, NodeId with, Reason reason,
             const std::vector<Binding>& slice = {}) {
    const JobId id = jobs_.fill({}, buffer, domain, with, reason);
    Job& job = jobs_.list[id];
    job.slice = slice;
    job.nest.stores[0].offset = jobs_.offset(buffer, slice);
    wait_for_writers(job, buffer);
    if (loop) job_loops_.emplace(id, *loop);
    if (slice.empty()) writers_[buffer] = {id};
    return id;
  }

  // The same for one of the program's own values, which has not been rewritten.
  JobId fill_from(LoopStep loop, BufferId buffer, const Nodes& domain, NodeId with, Reason reason) {
    const JobId job = fill(loop, buffer, rewrite_(domain), rewrite_(with), reason);
    if (const auto chosen = storage_.traversals.find({domain, with});
        chosen != storage_.traversals.end() && !domain.empty()) {
      jobs_.list[job].nest.traversal = rewritten(chosen->second);
    }
    return job;
  }

  // Stores a value that is about to be overwritten, or is made of one that is.
  NodeId staged(LoopStep loop, NodeId value, const Nodes& domain, Reason reason) {
    const BufferId buffer = jobs_.new_buffer(graph_.type(value), domain);
    fill(loop, buffer, domain, value, reason);
    return jobs_.load(buffer).id;
  }

  // The node's replacement: a Load if it is stored, or else itself on its replaced operands.
  NodeId cut(NodeId id) {
    if (const auto carried = match<CarriedNode>(graph_, id);
        carried && is_on_host(carried->step())) {
      carried_[id] = jobs_.new_buffer(graph_.type(id), rewrite_(storage_.stored.at(id).layout));
      return jobs_.load(carried_[id]).id;
    }
    if (const auto loop = match<LoopNode>(graph_, id); loop && is_on_host(loop->step())) {
      add_host_loop(*loop);
      return id;
    }
    if (const auto loop = match<LoopNode>(graph_, id)) return with_plain_stacks(*loop);
    if (const auto result = match<ResultNode>(graph_, id)) {
      const auto loop = match<LoopNode>(graph_, result->tuple());
      if (loop && is_on_host(loop->step()))
        return rewrite_(loop->carries()[result->member()].carried);
    }
    const NodeId rebuilt = rewrite_.rebuilt(id).id;
    if (graph_.op(id) == Op::Step && is_on_host(id))
      plan_.step_cells.emplace(rebuilt, jobs_.new_buffer(DType::I64, {}));
    const auto stored = storage_.stored.find(id);
    return stored == storage_.stored.end() ? rebuilt : store(id, rebuilt, stored->second);
  }

  NodeId with_plain_stacks(LoopNode loop) {
    Nodes operands{loop.step()};
    for (const auto [carried, init, next] : loop.carries()) {
      const auto stack = storage_.stacks.find(next);
      operands.insert(operands.end(),
                      {carried, init, stack == storage_.stacks.end() ? next : stack->second});
    }
    return graph_.make(Op::Loop, DType::Bool, rewrite_(operands));
  }

  BufferId buffer_for(NodeId id, const StoredValue& stored) {
    const Nodes layout = rewrite_(stored.layout);
    if (const auto home = output_buffers_.find(id);
        home != output_buffers_.end() && stored.layout == graph_.axes(id)) {
      jobs_.lay_out(home->second, layout);
      return home->second;
    }
    const BufferId buffer = jobs_.new_buffer(graph_.type(id), layout);
    if (stored.needs_tiles) jobs_.arrays.at(buffer).needs_tiles = id;
    return buffer;
  }

  NodeId store(NodeId id, NodeId rebuilt, const StoredValue& stored) {
    Nodes domain = rewrite_(graph_.axes(id));
    if (stored.stacked) std::erase(domain, rewrite_(*stored.stacked));
    const Reason reason{stored.reason};
    const BufferId buffer = buffer_for(id, stored);
    if (graph_.op(id) == Op::Scatter) return add_scatter(id, rebuilt, buffer, reason);
    const auto result = match<ResultNode>(graph_, id);
    if (const auto shared =
            result ? tuple_jobs_.find({result->tuple(), domain}) : tuple_jobs_.end();
        shared != tuple_jobs_.end()) {
      jobs_.list[shared->second].nest.stores.push_back(
          {buffer, jobs_.offset(buffer), rebuilt, reason});
      // A stack may start from what no other member reads.
      wait_for_writers(jobs_.list[shared->second], buffer);
      writers_[buffer] = {shared->second};
    } else {
      const JobId number = fill(loop_around(id), buffer, domain, rebuilt, reason);
      Job& job = jobs_.list[number];
      job.nest.traversal = rewritten(stored.traversal);
      if (job.nest.traversal.blocked) job.kind = Job::Kind::Alone;
      if (graph_.op(id) == Op::Sort) prepare_sort(id, job);
      if (result && !stored.traversal.lanes && bin_axis(graph_, result->tuple()))
        prepare_bins(ReduceNode(graph_, result->tuple()), job);
      if (result) tuple_jobs_[{result->tuple(), domain}] = number;
      job.is_long = reduction_of(graph_, job)
                        ? is_long(ReduceNode(graph_, result.value().tuple()))
                        : graph_.op(id) == Op::Sort && domain.size() == 1 && !job.nest.prefix &&
                              sizes_.exceeds(graph_.axes(id), kFewUpdates);
    }
    return jobs_.load(buffer).id;
  }

  // Gives the sums a scratch for each member, unless they have no tree.
  void prepare_bins(ReduceNode sums, Job& job) {
    job.kind = Job::Kind::Alone;
    job.nest.domain = with_fastest(job.nest.domain, rewrite_(bin_axis(graph_, sums.id()).value()));
    if (sums.order() == Order::Sequential || sizes_.is_surely_within(sums.axis(), kChunk)) return;
    for (const DType type : sums.reducer().state)
      job.nest.scratch.push_back(plan_.add_buffer(Role::Temporary, type));
    lay_out_waiting_bins(jobs_, job, jobs_.extent(rewrite_(sums.axis())));
  }

  // Whether a reduction may have many chunks, which can be reduced apart. A program's final sum is
  // not asked its size, since to split a short one costs little.
  bool is_long(ReduceNode reduction) {
    const NodeId axis = reduction.axis();
    if (reduction.order() == Order::Sequential ||
        !scans_along(graph_, axis, reduction.elements()).empty())
      return false;
    if (!graph_.free(reduction.id()).empty()) return sizes_.exceeds(axis, kChunk);
    return facts_.of(AxisNode(graph_, axis).extent()).high > kChunk;
  }

  NodeId add_scatter(NodeId id, NodeId rebuilt, BufferId buffer, Reason reason) {
    const LoopStep loop = loop_around(id);
    const ScatterNode scatter(graph_, rebuilt);
    const JobId start = fill_from(loop, buffer, graph_.axes(id), ScatterNode(graph_, id).base(),
                                  {"a scatter starts from it"});
    // What the updates read of the base is read first, so that they can be made in its place.
    std::set<BufferId>& base = scatter_bases_[buffer];
    for (const BufferId own : jobs_.loads_of(jobs_.list[start])) {
      base.insert(own);
      if (const auto earlier = scatter_bases_.find(own); earlier != scatter_bases_.end())
        base.insert(earlier->second.begin(), earlier->second.end());
    }
    const auto ahead = [&](NodeId operand) {
      const bool reads_base =
          std::ranges::any_of(reachable(graph_, {&operand, 1}), [&](NodeId own) {
            return graph_.op(own) == Op::Load && base.contains(graph_.imm(own)) &&
                   plan_.buffers[graph_.imm(own)].role == Role::Temporary;
          });
      return jobs_.value(reads_base ? staged(loop, operand, graph_.axes(operand),
                                             {"it reads elements that are being overwritten"})
                                    : operand);
    };
    const Value index = ahead(scatter.index());
    const Value updates =
        aasm::scatter(jobs_.value(scatter.target_axis()), jobs_.value(scatter.source_axis()),
                      like(jobs_.value(rebuilt), 0), index, ahead(scatter.value()), scatter.mode());
    Job& job = jobs_.list[fill(loop, buffer, {}, updates.id, reason)];
    job.kind = Job::Kind::Alone;
    job.nest.stores[0].offset = graph_.constant(DType::I64, 0);
    job.is_long = scatter.mode() == ScatterMode::Add && is_integer(updates.type()) &&
                  sizes_.exceeds(ScatterNode(graph_, id).source_axis(), kFewUpdates);
    plan_.buffers[buffer].is_read = true;
    return jobs_.load(buffer).id;
  }

  // Gives the sort its scratch, and cuts its rows to the places that are read.
  void prepare_sort(NodeId id, Job& job) {
    Nest& nest = job.nest;
    Store& places = nest.stores[0];
    const SortNode sort(graph_, places.value);
    job.kind = Job::Kind::Alone;
    const Value size = jobs_.extent(sort.axis());
    Value room = size;
    if (const auto prefix = storage_.sorted_prefixes.find(id);
        prefix != storage_.sorted_prefixes.end()) {
      // An empty prefix is still read at index 0.
      const Value length = min(max(jobs_.extent(prefix->second), 1), size);
      ArrayLayout& layout = jobs_.arrays.at(places.buffer);
      const auto along = std::ranges::find(layout.axes, sort.axis()) - layout.axes.begin();
      nest.prefix = layout.extents[static_cast<std::size_t>(along)] = length.id;
      places.offset = jobs_.offset(places.buffer);
      room = room_to_sort(size, length);
    }
    Nodes rows = nest.domain;
    std::erase(rows, sort.axis());
    for (const DType type : {graph_.type(sort.key()), DType::I64}) {
      const BufferId scratch = nest.scratch.emplace_back(plan_.add_buffer(Role::Temporary, type));
      jobs_.lay_out(scratch, rows);
      // The keys move between two halves.
      Nodes& extents = jobs_.arrays.at(scratch).extents;
      extents.insert(extents.end(), {graph_.constant(DType::I64, 2), room.id});
    }
    nest.scratch_row = jobs_.offset(nest.scratch[0]);
  }

  // Each slice is computed apart, and is copied into place once all have been.
  // Returns the jobs that write the buffer.
  std::vector<JobId> fill_carried(LoopStep loop, BufferId buffer, const LoopCarry& carry,
                                  NodeId value) {
    const Reason reason{"a loop carries it"};
    const Nodes domain = graph_.axes(carry.carried);
    const Nodes& layout = storage_.stored.at(carry.carried).layout;
    const std::optional<Patch> patch = as_patch(graph_, value);
    const JobId copy = fill_from(loop, buffer, domain, patch ? patch->base : value, reason);
    if (!patch) return {copy};
    std::vector<JobId> writes;
    for (const Patch::Write& write : patch->writes) {
      std::vector<Binding> slice;
      for (const auto [axis, index] : write.slice) {
        NodeId place = rewrite_(index);
        if (graph_.axes(place).empty() && !known_before_launch(jobs_.value(place)))
          place = staged(loop, place, {}, reason);
        slice.push_back({jobs_.value(rewrite_(axis)), jobs_.value(place)});
      }
      const Nodes part = write.within(graph_, domain);
      const BufferId fresh =
          jobs_.new_buffer(graph_.type(value), rewrite_(write.within(graph_, layout)));
      const JobId computed = fill_from(loop, fresh, part, write.value, reason);
      writes.push_back(fill(loop, buffer, rewrite_(part), jobs_.load(fresh).id, reason, slice));
      jobs_.list[writes.back()].nest.traversal = jobs_.list[computed].nest.traversal;
    }
    writers_[buffer] = writes;
    writes.insert(writes.begin(), copy);
    return writes;
  }

  // Each step stores its row straight into a stack that the steps fill.
  void add_row(NodeId step, const LoopCarry& carry) {
    const Stack stack = as_stack(graph_, carry.carried, storage_.stacks.at(carry.next)).value();
    const BufferId buffer = carried_.at(carry.carried);
    Nodes domain = graph_.axes(carry.carried);
    std::erase(domain, stack.axis);
    Job& job = jobs_.list[fill_from(step, buffer, domain, stack.value, {kStackedReason})];
    job.slice = {{jobs_.value(rewrite_(stack.axis)), jobs_.value(rewrite_(stack.row))}};
    job.nest.stores[0].offset = jobs_.offset(buffer, job.slice);
    job.is_stacked = true;
  }

  void add_host_loop(LoopNode loop) {
    const NodeId step = loop.step();
    const LoopStep outer = loop_around(loop.id());
    Job job{.kind = Job::Kind::Repeat,
            .repeat = {plan_.step_cells.at(rewrite_(step)), jobs_.new_buffer(DType::I64, {}),
                       carried_.at(loop.go().carried), storage_.host_loops.at(step)},
            .step = rewrite_(step)};
    const auto is_stack = [&](const LoopCarry& carry) {
      return storage_.stored.at(carry.carried).stacked.has_value();
    };
    for (const LoopCarry carry : loop.carries()) {
      if (is_stack(carry)) {
        add_row(step, carry);
        continue;
      }
      Job::Carried& carried = job.carried.emplace_back(Job::Carried{carried_.at(carry.carried)});
      if (carry.next == carry.carried || carry.next == carry.init) continue;
      const Nodes layout = rewrite_(storage_.stored.at(carry.carried).layout);
      carried.next = jobs_.new_buffer(graph_.type(carry.carried), layout);
      fill_carried(step, *carried.next, carry, carry.next);
    }
    job.after.push_back(
        fill_from(outer, job.repeat.count, {}, loop.count(), {"a loop counts to it"}));
    for (const LoopCarry carry : loop.carries()) {
      if (is_stack(carry)) continue;
      std::ranges::copy(fill_carried(outer, carried_.at(carry.carried), carry, carry.init),
                        std::back_inserter(job.after));
    }
    const JobId number = loop_jobs_[step] = jobs_.add(job);
    if (outer) job_loops_.emplace(number, *outer);
    for (const JobId earlier : job.after) jobs_.list[earlier].prepares = number;
    for (const LoopCarry carry : loop.carries()) writers_[carried_.at(carry.carried)] = {number};
  }

  void add_outputs() {
    for (std::size_t k = 0; k < program_.outputs.size(); ++k) {
      const Output& output = program_.outputs[k];
      const BufferId buffer = program_.inputs.size() + k;
      if (jobs_.arrays.contains(buffer)) continue;
      const Nodes domain = domain_of(graph_, output.shape);
      jobs_.lay_out(buffer, rewritten_domain(domain));
      fill_from({}, buffer, domain, output.value, {"it is an output"});
    }
  }

  // A result need not vary with all of its axes, so some may not have been met.
  Nodes rewritten_domain(const Nodes& domain) {
    for (const NodeId axis : domain) {
      if (!rewrite_.has(axis)) rewrite_.set(axis, rewrite_.rebuilt(axis).id);
    }
    return rewrite_(domain);
  }

  void add_late_checks() {
    const auto cell = [&](NodeId scalar) {
      const BufferId buffer = jobs_.new_buffer(graph_.type(scalar), {});
      fill_from({}, buffer, {}, scalar, {"a check needs it"});
      return buffer;
    };
    for (std::size_t k = 0; k < program_.checks.size(); ++k) {
      const Check& check = program_.checks[k];
      if (is_early(program_, check)) continue;
      Test& test = jobs_.late_tests.emplace_back(Test{k, cell(check.failed), {}});
      for (const NodeId scalar : check.values) test.values.push_back(cell(scalar));
    }
  }

  // Whether storing the value at offset `own` of the buffer has a write-after-read hazard: it reads
  // an element that the call overwrites, other than that very one.
  [[nodiscard]] bool has_hazard(NodeId root, BufferId buffer, NodeId own) const {
    std::set<NodeId> readers;
    for (const NodeId id : reachable(graph_, {&root, 1})) {
      const Op op = graph_.op(id);
      if (op == Op::Load &&
          std::ranges::count(program_.updates, graph_.imm(id), &Update::input) > 0) {
        if (graph_.imm(id) != buffer || graph_.operand(id, 0) != own) return true;
        readers.insert(id);
      }
      if (std::ranges::any_of(graph_.operands(id),
                              [&](NodeId in) { return readers.contains(in); })) {
        if (op == Op::At || op == Op::Reduce || op == Op::Scan) return true;
        readers.insert(id);
      }
    }
    return false;
  }

  // Adds a job that writes an argument or the counter, through a temporary if it has a hazard.
  void overwrite(BufferId buffer, const Nodes& domain, std::optional<NodeId> offset, NodeId with,
                 Reason reason) {
    const Nodes axes = rewritten_domain(domain);
    const NodeId place = offset ? rewrite_(*offset) : jobs_.offset(buffer);
    JobId job = 0;
    if (has_hazard(rewrite_(with), buffer, place)) {
      const BufferId fresh = jobs_.new_buffer(graph_.type(with), axes);
      fill_from({}, fresh, domain, with, {"it reads elements that are being overwritten"});
      job = fill({}, buffer, axes, jobs_.load(fresh).id, reason);
    } else {
      job = fill_from({}, buffer, domain, with, reason);
    }
    jobs_.list[job].nest.stores[0].offset = place;
    jobs_.list[job].is_last = true;
    writers_.erase(buffer);  // every Load sees the argument as it was before
  }

  Jobs jobs_;
  Plan& plan_;
  const Program& program_;
  Graph& graph_;
  const StorageChoices& storage_;
  SizeHints& sizes_;
  Facts facts_;
  Rewrite rewrite_;
  std::map<BufferId, std::vector<JobId>> writers_;        // the last, so far
  std::map<BufferId, std::set<BufferId>> scatter_bases_;  // through any scatters before it
  std::map<JobId, NodeId> job_loops_;                     // the Step of the loop around each job
  std::map<NodeId, JobId> loop_jobs_;                     // the Repeat of each host loop's Step
  std::map<std::pair<NodeId, Nodes>, JobId> tuple_jobs_;  // by the tuple and its results' axes
  std::map<NodeId, BufferId> carried_;         // the buffer of each Carried node of a host loop
  std::map<NodeId, BufferId> output_buffers_;  // the output that holds a value, should it be stored
};

}  // namespace

Jobs cut_into_jobs(Plan& plan, const StorageChoices& storage, SizeHints& sizes) {
  return JobCutter(plan, storage, sizes).run();
}

}  // namespace catenc::codegen
