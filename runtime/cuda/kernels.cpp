#include "runtime/cuda/kernels.h"

#include <algorithm>
#include <span>

#include "runtime/array/memory.h"
#include "runtime/cuda/memory_pool.h"

namespace catenc::runtime::cuda {
namespace {

// A few times what a multiprocessor holds at once, so that none idles long at the end.
constexpr std::int64_t kThreadsPerMultiprocessor = 8192;
// Blocks shrink until each multiprocessor has so many, so that all get about the same work.
constexpr std::int64_t kLeastBlocksPerMultiprocessor = 8;
constexpr std::int64_t kMostWorkspace = 128 << 20;

std::int64_t parts_of(std::int64_t whole, std::int64_t part) { return (whole - 1) / part + 1; }

// `steps` are those of the shared loops, which all have some.
std::int64_t threads_of_block(const codegen::GpuFunction& function,
                              std::span<const std::int64_t> steps, int multiprocessors) {
  std::int64_t busy = function.threads;
  if (function.lanes > 0) {
    const std::int64_t row = parts_of(steps.back(), function.lanes);
    double rows = 1;
    for (const std::int64_t count : steps.first(steps.size() - 1))
      rows *= static_cast<double>(count);
    const double share = rows * static_cast<double>(row) /
                         static_cast<double>(kLeastBlocksPerMultiprocessor * multiprocessors);
    busy =
        std::max(busy, share < static_cast<double>(row) ? static_cast<std::int64_t>(share) : row);
  }
  return parts_of(std::min<std::int64_t>(busy, codegen::kBlockThreads), codegen::kWarpThreads) *
         codegen::kWarpThreads;
}

}  // namespace

Kernels::Kernels(Gpu& gpu, const std::string& ptx, const std::vector<codegen::GpuKernel>& kernels)
    : gpu_(&gpu), module_(gpu.load(ptx)) {
  const auto found = [&](const codegen::GpuFunction& function) {
    return EntryPoint{function, function.name.empty() ? nullptr : gpu.find(module_, function.name)};
  };
  for (const codegen::GpuKernel& kernel : kernels) {
    bodies_.push_back(found(kernel.body));
    finishes_.push_back(found(kernel.finish));
  }
}

std::shared_ptr<void> Kernels::allocate(DType type, Shape shape, bool /*is_sparse*/) const {
  return gpu_->memory().borrow(static_cast<std::size_t>(count_elements(type, shape)) *
                               aasm::size_of(type));
}

void Kernels::launch(std::size_t number, const codegen::Blueprint& kernel, aasm::Bits* frame,
                     const Progress& /*progress*/) const {
  launch(bodies_[number], kernel, frame);
  launch(finishes_[number], kernel, frame);
}

void Kernels::launch(const EntryPoint& function, const codegen::Blueprint& kernel,
                     aasm::Bits* frame) const {
  if (function.handle == nullptr) return;
  std::vector<std::int64_t> steps;
  for (std::size_t k = 0; k < function.shared_loops; ++k) {
    steps.push_back(static_cast<std::int64_t>(frame[kernel.shared[k].count]));
    if (steps.back() <= 0) return;
  }
  const std::int64_t threads = threads_of_block(function, steps, gpu_->multiprocessors());
  const std::int64_t most =
      std::clamp<std::int64_t>(kMostWorkspace / std::max<std::int64_t>(function.block_bytes, 1), 1,
                               kThreadsPerMultiprocessor / threads * gpu_->multiprocessors());
  std::vector<aasm::Bits> parameters(2 + steps.size());
  std::int64_t blocks = 1;
  for (std::size_t k = steps.size(); k-- > 0;) {
    const bool is_lanes = function.lanes > 0 && k + 1 == steps.size();
    const std::int64_t parts =
        std::min(parts_of(steps[k], is_lanes ? threads * function.lanes : 1), most / blocks);
    parameters[2 + k] = static_cast<aasm::Bits>(parts);
    blocks *= parts;
  }
  for (const std::size_t slot : function.slots) parameters.push_back(frame[slot]);

  const auto scratch = [&](std::size_t parameter, std::size_t bytes) {
    std::shared_ptr<void> memory = bytes == 0 ? nullptr : gpu_->memory().borrow(bytes);
    parameters[parameter] = reinterpret_cast<std::uintptr_t>(memory.get());
    return memory;
  };
  std::vector<aasm::Bits> written(function.cells.size());
  const std::size_t written_bytes = written.size() * sizeof(aasm::Bits);
  const std::shared_ptr<void> cells = scratch(0, written_bytes);
  const std::shared_ptr<void> workspace =
      scratch(1, static_cast<std::size_t>(blocks * function.block_bytes));
  gpu_->launch(function.handle, static_cast<unsigned>(blocks), static_cast<unsigned>(threads),
               parameters);
  gpu_->download(written.data(), cells.get(), written_bytes);
  for (std::size_t k = 0; k < written.size(); ++k) frame[function.cells[k]] = written[k];
}

}  // namespace catenc::runtime::cuda
