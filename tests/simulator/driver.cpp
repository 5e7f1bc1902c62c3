// A libcuda.so.1 for tests, whose GPUs interpret PTX. It also holds its caller to the rules of the
// driver's manual on initialisation, contexts, the lifetimes of handles and the order of streams.
#include "runtime/cuda/driver.h"

#include <array>
#include <cstring>
#include <functional>
#include <mutex>
#include <set>

#include "clients.h"
#include "grid.h"
#include "tally.h"

catenc::simulator::Tally* catenc::simulator::simulator_tally() {
  static auto* const only = new Tally;
  return only;
}

namespace catenc::runtime::cuda {
namespace {

using simulator::Moment;
using simulator::Region;
using simulator::Space;
using simulator::tally;
using simulator::Work;

constexpr Result kInvalidDevice = 101;
constexpr Result kLaunchFailed = 719;
constexpr std::size_t kLargestAllocation = 256 << 20;

struct Model {
  int multiprocessors;
  std::size_t memory;
  bool is_sampled;
};

// A context is the address of its GPU's model.
std::array<Model, 2> models{{{1, std::size_t{4} << 30, false},
                             {simulator::kLargeMultiprocessors, std::size_t{80} << 30, true}}};

// The GPUs share all this.
struct SimulatedGpu {
  std::mutex lock;
  bool is_initialised = false;
  std::map<Address, std::unique_ptr<Region>> allocations;
  std::map<Handle, std::unique_ptr<simulator::Module>> modules;
  std::map<Handle, Handle> module_of_function;
  std::map<Handle, std::unique_ptr<Moment>> events;
  simulator::Streams streams;
  std::set<Handle> capturing;
};

SimulatedGpu& gpu() {
  static auto& only = *new SimulatedGpu;
  return only;
}

// No vector, since programs call the driver after their threads' objects have been destroyed.
thread_local std::array<Model*, 64> contexts;
thread_local std::size_t context_depth = 0;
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
  ++tally().faults;
  reason = std::string("the simulator found ") + error.what();
  return kLaunchFailed;
}

Result in_context(const std::function<void()>& action) {
  return initialised([&] {
    require(context_depth > 0, "no current context");
    action();
  });
}

unsigned char* bytes_at(Address address, std::size_t size, const Work& work, bool writes) {
  Region& region = Region::holding(address, size, Space::Global);
  region.history.add(work, writes);
  return region.bytes_at(address);
}

Model& model_of(int device) { return models.at(static_cast<std::size_t>(device)); }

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
  return number < 0 || number >= std::ssize(models) ? kInvalidDevice
                                                    : initialised([&] { *device = number; });
}

Result cuDeviceGetName(char* name, int size, int /*device*/) {
  return initialised([&] { std::strncpy(name, "Simulator", static_cast<std::size_t>(size)); });
}

Result cuDeviceGetAttribute(int* value, int attribute, int device) {
  return initialised([&] {
    require(attribute == kMultiprocessorCount, "an unknown attribute");
    *value = model_of(device).multiprocessors;
  });
}

Result cuDeviceTotalMem_v2(std::size_t* bytes, int device) {
  return initialised([&] { *bytes = model_of(device).memory; });
}

Result cuDevicePrimaryCtxRetain(Handle* context, int device) {
  return initialised([&] { *context = &model_of(device); });
}

Result cuCtxPushCurrent_v2(Handle context) {
  return initialised([&] {
    require(context == &model_of(0) || context == &model_of(1), "an unknown context");
    contexts.at(context_depth++) = static_cast<Model*>(context);
  });
}

Result cuCtxPopCurrent_v2(Handle* context) {
  return in_context([&] { *context = contexts.at(--context_depth); });
}

Result cuCtxSynchronize() {
  return in_context([] {
    ++tally().context_waits;
    gpu().streams.wait_for_all();
  });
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
  return in_context([&] {
    require(gpu().modules.contains(module), "an unknown module");
    require(gpu().modules[module]->launches.precedes(gpu().streams.host()),
            "a module unloaded while its kernels may run");
    gpu().modules.erase(module);
  });
}

Result cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  return in_context([&] {
    *function = &gpu().modules.at(module)->functions.at(name);
    gpu().module_of_function[*function] = module;
  });
}

