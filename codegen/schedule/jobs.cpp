#include "codegen/schedule/jobs.h"

#include <algorithm>
#include <map>
#include <set>

#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "codegen/lower/reorder.h"
#include "codegen/schedule/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A reduction is cut into about kPieces, which balance any machine's threads. A piece is also how
// long a call can go without noticing an interrupt, so huge ones have more, within bounded memory.
constexpr std::int64_t kPieces = 1024;
constexpr std::int64_t kLongPiece = 1 << 22;
constexpr std::int64_t kMostPieces = 1 << 18;

// Beyond the position of any tensor's axis.
constexpr std::size_t kPiecePosition = 1000;

// The least power of two above x, for 0 <= x < 2^62.
Value power_of_two_above(Value x) {
  for (int shift = 1; shift < 64; shift *= 2) x = x | x >> shift;
  return x + 1;
}

class Cutter {
 public:
  Cutter(Plan& plan, const Storage& storage)
      : plan_(plan),
        program_(plan.program),
        graph_(*program_.graph),
        storage_(storage),
        rewrite_(graph_) {}

  std::vector<Job> run(std::vector<Test>& late_tests) {
    for (const Input& input : program_.inputs) {
      plan_.add_buffer(Role::Input, input.type, plan_.buffers.size());
    }
    for (std::size_t k = 0; k < program_.outputs.size(); ++k) {
      const Output& output = program_.outputs[k];
      const BufferId buffer = plan_.add_buffer(Role::Output, graph_.type(output.value), k);
      if (domain_of(graph_, output.shape) == graph_.axes(output.value)) {
        homes_.try_emplace(output.value, buffer);
      }
    }
    for (const NodeId id : reachable(graph_, roots(program_))) rewrite_.set(id, cut(id));

    add_outputs();
    add_late_checks(late_tests);
    for (const Update& update : program_.updates) {
      overwrite(update.input, domain_of(graph_, update.shape), update.offset, update.value,
                {"it fills an argument"});
    }
    if (graph_.op(program_.counter) != Op::Counter) {
      overwrite(plan_.add_buffer(Role::Counter, DType::U64), {}, std::nullopt, program_.counter,
                {"the next call draws from there"});
    }
    for (std::size_t k = 0; k < jobs_.size(); ++k) {
      if (scopes_[k]) jobs_[k].loop = loop_jobs_.at(*scopes_[k]);
    }
    return std::move(jobs_);
  }

 private:
  // The Step of the innermost loop that a job lies in.
  using Scope = std::optional<NodeId>;

  Scope scope_of(NodeId id) const {
    Scope innermost;
    for (const NodeId variable : graph_.free(id)) {
      if (graph_.op(variable) != Op::Step) continue;
      if (!innermost || graph_.imm(variable) > graph_.imm(*innermost)) innermost = variable;
    }
    return innermost;
  }

  Value value(NodeId id) { return {&graph_, id}; }

