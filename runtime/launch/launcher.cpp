#include "runtime/launch/launcher.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "runtime/launch/tile_runner.h"

namespace catenc::runtime {
namespace {

using namespace aasm;
using namespace codegen;

using Shape = std::span<const std::int64_t>;

bool is_empty(Shape shape) { return std::ranges::find(shape, 0) != shape.end(); }

}  // namespace

// The state of one call.
class Launcher::Execution {
 public:
  Execution(const Launcher& launcher, const Call& call, double* seconds, const Bits* initial,
            const Device::Progress& progress)
      : launcher_(launcher),
        device_(*launcher.device_),
        plan_(launcher.lowered_.plan),
        call_(call),
        progress_(progress),
        seconds_(seconds) {
    const std::size_t slots = launcher.initial_frame_.size();
    if (slots > small_frame_.size()) large_frame_.resize(slots);
    frame_ = large_frame_.empty() ? small_frame_.data() : large_frame_.data();
    std::copy_n(initial, slots, frame_);
    if (progress) poll_ = [this] { progress_(std::min(done_, 1.0)); };
  }

  std::uint64_t run() {
    for (std::size_t k = 0; k < call_.arguments.size(); ++k) {
      const Argument& argument = call_.arguments[k];
      if (plan_.program.inputs[k].is_array) set_address(k, argument.data, argument.extents);
    }
    Bits* slot = frame_ + plan_.buffers.size();
    for (const NodeId id : launcher_.arguments_) *slot++ = argument(id);
    perform_all(plan_.steps);
    return launcher_.counter_ ? frame_[*launcher_.counter_] : call_.counter;
  }

 private:
  struct Temporary {
    std::shared_ptr<void> memory;
    std::vector<std::int64_t> shape;
  };

  // A Repeat that is under way.
  struct OpenLoop {
    const HostStep* step;
    std::int64_t count;
    std::int64_t next_index;
    double outer_share;
    double end;  // of its part of the progress bar
  };

  [[nodiscard]] Bits argument(NodeId id) const {
    const Graph& graph = *plan_.program.graph;
    const Op op = graph.op(id);
    if (op == Op::Seed) return call_.seed;
    if (op == Op::Counter) return call_.counter;
    if (op == Op::Param) return call_.arguments[graph.imm(id)].value;
    const Argument& array = call_.arguments[field_input(graph.imm(id))];
    const std::size_t axis = field_axis(graph.imm(id));
    if (op == Op::Extent) return static_cast<Bits>(array.extents[axis]);
    return is_empty(array.extents) ? 0 : static_cast<Bits>(array.strides[axis]);
  }

  Temporary& temporary(BufferId buffer) {
    temporaries_.resize(launcher_.arrays_);
    return temporaries_[launcher_.array_numbers_[buffer]];
  }

  // Memory in place of an empty array's. A kernel computes both sides of a select, so it may load
  // from an empty array: at index 0 of the empty axes, and anywhere along the others.
  [[nodiscard]] std::shared_ptr<void> stand_in(DType type, Shape shape) const {
    std::vector<std::int64_t> padded;
    for (const std::int64_t extent : shape) padded.push_back(std::max<std::int64_t>(extent, 1));
    return device_.allocate(type, padded, true);
  }

  void set_address(BufferId buffer, void* data, Shape shape) {
    if (plan_.buffers[buffer].is_read && is_empty(shape)) {
      data = (temporary(buffer).memory = stand_in(plan_.buffers[buffer].type, shape)).get();
    }
    frame_[buffer] = reinterpret_cast<Bits>(data);
  }

  [[nodiscard]] Bits cell(BufferId buffer) const {
    return frame_[buffer] & all_ones(plan_.buffers[buffer].type);
  }

  // Kernels and loops share the current part of the progress bar equally.
  void share_among(const std::vector<HostStep>& steps) {
    if (!progress_) return;
    const auto is_long = [](const HostStep& step) {
      return std::holds_alternative<Launch>(step.action) ||
             std::holds_alternative<Repeat>(step.action);
    };
    share_ /=
        static_cast<double>(std::max<std::ptrdiff_t>(std::ranges::count_if(steps, is_long), 1));
  }

  // Does not recurse, since loops may nest more deeply than the caller's stack allows.
  void perform_all(const std::vector<HostStep>& steps) {
    share_among(steps);
    const HostStep* const last = steps.data() + steps.size();
    for (const HostStep* step = steps.data(); !loops_.empty() || step != last;) {
      if (!loops_.empty() && step == end_of_body(loops_.back())) {
        step = next_iteration();
        continue;
      }
      std::visit(Match{[&](const Repeat& repeat) { step = open_loop(step, repeat); },
                       [&](const auto& action) {
                         perform(action);
                         ++step;
                       }},
                 step->action);
    }
  }

  static const HostStep* end_of_body(const OpenLoop& loop) {
    const std::vector<HostStep>& body = std::get<Repeat>(loop.step->action).body;
    return body.data() + body.size();
  }

  // Each of these two returns the step that comes next.
  const HostStep* open_loop(const HostStep* step, const Repeat& repeat) {
    const auto count = static_cast<std::int64_t>(frame_[repeat.count]);
    if (repeat.is_parallel && count > 1 && device_.threads() > 1) {
      share_tiles(repeat, count);
      return step + 1;
    }
    loops_.push_back({step, count, 0, share_, done_ + share_});
    share_ /= static_cast<double>(std::max<std::int64_t>(count, 1));
    share_among(repeat.body);
    return next_iteration();
  }