Result cuMemAlloc_v2(Address* address, std::size_t size) {
  if (size > kLargestAllocation) return kOutOfMemory;
  return in_context([&] {
    require(size > 0, "an empty allocation");
    ++tally().allocations;
    auto region = std::make_unique<Region>(Space::Global, size);
    *address = region->address();
    gpu().allocations[*address] = std::move(region);
  });
}

Result cuMemFree_v2(Address address) {
  return in_context([&] {
    require(gpu().allocations.contains(address), "an unknown allocation");
    require(gpu().allocations[address]->history.precedes(gpu().streams.host()),
            "memory freed while it may be in use");
    gpu().allocations.erase(address);
  });
}

Result cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t size, Handle stream) {
  return in_context(
      [&] { std::memcpy(bytes_at(to, size, gpu().streams.add_work(stream), true), from, size); });
}

Result cuMemcpyDtoHAsync_v2(void* to, Address from, std::size_t size, Handle stream) {
  return in_context([&] {
    const Work work = gpu().streams.add_work(stream);
    const unsigned char* first = bytes_at(from, size, work, false);
    gpu().streams.once_waited_for(work, [to, bytes = std::vector(first, first + size)] {
      std::memcpy(to, bytes.data(), bytes.size());
    });
  });
}

Result cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t size, Handle stream) {
  return in_context([&] {
    const Work work = gpu().streams.add_work(stream);
    std::memcpy(bytes_at(to, size, work, true), bytes_at(from, size, work, false), size);
  });
}

Result cuMemcpyHtoD_v2(Address to, const void* from, std::size_t size) {
  const Result result = cuMemcpyHtoDAsync_v2(to, from, size, nullptr);
  return result != kSuccess ? result : cuStreamSynchronize(nullptr);
}

Result cuStreamCreate(Handle* stream, unsigned flags) {
  return in_context([&] {
    require(flags == kNonBlocking, "a stream that waits for the default one");
    *stream = gpu().streams.create();
  });
}

Result cuStreamBeginCapture_v2(Handle stream, int /*mode*/) {
  return in_context([&] { gpu().capturing.insert(stream); });
}

Result cuStreamIsCapturing(Handle stream, int* status) {
  return in_context([&] { *status = gpu().capturing.contains(stream) ? 1 : 0; });
}

Result cuStreamSynchronize(Handle stream) {
  return in_context([&] {
    ++tally().stream_waits;
    gpu().streams.wait_for(gpu().streams.end_of(stream));
  });
}

Result cuStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
  return in_context([&] {
    require(flags == 0, "flags for cuStreamWaitEvent");
    gpu().streams.hold_back(stream, *gpu().events.at(event));
  });
}

Result cuEventCreate(Handle* event, unsigned /*flags*/) {
  return in_context([&] {
    auto made = std::make_unique<Moment>();
    *event = made.get();
    gpu().events[*event] = std::move(made);
  });
}

Result cuEventRecord(Handle event, Handle stream) {
  return in_context([&] { *gpu().events.at(event) = gpu().streams.end_of(stream); });
}

Result cuEventSynchronize(Handle event) {
  return in_context([&] {
    ++tally().stream_waits;
    gpu().streams.wait_for(*gpu().events.at(event));
  });
}

Result cuEventDestroy_v2(Handle event) {
  return in_context([&] { require(gpu().events.erase(event) == 1, "an unknown event"); });
}

Result cuLaunchKernel(Handle function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                      unsigned threads, unsigned threads_y, unsigned threads_z,
                      unsigned shared_bytes, Handle stream, void** parameters, void** extra) {
  return in_context([&] {
    require(blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1 &&
                shared_bytes == 0 && extra == nullptr,
            "a launch that it cannot run");
    const Work work = gpu().streams.add_work(stream);
    gpu().modules.at(gpu().module_of_function.at(function))->launches.add(work, false);
    const simulator::Grid grid{blocks, threads, contexts.at(context_depth - 1)->is_sampled};
    const std::uint64_t path = simulator::run_grid(
        *static_cast<const simulator::Function*>(function), grid, parameters, work);
    tally().launches.push_back({blocks, threads, path, stream});
  });
}
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

}  // namespace catenc::runtime::cuda
