#include "codegen/schedule/jobs.h"

#include <algorithm>
#include <map>
#include <set>

#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/schedule/loops.h"
#include "codegen/schedule/sort_scratch.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A reduction that threads share is cut into about kSubtrees subtrees, which is enough to balance
// any machine's threads. A huge one has more, of about kLongSubtree elements each, so that no task
// takes long; kMostSubtrees bounds the memory for their states.
constexpr std::int64_t kSubtrees = 1024;
constexpr std::int64_t kLongSubtree = 1 << 22;
constexpr std::int64_t kMostSubtrees = 1 << 18;

// The position of the axis that runs over the subtrees: beyond that of any tensor's axis.
constexpr std::size_t kSubtreePosition = 1000;

// The least power of two above x, for 0 <= x < 2^62.
Value power_of_two_above(Value x) {
  for (int shift = 1; shift < 64; shift *= 2) x = x | x >> shift;
  return x + 1;
}

class JobCutter {
 public:
  JobCutter(Plan& plan, const StorageChoices& storage)
      : plan_(plan),
        program_(plan.program),
        graph_(*program_.graph),
        storage_(storage),
        rewrite_(graph_) {}

  Jobs run() {
    for (const Input& input : program_.inputs) {
      plan_.add_buffer(Role::Input, input.type, plan_.buffers.size());
    }
    for (std::size_t k = 0; k < program_.outputs.size(); ++k) {
      const Output& output = program_.outputs[k];
      const BufferId buffer = plan_.add_buffer(Role::Output, graph_.type(output.value), k);
      if (domain_of(graph_, output.shape) == graph_.axes(output.value)) {
        output_buffers_.try_emplace(output.value, buffer);
      }
    }
    for (const NodeId id : reachable(graph_, roots(program_))) rewrite_.set(id, cut(id));

    add_outputs();
    std::vector<Test> late_tests = add_late_checks();
    for (const Update& update : program_.updates) {
      overwrite(update.input, domain_of(graph_, update.shape), update.offset, update.value,
                {"it fills an argument"});
    }
    if (graph_.op(program_.counter) != Op::Counter) {
      overwrite(plan_.add_buffer(Role::Counter, DType::U64), {}, std::nullopt, program_.counter,
                {"the next call draws from there"});
    }
    for (std::size_t k = 0; k < jobs_.size(); ++k) {
      if (job_loops_[k]) jobs_[k].loop = loop_jobs_.at(*job_loops_[k]);
    }
    return {std::move(jobs_), std::move(late_tests)};
  }

 private:
  // The Step of the innermost loop that a job lies in, if it lies in any.
  using LoopStep = std::optional<NodeId>;

  LoopStep loop_around(NodeId id) const {
    const auto identity = [&](NodeId step) { return StepNode(graph_, step).identity(); };
    LoopStep innermost;
    for (const NodeId variable : graph_.free(id)) {
      if (graph_.op(variable) != Op::Step) continue;
      if (!innermost || identity(variable) > identity(*innermost)) innermost = variable;
    }
    return innermost;
  }

  Value value(NodeId id) { return {&graph_, id}; }

  Value extent(NodeId axis) { return value(AxisNode(graph_, axis).extent()); }

  Nodes extents_of(const Nodes& domain) const {
    Nodes extents;
    for (const NodeId axis : domain) extents.push_back(AxisNode(graph_, axis).extent());
    return extents;
  }

  NodeId offset_in(const Nodes& domain) {
    return ravel(graph_, values(graph_, domain), values(graph_, extents_of(domain))).id;
  }

  NodeId load(BufferId buffer, const Nodes& domain) {
    return graph_.make(Op::Load, plan_.buffers[buffer].type, {offset_in(domain)}, buffer);
  }

  BufferId new_buffer(DType type, const Nodes& domain) {
    return plan_.add_buffer(domain.empty() ? Role::Cell : Role::Temporary, type);
  }

