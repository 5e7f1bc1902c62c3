#include "driver/plan_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"
#include "driver/plan_names.h"

namespace catenc::driver {
namespace {

// Lines in which neighbours that differ only in their subject are said once, as "release a, b".
class StepLines {
 public:
  void add(std::string before, const std::string& subject = {}, std::string after = {}) {
    const bool continues = !subject.empty() && !lines_.empty() && lines_.back().before == before &&
                           lines_.back().after == after;
    if (!continues) lines_.push_back({std::move(before), {}, std::move(after)});
    lines_.back().subjects.push_back(subject);
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const Sentence& line : lines_) {
      std::string after = line.after;
      if (constexpr std::string_view kOne = ", because it ";
          line.subjects.size() > 1 && after.starts_with(kOne)) {
        after.replace(0, kOne.size(), ", because each ");
      }
      text += fmt::format("{}{}{}\n", line.before, fmt::join(line.subjects, ", "), after);
    }
    return text;
  }

 private:
  struct Sentence {
    std::string before;
    std::vector<std::string> subjects;
    std::string after;
  };
  std::vector<Sentence> lines_;
};

class PlanPrinter {
 public:
  explicit PlanPrinter(const codegen::LoweredPlan& lowered)
      : lowered_(lowered), plan_(lowered.plan), graph_(*plan_.program.graph), names_(plan_) {
    for (const codegen::Kernel& kernel : plan_.kernels) note_accesses(kernel);
    note_host_cells(plan_.steps);
  }

  std::string print() {
    add_steps(plan_.steps, "");
    return lines_.text();
  }

 private:
  using BufferId = codegen::BufferId;

  struct KernelTraffic {
    std::set<BufferId> reads;
    std::set<BufferId> writes;
    bool draws = false;
  };

  void note_accesses(const codegen::Kernel& kernel) {
    KernelTraffic& own = accesses_.emplace_back();
    aasm::Nodes values;
    for (const codegen::Store& store : stores_of(kernel)) {
      if (plan_.buffers[store.buffer].role != codegen::Role::Counter) values.push_back(store.value);
      own.writes.insert(store.buffer);
      if (graph_.constant_value(store.value) != aasm::Bits{1}) not_true_.insert(store.buffer);
    }
    // The sizes of the domain and of the host's loops are shown elsewhere.
    walk(values, [&](aasm::NodeId id, aasm::Worklist& next) {
      const aasm::Op op = graph_.op(id);
      if (op == aasm::Op::Axis || plan_.step_cells.contains(id)) return;
      if (op == aasm::Op::Load || op == aasm::Op::Param) own.reads.insert(graph_.imm(id));
      own.draws |= op == aasm::Op::Seed || op == aasm::Op::Counter;
      next.add(codegen::inputs_of(graph_, id));
    });
    for (const BufferId buffer : own.reads) {
      if (!own.writes.contains(buffer)) awaited_.insert(buffer);
    }
    written_.insert(own.writes.begin(), own.writes.end());
  }

  void note_host_cells(const std::vector<codegen::HostStep>& steps) {
    for (const codegen::HostStep& step : steps) {
      if (const auto* test = std::get_if<codegen::Test>(&step.action)) {
        awaited_.insert(test->failed);
      } else if (const auto* swap = std::get_if<codegen::Swap>(&step.action)) {
        awaited_.insert({swap->first, swap->second});
        not_true_.insert(swap->first);
      } else if (const auto* loop = std::get_if<codegen::Repeat>(&step.action)) {
        note_host_cells(loop->body);
        if (not_true_.contains(loop->go)) awaited_.insert(loop->go);
      }
    }
  }

  // A cell is worth showing only if it takes a value from one kernel to a later step.
  [[nodiscard]] bool is_shown(BufferId buffer) const {
    return plan_.buffers[buffer].role != codegen::Role::Cell ||
           (written_.contains(buffer) && awaited_.contains(buffer));
  }

  void add_steps(const std::vector<codegen::HostStep>& steps, const std::string& indent) {
    for (const codegen::HostStep& step : steps) {
      std::visit([&](const auto& action) { add(action, indent); }, step.action);
    }
  }

  static void add(const codegen::Compute& /*bookkeeping*/, const std::string& /*indent*/) {}

  // A check is known by the start of its message, up to any advice.
  void add(const codegen::Test& test, const std::string& indent) {
    const bool is_late = written_.contains(test.failed);
    std::string message = plan_.program.checks[test.check].message;
    message.resize(std::min(message.find_first_of(";\n"), message.size()));
    std::size_t gap = 0;
    for (const BufferId cell : test.values) {
      gap = message.find("{}", gap);
      if (gap == std::string::npos) break;
      message.insert(++gap, is_late ? "?" : names_.contents(cell));
    }
    const std::string line = fmt::format("{}check {}for \"{}\"", indent,
                                         is_late ? names_.buffer(test.failed) + " " : "", message);
    if (checks_.insert(line).second) lines_.add(line);
  }

