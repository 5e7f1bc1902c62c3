// A libcuda.so.1 for tests, with one small GPU that interprets PTX. It also holds its caller to the
// rules of the driver's manual on initialisation, contexts and the lifetimes of handles.
#include "runtime/cuda/driver.h"

#include <cstring>
#include <functional>
#include <mutex>

#include "grid.h"
#include "tally.h"

catenc::simulator::Tally& catenc::simulator::tally() {
  static Tally only;
  return only;
}

namespace catenc::runtime::cuda {
namespace {

using simulator::Region;
using simulator::Space;

constexpr Result kInvalidDevice = 101;
constexpr Result kLaunchFailed = 719;
constexpr std::size_t kLargestAllocation = 256 << 20;
constexpr std::size_t kTotalMemory = std::size_t{4} << 30;

struct SimulatedGpu {
  std::mutex lock;
  bool is_initialised = false;
  std::map<Address, std::unique_ptr<Region>> allocations;
  std::map<Handle, std::unique_ptr<simulator::Module>> modules;
};

SimulatedGpu& gpu() {
  static auto& only = *new SimulatedGpu;
  return only;
}

thread_local int context_depth = 0;
thread_local std::string reason;

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

Result initialised(const std::function<void()>& action) try {
  const std::lock_guard guard(gpu().lock);
  require(gpu().is_initialised, "a call before cuInit");
  action();
  return kSuccess;
} catch (const std::exception& error) {
  reason = std::string("the simulator found ") + error.what();
  return kLaunchFailed;
}

Result in_context(const std::function<void()>& action) {
  return initialised([&] {
    require(context_depth > 0, "no current context");
    action();
  });
}

unsigned char* bytes_at(Address address, std::size_t size) {
  return Region::holding(address, size, Space::Global).bytes_at(address);
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// So that a definition with other parameters does not compile.
#define CATENC_DECLARE(name, symbol, parameters) Result symbol parameters;
CATENC_CUDA_FUNCTIONS(CATENC_DECLARE)

Result cuGetErrorString(Result /*error*/, const char** text) {
  *text = reason.c_str();
  return kSuccess;
}

Result cuInit(unsigned flags) {
  gpu().is_initialised = true;
  return initialised([&] { require(flags == 0, "flags for cuInit"); });
}

Result cuDeviceGet(int* device, int number) {
  reason = "invalid device ordinal";
  return number != 0 ? kInvalidDevice : initialised([&] { *device = 0; });
}

Result cuDeviceGetName(char* name, int size, int /*device*/) {
  return initialised([&] { std::strncpy(name, "Simulator", static_cast<std::size_t>(size)); });
}

Result cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  return initialised([&] {
    require(attribute == kMultiprocessorCount, "an unknown attribute");
    *value = 1;
  });
}

Result cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  return initialised([&] { *bytes = kTotalMemory; });
}

Result cuDevicePrimaryCtxRetain(Handle* context, int /*device*/) {
  return initialised([&] { *context = &gpu(); });
}

Result cuCtxPushCurrent_v2(Handle context) {
  return initialised([&] {
    require(context == &gpu(), "an unknown context");
    ++context_depth;
  });
}

Result cuCtxPopCurrent_v2(Handle* context) {
  return in_context([&] {
    *context = &gpu();
    --context_depth;
  });
}

Result cuCtxSynchronize() {
  return in_context([] {});
}

Result cuModuleLoadDataEx(Handle* module, const void* text, unsigned /*count*/, int* /*options*/,
                          void** /*values*/) {
  return in_context([&] {
    std::unique_ptr<simulator::Module> loaded = simulator::read_ptx(static_cast<const char*>(text));
    *module = loaded.get();
    gpu().modules[*module] = std::move(loaded);
  });
}

Result cuModuleUnload(Handle module) {
  return in_context([&] { require(gpu().modules.erase(module) == 1, "an unknown module"); });
}

Result cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  return in_context([&] { *function = &gpu().modules.at(module)->functions.at(name); });
}

Result cuMemAlloc_v2(Address* address, std::size_t size) {
  if (size > kLargestAllocation) return kOutOfMemory;
  return in_context([&] {
    require(size > 0, "an empty allocation");
    ++simulator::tally().allocations;
    auto region = std::make_unique<Region>(Space::Global, size);
    *address = region->address();
    gpu().allocations[*address] = std::move(region);
  });
}

Result cuMemFree_v2(Address address) {
  return in_context(
      [&] { require(gpu().allocations.erase(address) == 1, "an unknown allocation"); });
}

Result cuMemcpyHtoD_v2(Address to, const void* from, std::size_t size) {
  return in_context([&] { std::memcpy(bytes_at(to, size), from, size); });
}

Result cuMemcpyDtoH_v2(void* to, Address from, std::size_t size) {
  return in_context([&] { std::memcpy(to, bytes_at(from, size), size); });
}

Result cuLaunchKernel(Handle function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                      unsigned threads, unsigned threads_y, unsigned threads_z,
                      unsigned shared_bytes, Handle stream, void** parameters, void** extra) {
  return in_context([&] {
    require(blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1 &&
                shared_bytes == 0 && stream == nullptr && extra == nullptr,
            "a launch that it cannot run");
    simulator::tally().critical_path += simulator::run_grid(
        *static_cast<const simulator::Function*>(function), blocks, threads, parameters);
  });
}
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

}  // namespace catenc::runtime::cuda
