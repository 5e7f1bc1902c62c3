#include "runtime/cpu/cpu.h"

#include <catenc/error.h>
#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <exception>
#include <utility>

#include "runtime/array/memory.h"
#include "runtime/cpu/pool.h"
#include "runtime/cpu/tasks.h"
#include "runtime/cpu/workspace.h"

namespace catenc::runtime {
namespace {

thread_local bool is_in_task = false;  // of Cpu::share

}  // namespace

// One launch of a kernel, as the threads that run it share it. Only the caller may report progress,
// so only it can learn that the call must stop; the others hear of that when they next poll.
class Cpu::RunningKernel : codegen::KernelPoll {
 public:
  RunningKernel(aasm::Bits* frame, const Progress& progress)
      : KernelPoll{[](KernelPoll* self) noexcept {
          return static_cast<RunningKernel*>(self)->poll();
        }},
        frame_(frame),
        progress_(progress) {}

  void run_body(const EntryPoint& body, const Tasks& tasks, int threads) {
    const auto run_task = [&](std::int64_t task) {
      Tasks::Box box;
      tasks.find_box(task, box);
      run(body, box.data());
    };
    if (tasks.count() == 1) run_task(0);
    if (tasks.count() > 1) {
      const auto between_tasks = [&](std::int64_t begun) {
        done_ = static_cast<double>(begun) / static_cast<double>(tasks.count());
        poll();
        throw_if_stopped();
      };
      run_tasks(tasks.count(), threads, std::cref(run_task), between_tasks);
    }
    throw_if_stopped();
  }

  void run_finish(const EntryPoint& finish) {
    run(finish, nullptr);
    throw_if_stopped();
  }

 private:
  void run(const EntryPoint& function, const std::int64_t* box) noexcept {
    try {
      const Workspace workspace(function.workspace_bytes);
      function.address(frame_, box, workspace.data(), this);
    } catch (...) {
      stop();
    }
  }

  // An exception cannot pass through a kernel, so it is kept until the kernel has returned.
  bool poll() noexcept {
    try {
      if (progress_ && !stops_ && pthread_equal(pthread_self(), caller_) != 0) progress_(done_);
    } catch (...) {
      stop();
    }
    return stops_;
  }

  void stop() noexcept {
    if (stops_.exchange(true)) return;
    reason_ = std::current_exception();
    has_reason_ = true;
  }

  void throw_if_stopped() const {
    if (has_reason_) std::rethrow_exception(reason_);
  }

  aasm::Bits* frame_;
  const Progress& progress_;
  pthread_t caller_ = pthread_self();
  double done_ = 0;
  std::atomic<bool> stops_ = false;
  std::atomic<bool> has_reason_ = false;
  std::exception_ptr reason_;
};

Cpu::Cpu(const std::string& object, const std::vector<codegen::Blueprint>& kernels,
         const std::vector<codegen::WorkspaceBytes>& workspaces, int threads)
    : linked_(object), threads_(threads) {
  const auto find = [&](const codegen::Block& block, const std::string& name) {
    return block.empty() ? nullptr : reinterpret_cast<codegen::KernelFunction>(linked_.find(name));
  };
  for (const codegen::Blueprint& kernel : kernels) {
    const codegen::WorkspaceBytes& bytes = workspaces[code_.size()];
    code_.push_back({{find(kernel.body, kernel.name), bytes.body},
                     {find(kernel.finish, kernel.name + "_finish"), bytes.finish}});
  }
}

std::shared_ptr<void> Cpu::allocate(DType type, Shape shape, bool is_sparse) const {
  if (!is_sparse) return runtime::allocate(type, shape);
  // Only the pages that are touched take memory.
  const std::size_t bytes =
      static_cast<std::size_t>(count_elements(type, shape)) * aasm::size_of(type);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    throw Error("an empty array has axes too long to address: " + shape_text(shape));
  }
  return {pages, [bytes](void* start) { munmap(start, bytes); }};
}

void Cpu::launch(std::size_t number, const codegen::Blueprint& kernel, aasm::Bits* frame,
                 const Progress& progress) const {
  const Code& code = code_[number];
  RunningKernel running(frame, progress);
  const int threads = threads_ == 1 || is_in_task ? 1 : threads_;
  if (code.body.address != nullptr)
    running.run_body(code.body, Tasks(kernel, frame, threads == 1 && !progress), threads);
  if (code.finish.address != nullptr) running.run_finish(code.finish);
}

void Cpu::share(std::int64_t count, const Task& task, const Task& poll) const {
  const auto alone = [&](std::int64_t number) {
    const bool was_in_task = std::exchange(is_in_task, true);
    task(number);
    is_in_task = was_in_task;
  };
  run_tasks(count, threads_, std::cref(alone), poll);
}

}  // namespace catenc::runtime
