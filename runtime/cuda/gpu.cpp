#include "runtime/cuda/gpu.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/streams.h"
#include "runtime/system/futex.h"

namespace catenc::runtime::cuda {

Gpu& Gpu::of(int number) {
  // Never destroyed, since the driver may have gone first.
  static auto& gpus = *new std::map<int, std::unique_ptr<Gpu>>;
  static Lock lock;
  const std::lock_guard guard(lock);
  std::unique_ptr<Gpu>& gpu = gpus[number];
  if (!gpu) gpu.reset(new Gpu(number));
  return *gpu;
}

Gpu::Gpu(int number) : number_(number) {
  int device = 0;
  check(driver().cuDeviceGet(&device, number), fmt::format("find GPU {}", number).c_str());
  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size() - 1, device), "describe the GPU");
  name_ = name.data();
  check(driver().cuDeviceGetAttribute(&multiprocessors_, kMultiprocessorCount, device),
        "describe the GPU");
  std::size_t memory = 0;
  check(driver().cuDeviceTotalMem(&memory, device), "describe the GPU");
  check(driver().cuDevicePrimaryCtxRetain(&context_, device), "open the GPU");
  memory_ = std::make_unique<MemoryPool>(*this, memory);
}

Gpu::~Gpu() = default;

bool Gpu::has_chosen_stream() const { return chosen_stream(number_).has_value(); }

Handle Gpu::stream() const { return chosen_stream(number_).value_or(nullptr); }

bool Gpu::is_capturing() const {
  int status = 0;
  check(in_context([&](const Driver& cu) { return cu.cuStreamIsCapturing(stream(), &status); }),
        "use the stream");
  return status != 0;
}

// It waits, since the driver reads page-locked memory only when the copy's turn comes.
void Gpu::upload(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  check(in_context([&](const Driver& cu) {
          return cu.cuMemcpyHtoDAsync(address_of(to), from, bytes, stream());
        }),
        "copy to the GPU");
  wait_for_stream();
}

void Gpu::download(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  check(in_context([&](const Driver& cu) {
          return cu.cuMemcpyDtoHAsync(to, address_of(from), bytes, stream());
        }),
        "copy from the GPU");
  wait_for_stream();
}

void Gpu::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  check(in_context([&](const Driver& cu) {
          return cu.cuMemcpyDtoDAsync(address_of(to), address_of(from), bytes, stream());
        }),
        "copy on the GPU");
}

std::shared_ptr<void> Gpu::load(const std::string& ptx) const {
  std::array<char, 2048> log{};
  std::array options{kErrorLog, kErrorLogBytes};
  // The size is passed in place of a pointer.
  std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
  Handle module = nullptr;
  const Result result = in_context([&](const Driver& cu) {
    return cu.cuModuleLoadDataEx(&module, ptx.c_str(), options.size(), options.data(),
                                 values.data());
  });
  check(result,
        (log[0] == 0 ? "load a kernel" : fmt::format("load a kernel ({})", log.data())).c_str());
  // Its kernels may still be running, on any stream.
  return {module, [this](Handle loaded) {
            in_context([&](const Driver& cu) {
              cu.cuCtxSynchronize();
              return cu.cuModuleUnload(loaded);
            });
          }};
}

Handle Gpu::find(const std::shared_ptr<void>& module, const std::string& function) const {
  Handle found = nullptr;
  check(in_context([&](const Driver& cu) {
          return cu.cuModuleGetFunction(&found, module.get(), function.c_str());
        }),
        "find a kernel");
  return found;
}

void Gpu::launch(Handle function, unsigned blocks, unsigned threads,
                 std::span<aasm::Bits> parameters) const {
  std::vector<void*> pointers;
  for (aasm::Bits& parameter : parameters) pointers.push_back(&parameter);
  check(in_context([&](const Driver& cu) {
          return cu.cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream(),
                                   pointers.data(), nullptr);
        }),
        "launch a kernel");
}

void Gpu::wait_for_stream() const {
  check(in_context([&](const Driver& cu) { return cu.cuStreamSynchronize(stream()); }),
        "run a kernel");
}

void Gpu::wait_for_all() const { check(memory_->settle(), "run a kernel"); }

}  // namespace catenc::runtime::cuda