  // Adds a job that fills a row-major buffer.
  Job& fill(LoopStep loop, BufferId buffer, const Nodes& domain, NodeId with, Reason reason) {
    Job job{.nest = {domain, {{buffer, offset_in(domain), with, reason}}}};
    if (plan_.buffers[buffer].role == Role::Temporary)
      job.allocations = {{buffer, extents_of(domain)}};
    job_loops_.push_back(loop);
    return jobs_.emplace_back(std::move(job));
  }

  bool is_on_host(NodeId step) const { return storage_.host_loops.contains(step); }

  // The node's replacement: a Load if it is stored, or else itself on its replaced operands.
  NodeId cut(NodeId id) {
    if (const auto carried = match<CarriedNode>(graph_, id);
        carried && is_on_host(carried->step())) {
      const Nodes domain = rewrite_(graph_.axes(id));
      return load(carried_[id] = new_buffer(graph_.type(id), domain), domain);
    }
    if (const auto loop = match<LoopNode>(graph_, id); loop && is_on_host(loop->step())) {
      add_host_loop(*loop);
      return id;
    }
    if (const auto result = match<ResultNode>(graph_, id)) {
      const auto loop = match<LoopNode>(graph_, result->tuple());
      if (loop && is_on_host(loop->step())) {
        return rewrite_(loop->carries()[result->member()].carried);
      }
    }
    const NodeId rebuilt = rewrite_.rebuilt(id).id;
    if (storage_.split.contains(id)) return split(loop_around(id), ReduceNode(graph_, rebuilt));
    const auto stored = storage_.stored.find(id);
    return stored == storage_.stored.end() ? rebuilt : store(id, rebuilt, {stored->second});
  }

  NodeId store(NodeId id, NodeId rebuilt, Reason reason) {
    const Nodes domain = rewrite_(graph_.axes(id));
    const auto home = output_buffers_.find(id);
    const BufferId buffer =
        home != output_buffers_.end() ? home->second : new_buffer(graph_.type(id), domain);
    if (const auto scatter = match<ScatterNode>(graph_, rebuilt)) {
      fill(loop_around(id), buffer, domain, scatter->base(), {"a scatter starts from it"});
      Job& job = fill(loop_around(id), buffer, {}, rebuilt, reason);
      job.kind = Job::Kind::Alone;
      job.allocations.clear();
      plan_.buffers[buffer].is_read = true;
      job.after = {jobs_.size() - 2};
      return load(buffer, domain);
    }
    Job& job = fill(loop_around(id), buffer, domain, rebuilt, reason);
    return graph_.op(id) == Op::Sort ? prepare_sort(id, job) : load(buffer, domain);
  }

  // Gives the sort its scratch, and cuts its rows to the places that are read. Returns their Load.
  NodeId prepare_sort(NodeId id, Job& job) {
    Nest& nest = job.nest;
    Store& places = nest.stores[0];
    const SortNode sort(graph_, places.value);
    job.kind = Job::Kind::Alone;
    Nodes extents = extents_of(nest.domain);
    if (const auto prefix = storage_.sorted_prefixes.find(id);
        prefix != storage_.sorted_prefixes.end()) {
      const auto along = std::ranges::find(nest.domain, sort.axis());
      NodeId& length = extents[static_cast<std::size_t>(along - nest.domain.begin())];
      const Value size = value(length);
      // An empty prefix is still read at index 0.
      nest.prefix = length = min(max(extent(prefix->second), 1), size).id;
      places.offset = ravel(graph_, values(graph_, nest.domain), values(graph_, extents)).id;
      job.allocations = {{places.buffer, extents}};
      length = room_to_sort(size, value(length)).id;
    }
    extents.push_back(graph_.constant(DType::I64, 2));  // keys move between two halves
    for (const DType type : {graph_.type(sort.key()), DType::I64}) {
      nest.scratch.push_back(plan_.add_buffer(Role::Temporary, type));
      job.allocations.push_back({nest.scratch.back(), extents});
    }
    return graph_.make(Op::Load, DType::I64, {places.offset}, places.buffer);
  }

  Value on_host(LoopStep loop, Value scalar) {
    const BufferId cell = new_buffer(scalar.type(), {});
    fill(loop, cell, {}, scalar.id, {}).kind = Job::Kind::Host;
    return value(load(cell, {}));
  }

