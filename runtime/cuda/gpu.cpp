#include "runtime/cuda/gpu.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <mutex>
#include <vector>

#include "runtime/system/bytes_text.h"

namespace catenc::runtime::cuda {
namespace {

// The driver takes far longer to free memory than to launch a kernel, so up to one part in
// kKeptShare of the GPU's memory is kept. Sizes are rounded up, so that they recur.
constexpr std::size_t kKeptShare = 32;
constexpr std::size_t kSizesPerDoubling = 8;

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
  std::size_t memory = 0;
  check(driver().cuDeviceTotalMem(&memory, device), "describe the GPU");
  most_kept_ = memory / kKeptShare;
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
  // The driver does not promise to wait for the kernels that use it.
  return {std::bit_cast<void*>(address), [this](void* data) {
            in_context([&](const Driver& cu) {
              cu.cuCtxSynchronize();
              return cu.cuMemFree(address_of(data));
            });
          }};
}

std::shared_ptr<void> Gpu::take(std::size_t bytes, Memories& when_dropped) {
  if (bytes > most_kept_ / 2) return allocate(bytes);
  const std::size_t grain = std::max<std::size_t>(std::bit_floor(bytes) / kSizesPerDoubling, 1);
  bytes = (std::max<std::size_t>(bytes, 1) + grain - 1) / grain * grain;
  std::shared_ptr<void> memory;
  {
    const std::lock_guard guard(spare_lock_);
    if (auto kept = spare_.extract(bytes)) {
      memory = std::move(kept.mapped());
      kept_bytes_ -= bytes;
    }
  }
  if (!memory) memory = allocate(bytes);
  return {memory.get(), [this, memory, bytes, &when_dropped](void*) {
            const std::lock_guard guard(spare_lock_);
            keep_at_most(most_kept_ - bytes);
            when_dropped.emplace(bytes, memory);
            kept_bytes_ += bytes;
          }};
}

void Gpu::keep_at_most(std::size_t bytes) {
  for (Memories* kept : {&spare_, &returned_}) {
    while (kept_bytes_ > bytes && !kept->empty())
      kept_bytes_ -= kept->extract(std::prev(kept->end())).key();
  }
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

void Gpu::wait() {
  // What is returned during the wait may have been used since it began.
  Memories settled;
  std::size_t bytes = 0;
  {
    const std::lock_guard guard(spare_lock_);
    settled.swap(returned_);
    for (const auto& [size, memory] : settled) bytes += size;
    kept_bytes_ -= bytes;
  }
  check(in_context([](const Driver& cu) { return cu.cuCtxSynchronize(); }), "run a kernel");
  const std::lock_guard guard(spare_lock_);
  spare_.merge(settled);
  kept_bytes_ += bytes;
  keep_at_most(most_kept_);
}

}  // namespace catenc::runtime::cuda
