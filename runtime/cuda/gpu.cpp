#include "runtime/cuda/gpu.h"

#include <catenc/error.h>
#include <fmt/core.h>

#include <array>
#include <bit>
#include <mutex>
#include <vector>

#include "runtime/system/bytes_text.h"

namespace catenc::runtime::cuda {
namespace {

// The driver takes far longer to free memory than to launch a kernel, so this much is kept.
constexpr std::size_t kMostSpare = 256 << 20;

Address address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

Gpu& Gpu::of(int number) {
  // Never destroyed, since the driver may have gone first.
  static auto& gpus = *new std::map<int, std::unique_ptr<Gpu>>;
  static Lock lock;
  const std::lock_guard guard(lock);
  std::unique_ptr<Gpu>& gpu = gpus[number];
  if (!gpu) gpu.reset(new Gpu(number));
  return *gpu;
}

Gpu::Gpu(int number) {
  int device = 0;
  check(driver().cuDeviceGet(&device, number), fmt::format("find GPU {}", number).c_str());
  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size() - 1, device), "describe the GPU");
  name_ = name.data();
  check(driver().cuDeviceGetAttribute(&multiprocessors_, kMultiprocessorCount, device),
        "describe the GPU");
  check(driver().cuDevicePrimaryCtxRetain(&context_, device), "open the GPU");
}

template <class Call>
Result Gpu::in_context(const Call& call) const {
  if (const Result pushed = driver().cuCtxPushCurrent(context_); pushed != kSuccess) return pushed;
  const Result result = call(driver());
  Handle popped = nullptr;
  driver().cuCtxPopCurrent(&popped);
  return result;
}

std::shared_ptr<void> Gpu::allocate(std::size_t bytes) {
  Address address = 0;
  const auto attempt = [&](const Driver& cu) {
    return cu.cuMemAlloc(&address, std::max<std::size_t>(bytes, 1));
  };
  Result result = in_context(attempt);
  if (result == kOutOfMemory) {
    const std::lock_guard guard(spare_lock_);
    keep_at_most(0);
    result = in_context(attempt);
  }
  if (result == kOutOfMemory) {
    throw Error(
        fmt::format("an array needs {}, which the GPU does not have free", bytes_text(bytes)));
  }
  check(result, "allocate memory");
  return {std::bit_cast<void*>(address), [this](void* data) {
            in_context([&](const Driver& cu) { return cu.cuMemFree(address_of(data)); });
          }};
}

std::shared_ptr<void> Gpu::borrow(std::size_t bytes) {
  if (bytes > kMostSpare / 2) return allocate(bytes);
  bytes = std::bit_ceil(bytes);
  std::shared_ptr<void> memory;
  {
    const std::lock_guard guard(spare_lock_);
    if (auto kept = spare_.extract(bytes)) {
      memory = std::move(kept.mapped());
      spare_bytes_ -= bytes;
    }
  }
  if (!memory) memory = allocate(bytes);
  return {memory.get(), [this, memory, bytes](void*) {
            const std::lock_guard guard(spare_lock_);
            keep_at_most(kMostSpare - bytes);
            spare_.emplace(bytes, memory);
            spare_bytes_ += bytes;
          }};
}

void Gpu::keep_at_most(std::size_t bytes) {
  while (spare_bytes_ > bytes) spare_bytes_ -= spare_.extract(std::prev(spare_.end())).key();
}

void Gpu::upload(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  check(in_context([&](const Driver& cu) { return cu.cuMemcpyHtoD(address_of(to), from, bytes); }),
        "copy to the GPU");
}

void Gpu::download(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  check(in_context([&](const Driver& cu) { return cu.cuMemcpyDtoH(to, address_of(from), bytes); }),
        "copy from the GPU");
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
  // Every call has waited for its kernels, so none is running when the module goes.
  return {module, [this](Handle loaded) {
            in_context([&](const Driver& cu) { return cu.cuModuleUnload(loaded); });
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
          return cu.cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, nullptr,
                                   pointers.data(), nullptr);
        }),
        "launch a kernel");
}

void Gpu::wait() const {
  check(in_context([](const Driver& cu) { return cu.cuCtxSynchronize(); }), "run a kernel");
}

}  // namespace catenc::runtime::cuda