  // Cuts a reduction into subtrees of its fixed order, each a power of two of chunks, for threads
  // to share. Stores each subtree's state, and returns the reduction of those.
  NodeId split(LoopStep loop, ReduceNode reduction) {
    const Value reduced = value(reduction.axis());
    const Value size = extent(reduced.id);
    const Nodes kept = graph_.axes(reduction.id());
    Value wanted = min(max(size / kLongSubtree, kSubtrees), kMostSubtrees);
    for (const NodeId other : kept) wanted = wanted / max(extent(other), 1);
    const Value last = max(size - 1, 0);
    const Value length =
        power_of_two_above(min(last / kChunk / max(wanted, 1), 1LL << 49)) * kChunk;
    const Value subtrees = on_host(loop, last / length + 1);
    plan_.subtree_counts.emplace(graph_.imm(subtrees.id), size.id);
    const Value span = on_host(loop, length / kChunk) * kChunk;

    const Value subtree = axis(kSubtreePosition, subtrees);
    const Value within =
        axis(AxisNode(reduced).position(), max(min(size - subtree * span, span), 0));
    const std::array binding{Binding{reduced, apply(Op::Join, {subtree, span, within})}};
    Values elements;
    for (const NodeId element : reduction.elements()) {
      elements.push_back(at(value(element), binding));
    }
    const Reducer& reducer = reduction.reducer();
    Nodes domain = kept;
    domain.insert(domain.begin(), subtree.id);
    Values states;
    for (const Value state : reduce(within, elements, reducer, reduction.order())) {
      const BufferId buffer = new_buffer(state.type(), domain);
      fill(loop, buffer, domain, state.id, {"threads share a reduction"});
      states.push_back(value(load(buffer, domain)));
    }
    return ResultNode(reduce(subtree, states, reducer, Order::Tree)[0]).tuple();
  }

  // Each carried value has a buffer. A step writes its next value to a second one, and swaps them.
  void add_host_loop(LoopNode loop) {
    const NodeId step = loop.step();
    Job job{.kind = Job::Kind::Repeat,
            .repeat = {new_buffer(DType::I64, {}), new_buffer(DType::I64, {}),
                       carried_.at(loop.go().carried), storage_.host_loops.at(step)}};
    plan_.step_cells.emplace(rewrite_(step), job.repeat.step);
    const Reason reason{"a loop runs from the host", job.repeat.reason};
    const auto prepare = [&](BufferId buffer, const Nodes& domain, NodeId init) {
      job.after.push_back(jobs_.size());
      fill(loop_around(loop.id()), buffer, domain, rewrite_(init), reason);
    };
    prepare(job.repeat.count, {}, loop.count());
    for (const LoopCarry carry : loop.carries()) {
      const Nodes domain = rewrite_(graph_.axes(carry.carried));
      const BufferId current = carried_.at(carry.carried);
      prepare(current, domain, carry.init);
      // The loop counts as the writer of what it carries.
      job.nest.stores.push_back(jobs_.back().nest.stores[0]);
      if (carry.next == carry.carried || carry.next == carry.init) continue;
      if (const auto slice = written_slice(graph_, loop, carry); !slice.empty()) {
        write_slice(step, carry, slice, reason);
        continue;
      }
      const BufferId next = new_buffer(graph_.type(carry.carried), domain);
      fill(step, next, domain, rewrite_(carry.next), reason);
      job.repeat.body.push_back({Swap{current, next}});
    }
    loop_jobs_[step] = jobs_.size();
    job_loops_.push_back(loop_around(loop.id()));
    jobs_.push_back(std::move(job));
  }

