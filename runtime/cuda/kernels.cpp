#include "runtime/cuda/kernels.h"

#include <algorithm>

#include "runtime/array/memory.h"

namespace catenc::runtime::cuda {
namespace {

// A few times what a multiprocessor holds at once, so that none idles long at the end.
constexpr std::int64_t kBlocksPerMultiprocessor = 32;
constexpr std::int64_t kMostWorkspace = 128 << 20;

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
  return gpu_->borrow(static_cast<std::size_t>(count_elements(type, shape)) * aasm::size_of(type));
}

void Kernels::launch(std::size_t number, const codegen::Blueprint& kernel, aasm::Bits* frame,
                     const Progress& /*progress*/) const {
  launch(bodies_[number], kernel, frame);
  launch(finishes_[number], kernel, frame);
}

void Kernels::launch(const EntryPoint& function, const codegen::Blueprint& kernel,
                     aasm::Bits* frame) const {
  if (function.handle == nullptr) return;
  const std::int64_t most =
      std::clamp<std::int64_t>(kMostWorkspace / std::max<std::int64_t>(function.block_bytes, 1), 1,
                               kBlocksPerMultiprocessor * gpu_->multiprocessors());
  std::vector<aasm::Bits> parameters(2 + function.spans.size());
  std::int64_t blocks = 1;
  for (std::size_t k = function.spans.size(); k-- > 0;) {
    const auto steps = static_cast<std::int64_t>(frame[kernel.shared[k].count]);
    if (steps <= 0) return;
    const std::int64_t parts = std::min((steps - 1) / function.spans[k] + 1, most / blocks);
    parameters[2 + k] = static_cast<aasm::Bits>(parts);
    blocks *= parts;
  }
  for (const std::size_t slot : function.slots) parameters.push_back(frame[slot]);

  const auto scratch = [&](std::size_t parameter, std::size_t bytes) {
    std::shared_ptr<void> memory = bytes == 0 ? nullptr : gpu_->borrow(bytes);
    parameters[parameter] = reinterpret_cast<std::uintptr_t>(memory.get());
    return memory;
  };
  std::vector<aasm::Bits> written(function.cells.size());
  const std::size_t written_bytes = written.size() * sizeof(aasm::Bits);
  const std::shared_ptr<void> cells = scratch(0, written_bytes);
  const std::shared_ptr<void> workspace =
      scratch(1, static_cast<std::size_t>(blocks * function.block_bytes));
  gpu_->launch(function.handle, static_cast<unsigned>(blocks), codegen::kBlockThreads, parameters);
  gpu_->download(written.data(), cells.get(), written_bytes);
  for (std::size_t k = 0; k < written.size(); ++k) frame[function.cells[k]] = written[k];
}

}  // namespace catenc::runtime::cuda