  void add(const codegen::Allocate& allocate, const std::string& indent) {
    std::vector<std::string> extents;
    for (const BufferId cell : allocate.extents) extents.push_back(names_.contents(cell));
    lines_.add(indent + "allocate ", names_.buffer(allocate.buffer),
               fmt::format(": {}[{}]", aasm::name(plan_.buffers[allocate.buffer].type),
                           fmt::join(extents, ", ")));
  }

  void add(const codegen::Release& release, const std::string& indent) {
    lines_.add(indent + "release ", names_.buffer(release.buffer));
  }

  void add(const codegen::Swap& swap, const std::string& indent) {
    lines_.add(indent + "swap ", names_.buffer(swap.first) + " with " + names_.buffer(swap.second));
  }

  void add(const codegen::Repeat& loop, const std::string& indent) {
    if (loop.paths) {
      lines_.add(fmt::format("{}for each {} of {}{}", indent, loop.reason,
                             names_.formula(*loop.paths), loop.is_parallel ? ", in parallel" : ""));
      return add_steps(loop.body, indent + "    ");
    }
    const std::string count = names_.contents(loop.count);
    std::string length = count + " times";
    if (not_true_.contains(loop.go)) {
      const bool is_endless = count == std::to_string(std::numeric_limits<std::int64_t>::max());
      length = "while " + names_.buffer(loop.go) + (is_endless ? "" : ", at most " + length);
    }
    lines_.add(fmt::format("{}repeat {}, from the host because {}", indent, length, loop.reason));
    add_steps(loop.body, indent + "    ");
  }

  void add(const codegen::Launch& launch, const std::string& indent) {
    const codegen::Kernel& kernel = plan_.kernels[launch.kernel];
    const KernelTraffic& accesses = accesses_[launch.kernel];
    lines_.add(fmt::format("{}kernel {}: {}", indent, launch.kernel + 1,
                           lowered_.kernels[launch.kernel].name));
    if (!kernel.nest.stores.empty()) lines_.add(indent + "  over   ", domain_text(kernel.nest));
    if (kernel.loop) {
      lines_.add(fmt::format("{}  runs   a loop of brief steps, in which {}", indent,
                             kernel.loop->reason));
    }
    for (const BufferId buffer : accesses.reads) {
      if (!is_shown(buffer) || is_own_result(launch.kernel, buffer)) continue;
      lines_.add(indent + "  reads  ", names_.buffer(buffer));
    }
    if (accesses.draws) lines_.add(indent + "  reads  ", "the generator");

    for (const BufferId buffer : kernel.nest.scratch) {
      lines_.add(indent + "  uses   ", names_.buffer(buffer), " as scratch");
    }

    const bool shows_any =
        std::ranges::any_of(accesses.writes, [&](BufferId buffer) { return is_shown(buffer); });
    const auto add_stores = [&](const std::vector<codegen::Store>& stores, const char* verb) {
      for (const codegen::Store& store : stores) {
        if (shows_any && !is_shown(store.buffer)) continue;
        lines_.add(indent + verb, names_.buffer(store.buffer),
                   fmt::format(", because {}", store.reason.text));
      }
    };
    add_stores(kernel.loop ? stores_of(*kernel.loop) : kernel.nest.stores, "  writes ");
    add_stores(kernel.finish,
               kernel.nest.stores.empty() && !kernel.loop ? "  writes " : "  then   ");
  }

  // Whether the kernel reads the buffer only after it has filled it.
  [[nodiscard]] bool is_own_result(std::size_t kernel, BufferId buffer) const {
    return plan_.buffers[buffer].role != codegen::Role::Input &&
           accesses_[kernel].writes.contains(buffer);
  }

  [[nodiscard]] std::string domain_text(const codegen::Nest& nest) const {
    const auto scatter = aasm::match<aasm::ScatterNode>(graph_, nest.stores[0].value);
    std::vector<std::string> extents;
    for (const aasm::NodeId axis : scatter ? aasm::Nodes{scatter->source_axis()} : nest.domain) {
      const bool is_tiled = nest.window && nest.window->axis == axis;
      extents.push_back(names_.formula(is_tiled ? nest.window->parts.back().span
                                                : aasm::AxisNode(graph_, axis).extent()));
    }
    const auto lanes = std::ranges::find(nest.domain, nest.traversal.lanes);
    const bool is_last = lanes == nest.domain.end() || lanes + 1 == nest.domain.end();
    return fmt::format("[{}]{}", fmt::join(extents, ", "),
                       is_last
                           ? ""
                           : ", with lanes along " +
                                 extents[static_cast<std::size_t>(lanes - nest.domain.begin())]);
  }

  const codegen::LoweredPlan& lowered_;
  const codegen::Plan& plan_;
  const aasm::Graph& graph_;
  PlanNames names_;
  std::vector<KernelTraffic> accesses_;  // of each kernel
  std::set<BufferId> written_;           // by any kernel
  std::set<BufferId> awaited_;    // read by the host, or by a kernel that does not write them
  std::set<BufferId> not_true_;   // those that may hold anything but the constant true
  std::set<std::string> checks_;  // the lines of those that have been shown
  StepLines lines_;
};

}  // namespace

std::string print_plan(const codegen::LoweredPlan& lowered) { return PlanPrinter(lowered).print(); }

}  // namespace catenc::driver