  Nodes extents_of(const Nodes& domain) const {
    Nodes extents;
    for (const NodeId axis : domain) extents.push_back(graph_.operand(axis, 0));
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

  // The job that fills a row-major buffer.
  Job& fill(Scope scope, BufferId buffer, const Nodes& domain, NodeId with, Reason reason) {
    Job job{.nest = {domain, {{buffer, offset_in(domain), with, reason}}}};
    if (plan_.buffers[buffer].role == Role::Temporary)
      job.allocations = {{buffer, extents_of(domain)}};
    scopes_.push_back(scope);
    return jobs_.emplace_back(std::move(job));
  }

  NodeId cut(NodeId id) {
    const Op op = graph_.op(id);
    if (op == Op::Carried && storage_.host_loops.contains(graph_.operand(id, 0))) {
      const Nodes domain = rewrite_(graph_.axes(id));
      return load(carried_[id] = new_buffer(graph_.type(id), domain), domain);
    }
    if (op == Op::Loop && storage_.host_loops.contains(graph_.operand(id, 0))) {
      add_host_loop(id);
      return id;
    }
    if (op == Op::Result && graph_.op(graph_.operand(id, 0)) == Op::Loop) {
      const NodeId loop = graph_.operand(id, 0);
      if (storage_.host_loops.contains(graph_.operand(loop, 0))) {
        return rewrite_(carries_of(graph_, loop)[graph_.imm(id)].carried);
      }
    }
    const NodeId rebuilt = rewrite_.rebuilt(id).id;
    if (storage_.split.contains(id)) return split(scope_of(id), rebuilt);
    const auto stored = storage_.stored.find(id);
    return stored == storage_.stored.end() ? rebuilt : store(id, rebuilt, {stored->second});
  }

  NodeId store(NodeId id, NodeId rebuilt, Reason reason) {
    const Nodes domain = rewrite_(graph_.axes(id));
    const auto home = homes_.find(id);
    const BufferId buffer =
        home != homes_.end() ? home->second : new_buffer(graph_.type(id), domain);
    if (graph_.op(id) == Op::Scatter) {
      fill(scope_of(id), buffer, domain, graph_.operand(rebuilt, 2), {"a scatter starts from it"});
      Job& job = fill(scope_of(id), buffer, {}, rebuilt, reason);
      job.kind = Job::Kind::Alone;
      job.allocations.clear();
      plan_.buffers[buffer].is_read = true;
      job.after = {jobs_.size() - 2};
      return load(buffer, domain);
    }
    Job& job = fill(scope_of(id), buffer, domain, rebuilt, reason);
    return graph_.op(id) == Op::Sort ? prepare_sort(id, job) : load(buffer, domain);
  }

  // Gives the sort its scratch, and cuts its rows to the places that are read. Returns their Load.
  NodeId prepare_sort(NodeId id, Job& job) {
    Nest& nest = job.nest;
    Store& places = nest.stores[0];
    job.kind = Job::Kind::Alone;
    Nodes extents = extents_of(nest.domain);
    if (const auto prefix = storage_.sorted_prefixes.find(id);
        prefix != storage_.sorted_prefixes.end()) {
      const auto along = std::ranges::find(nest.domain, graph_.operand(places.value, 0));
      NodeId& length = extents[static_cast<std::size_t>(along - nest.domain.begin())];
      const Value size = value(length);
      // An empty prefix is still read at index 0.
      nest.prefix = length = min(max(value(prefix->second).operand(0), 1), size).id;
      places.offset = ravel(graph_, values(graph_, nest.domain), values(graph_, extents)).id;
      job.allocations = {{places.buffer, extents}};
      length = room_to_sort(size, value(length)).id;
    }
    extents.push_back(graph_.constant(DType::I64, 2));
    for (const DType type : {graph_.type(graph_.operand(id, 1)), DType::I64}) {
      nest.scratch.push_back(plan_.add_buffer(Role::Temporary, type));
      job.allocations.emplace_back(nest.scratch.back(), extents);
    }
    return graph_.make(Op::Load, DType::I64, {places.offset}, places.buffer);
  }

  Value on_host(Scope scope, Value scalar) {
    const BufferId cell = new_buffer(scalar.type(), {});
    fill(scope, cell, {}, scalar.id, {}).kind = Job::Kind::Host;
    return value(load(cell, {}));
  }

  // Stores the state of each piece, a whole subtree of chunks, and returns the tree over those.
  NodeId split(Scope scope, NodeId reduction) {
    const Value reduced = value(graph_.operand(reduction, 0));
    const Value size = reduced.operand(0);
    const Nodes kept = graph_.axes(reduction);
    Value wanted = min(max(size / kLongPiece, kPieces), kMostPieces);
    for (const NodeId extent : extents_of(kept)) wanted = wanted / max(value(extent), 1);
    const Value last = max(size - 1, 0);
    const Value length =
        power_of_two_above(min(last / kChunk / max(wanted, 1), 1LL << 49)) * kChunk;
    const Value pieces = on_host(scope, last / length + 1);
    plan_.piece_counts.emplace(graph_.imm(pieces.id), size.id);
    const Value span = on_host(scope, length / kChunk) * kChunk;

    const Value piece = axis(kPiecePosition, pieces);
    const Value within = axis(graph_.imm(reduced.id), max(min(size - piece * span, span), 0));
    const std::array binding{Binding{reduced, apply(Op::Join, {piece, span, within})}};
    Values elements;
    for (const NodeId element : graph_.operands(reduction).subspan(1)) {
      elements.push_back(at(value(element), binding));
    }
    const Reducer& reducer = ReduceNode(graph_, reduction).reducer();
    Nodes domain = kept;
    domain.insert(domain.begin(), piece.id);
    Values states;
    for (const Value state :
         reduce(within, elements, reducer, ReduceNode(graph_, reduction).order())) {
      const BufferId buffer = new_buffer(state.type(), domain);
      fill(scope, buffer, domain, state.id, {"threads share a reduction"});
      states.push_back(value(load(buffer, domain)));
    }
    return reduce(piece, states, reducer, Order::Tree)[0].operand(0).id;
  }

  void add_host_loop(NodeId loop) {
    const NodeId step = graph_.operand(loop, 0);
    const std::vector<LoopCarry> carries = carries_of(graph_, loop);
    Job job{.kind = Job::Kind::Repeat,
            .repeat = {new_buffer(DType::I64, {}), new_buffer(DType::I64, {}),
                       carried_.at(carries[0].carried), storage_.host_loops.at(step)}};
    plan_.step_cells.emplace(rewrite_(step), job.repeat.step);
    const Reason reason{"a loop runs from the host", job.repeat.reason};
    const auto prepare = [&](BufferId buffer, const Nodes& domain, NodeId init) {
      job.after.push_back(jobs_.size());
      fill(scope_of(loop), buffer, domain, rewrite_(init), reason);
    };
    prepare(job.repeat.count, {}, graph_.operand(step, 0));
    for (const LoopCarry& carry : carries) {
      const Nodes domain = rewrite_(graph_.axes(carry.carried));
      const BufferId current = carried_.at(carry.carried);
      prepare(current, domain, carry.init);
      // The loop counts as the writer of what it carries.
      job.nest.stores.push_back(jobs_.back().nest.stores[0]);
      if (carry.next == carry.carried || carry.next == carry.init) continue;
      if (const std::vector<Pin> pins = written_slice(graph_, loop, carry); !pins.empty()) {
        write_slice(step, carry, pins, reason);
        continue;
      }
      const BufferId next = new_buffer(graph_.type(carry.carried), domain);
      fill(step, next, domain, rewrite_(carry.next), reason);
      job.repeat.body.push_back({Swap{current, next}});
    }
    loop_jobs_[step] = jobs_.size();
    scopes_.push_back(scope_of(loop));
    jobs_.push_back(std::move(job));
  }

  // Computes the slice apart, and copies it into place once the step has read all that it needs.
  void write_slice(NodeId step, const LoopCarry& carry, const std::vector<Pin>& pins,
                   Reason reason) {
    const Nodes whole = rewrite_(graph_.axes(carry.carried));
    Values index = values(graph_, whole);
    Nodes domain = whole;
    std::vector<Binding> bindings;
    for (const Pin& pin : pins) {
      const Value along = value(rewrite_(pin.axis));
      Value place = max(min(value(rewrite_(pin.index)), along.operand(0) - 1), 0);
      if (!known_before_launch(place)) {
        // It may read what is being overwritten.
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

  void add_late_checks(std::vector<Test>& tests) {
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
  }

  // Whether the value reads an element that the call overwrites, other than the one at `own`.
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
  const Storage& storage_;
  Rewrite rewrite_;
  std::vector<Job> jobs_;
  std::vector<Scope> scopes_;  // of each job
  std::map<NodeId, std::size_t> loop_jobs_;
  std::map<NodeId, BufferId> carried_;
  std::map<NodeId, BufferId> homes_;  // the output that holds a value, should it be stored
};

}  // namespace

std::vector<Job> cut_into_jobs(Plan& plan, const Storage& storage, std::vector<Test>& late_tests) {
  return Cutter(plan, storage).run(late_tests);
}

}  // namespace catenc::codegen