  const HostStep* next_iteration() {
    OpenLoop& loop = loops_.back();
    const auto& repeat = std::get<Repeat>(loop.step->action);
    if (loop.next_index < loop.count && cell(repeat.go) != 0) {
      if (poll_) poll_();  // the body may launch nothing
      frame_[repeat.step] = static_cast<Bits>(loop.next_index++);
      return repeat.body.data();
    }
    share_ = loop.outer_share;
    done_ = loop.end;
    const HostStep* const after = loop.step + 1;
    loops_.pop_back();
    return after;
  }

  // Each thread runs its tiles in a copy of this frame, with temporaries of its own.
  void share_tiles(const Repeat& repeat, std::int64_t count) {
    struct Worker {
      std::vector<double> seconds;
      std::optional<Execution> execution;
    };
    Device::Progress tell;
    if (progress_) tell = [&](double done) { progress_(std::min(done_ + share_ * done, 1.0)); };
    TileRunner runner(device_, tell);
    std::vector<Worker> workers(
        static_cast<std::size_t>(std::min<std::int64_t>(count, device_.threads())));
    runner.run(count, [&](std::size_t seat, std::int64_t tile) {
      auto& [seconds, execution] = workers[seat];
      if (!execution) {
        if (seconds_ != nullptr) seconds.resize(plan_.kernels.size());
        execution.emplace(launcher_, call_, seconds_ != nullptr ? seconds.data() : nullptr, frame_,
                          runner.poll());
      }
      execution->frame_[repeat.step] = static_cast<Bits>(tile);
      execution->perform_all(repeat.body);
    });
    for (BufferId buffer = 0; buffer < plan_.buffers.size(); ++buffer) {
      if (plan_.buffers[buffer].role == Role::Cell)
        frame_[buffer] = workers[0].execution.value().frame_[buffer];
    }
    for (const Worker& worker : workers) {
      for (std::size_t k = 0; k < worker.seconds.size(); ++k) seconds_[k] += worker.seconds[k];
    }
    done_ += share_;
  }

  void perform(const Compute& step) { launcher_.scalars_[step.scalars].run(frame_, poll_); }

  void perform(const Test& step) {
    if (cell(step.failed) == 0) return;
    std::vector<Bits> values;
    for (const BufferId value : step.values) values.push_back(cell(value));
    throw failure(*plan_.program.graph, plan_.program.checks[step.check], values);
  }

  void perform(const Allocate& step) {
    std::array<std::int64_t, kMostLoops> extents;
    for (std::size_t k = 0; k < step.extents.size(); ++k)
      extents.at(k) = static_cast<std::int64_t>(frame_[step.extents[k]]);
    const Shape shape(extents.data(), step.extents.size());
    const Buffer& buffer = plan_.buffers[step.buffer];
    if (buffer.role == Role::Output)
      return set_address(step.buffer, call_.allocate(buffer.number, shape), shape);
    Temporary& held = temporary(step.buffer);
    if (held.memory && std::ranges::equal(held.shape, shape)) return;
    held = {nullptr, {shape.begin(), shape.end()}};
    held.memory = is_empty(shape) ? stand_in(buffer.type, shape)
                                  : device_.allocate(buffer.type, shape, false);
    frame_[step.buffer] = reinterpret_cast<Bits>(held.memory.get());
  }

  void perform(const Release& step) { temporary(step.buffer).memory.reset(); }

  void perform(const Swap& step) {
    std::swap(frame_[step.first], frame_[step.second]);
    if (!plan_.buffers[step.first].is_in_frame())
      std::swap(temporary(step.first), temporary(step.second));
  }

  void perform(const Launch& step) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = seconds_ != nullptr ? Clock::now() : Clock::time_point();
    Device::Progress progress;
    if (progress_) progress = [this](double done) { progress_(done_ + share_ * done); };
    launcher_.prepares_[step.kernel].run(frame_, poll_);
    device_.launch(step.kernel, launcher_.lowered_.kernels[step.kernel], frame_, progress);
    if (seconds_ != nullptr) {
      device_.wait();
      seconds_[step.kernel] += std::chrono::duration<double>(Clock::now() - start).count();
    }
    if (progress_) progress_(std::min(done_ += share_, 1.0));
  }

  const Launcher& launcher_;
  const Device& device_;
  const Plan& plan_;
  const Call& call_;
  const Device::Progress& progress_;
  double* seconds_;
  std::array<Bits, 256> small_frame_;
  std::vector<Bits> large_frame_;
  Bits* frame_;
  std::vector<Temporary> temporaries_;  // by array, once there is one
  std::vector<OpenLoop> loops_;         // outermost first
  Poll poll_;
  double done_ = 0;
  double share_ = 1;
};

Launcher::Launcher(LoweredPlan lowered, std::unique_ptr<const Device> device)
    : lowered_(std::move(lowered)), device_(std::move(device)), arguments_(arguments_of(lowered_)) {
  const Plan& plan = lowered_.plan;
  for (BufferId buffer = 0; buffer < plan.buffers.size(); ++buffer) {
    if (plan.buffers[buffer].role == Role::Counter) counter_ = buffer;
    array_numbers_.push_back(plan.buffers[buffer].is_in_frame() ? 0 : arrays_++);
  }
  FrameLayout layout{std::vector<Bits>(plan.buffers.size())};
  for (const NodeId id : arguments_) {
    layout.slots[id] = static_cast<std::uint32_t>(layout.initial.size());
    layout.initial.push_back(0);
  }
  for (const Block& block : lowered_.host_scalars)
    scalars_.emplace_back(*plan.program.graph, block, layout);
  for (const Blueprint& kernel : lowered_.kernels)
    prepares_.emplace_back(*plan.program.graph, kernel.prepare, layout);
  initial_frame_ = std::move(layout.initial);
}

std::uint64_t Launcher::run(const Call& call, double* seconds) const {
  return Execution(*this, call, seconds, initial_frame_.data(), call.progress).run();
}

}  // namespace catenc::runtime
