#include "runtime/cpu.h"

#include <catenc/error.h>
#include <sys/mman.h>

#include <algorithm>

#include "runtime/memory.h"
#include "runtime/pool.h"
#include "runtime/tasks.h"

namespace catenc::runtime {

Cpu::Cpu(const std::string& object, const std::vector<codegen::Blueprint>& kernels, int threads)
    : linked_(object), threads_(threads) {
  for (const codegen::Blueprint& kernel : kernels) {
    Code& code = code_.emplace_back();
    if (!kernel.body.empty()) {
      code.body = reinterpret_cast<decltype(code.body)>(linked_.find(kernel.name));
    }
    if (!kernel.finish.empty()) {
      code.finish = reinterpret_cast<decltype(code.finish)>(linked_.find(kernel.name + "_finish"));
    }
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
  if (code.body != nullptr) {
    const Tasks tasks(kernel, frame, threads_ == 1 && !progress);
    const auto run_task = [&](std::int64_t task) {
      Tasks::Box box;
      tasks.find_box(task, box);
      code.body(frame, box.data());
    };
    const auto poll = [&](std::int64_t begun) {
      progress(static_cast<double>(std::min(begun, tasks.count())) /
               static_cast<double>(tasks.count()));
    };
    if (tasks.count() == 1) run_task(0);
    if (tasks.count() > 1) {
      run_tasks(tasks.count(), threads_, run_task,
                progress ? std::function<void(std::int64_t)>(poll) : nullptr);
    }
  }
  if (code.finish != nullptr) code.finish(frame);
}

}  // namespace catenc::runtime