  // Computes the slice apart, and copies it into place once the step has read all that it needs.
  void write_slice(NodeId step, const LoopCarry& carry, const std::vector<AxisBinding>& where,
                   Reason reason) {
    const Nodes whole = rewrite_(graph_.axes(carry.carried));
    Values index = values(graph_, whole);
    Nodes domain = whole;
    std::vector<Binding> bindings;
    for (const AxisBinding written : where) {
      const Value along = value(rewrite_(written.axis));
      Value place = max(min(value(rewrite_(written.index)), extent(along.id) - 1), 0);
      if (!known_before_launch(place)) {
        // The index may read what is being overwritten, so it is computed first too.
        const BufferId cell = new_buffer(DType::I64, {});
        fill(step, cell, {}, place.id, reason);
        place = value(load(cell, {}));
      }
      *std::ranges::find(index, along.id, &Value::id) = place;
      bindings.push_back({along, place});
      std::erase(domain, along.id);
    }
    const BufferId slice = new_buffer(graph_.type(carry.carried), domain);
    fill(step, slice, domain, at(value(rewrite_(carry.next)), bindings).id, reason);

    Job& job = fill(step, carried_.at(carry.carried), domain, load(slice, domain), reason);
    job.nest.stores[0].offset = ravel(graph_, index, values(graph_, extents_of(whole))).id;
    job.allocations.clear();
    job.overwrites = true;
  }

  void add_outputs() {
    for (std::size_t k = 0; k < program_.outputs.size(); ++k) {
      const Output& output = program_.outputs[k];
      const BufferId buffer = program_.inputs.size() + k;
      const Nodes domain = domain_of(graph_, output.shape);
      if (rewrite_(output.value) == load(buffer, domain)) continue;
      fill({}, buffer, domain, rewrite_(output.value), {"it is an output"});
    }
  }

  std::vector<Test> add_late_checks() {
    std::vector<Test> tests;
    const auto cell = [&](NodeId scalar) {
      const BufferId buffer = new_buffer(graph_.type(scalar), {});
      fill({}, buffer, {}, rewrite_(scalar), {"a check needs it"});
      return buffer;
    };
    for (std::size_t k = 0; k < program_.checks.size(); ++k) {
      const Check& check = program_.checks[k];
      if (is_early(program_, check)) continue;
      Test& test = tests.emplace_back(Test{k, cell(check.failed), {}});
      for (const NodeId scalar : check.values) test.values.push_back(cell(scalar));
    }
    return tests;
  }

  // Whether storing the value at offset `own` of the buffer has a write-after-read hazard: it reads
  // an element that the call overwrites, other than that very one.
  bool has_hazard(NodeId root, BufferId buffer, NodeId own) const {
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
    const NodeId place = offset ? rewrite_(*offset) : offset_in(domain);
    with = rewrite_(with);
    if (has_hazard(with, buffer, place)) {
      const BufferId staged = new_buffer(graph_.type(with), domain);
      fill({}, staged, domain, with, {"it reads elements that are being overwritten"});
      with = load(staged, domain);
    }
    Job& job = fill({}, buffer, domain, with, reason);
    job.nest.stores[0].offset = place;
    job.overwrites = true;
  }

  Plan& plan_;
  const Program& program_;
  Graph& graph_;
  const StorageChoices& storage_;
  Rewrite rewrite_;
  std::vector<Job> jobs_;
  std::vector<LoopStep> job_loops_;            // of each job
  std::map<NodeId, JobId> loop_jobs_;          // the Repeat of each host loop's Step
  std::map<NodeId, BufferId> carried_;         // the buffer of each Carried node of a host loop
  std::map<NodeId, BufferId> output_buffers_;  // the output that holds a value, should it be stored
};

Nodes roots_of(const std::vector<Job>& jobs) {
  Nodes roots;
  for (const Job& job : jobs) {
    for (const Store& store : job.nest.stores)
      roots.insert(roots.end(), {store.offset, store.value});
    for (const Job::Allocation& allocation : job.allocations) {
      roots.insert(roots.end(), allocation.extents.begin(), allocation.extents.end());
    }
  }
  return roots;
}

}  // namespace

Jobs cut_into_jobs(Plan& plan, const StorageChoices& storage) {
  Jobs cut = JobCutter(plan, storage).run();
  verify_after("cutting into jobs", *plan.program.graph, roots_of(cut.jobs));
  return cut;
}

}  // namespace catenc::codegen
