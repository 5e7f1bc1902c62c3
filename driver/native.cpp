#include "driver/native.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

#include "codegen/analysis/counts.h"
#include "codegen/cpu/module.h"
#include "codegen/gpu/host_finish.h"
#include "codegen/gpu/module.h"
#include "driver/debug.h"
#include "driver/offload.h"
#include "runtime/cpu/cpu.h"
#include "runtime/cpu/pool.h"
#include "runtime/cuda/arrays.h"
#include "runtime/cuda/kernels.h"
#include "runtime/jit/cache.h"
#include "runtime/launch/launcher.h"
#include "runtime/system/large_stack.h"

namespace catenc::driver {
namespace {

using runtime::CodeFormat;
using runtime::Processor;
using Clock = std::chrono::steady_clock;

struct MachineCode : runtime::GeneratedCode {
  bool was_cached = false;
};

// An entry of the cache holds `stack_bytes`, and then the code.
std::string as_entry(const runtime::GeneratedCode& code) {
  return std::string(reinterpret_cast<const char*>(&code.stack_bytes), sizeof code.stack_bytes) +
         code.bytes;
}

runtime::GeneratedCode from_entry(const std::string& entry) {
  runtime::GeneratedCode code{entry.substr(sizeof code.stack_bytes)};
  std::memcpy(&code.stack_bytes, entry.data(), sizeof code.stack_bytes);
  return code;
}

MachineCode find_or_generate(std::string ir, const Processor& processor, CodeFormat format,
                             int debug) {
  using runtime::Cache;
  if (debug >= 5) {
    print_debug("=====> LLVM IR\n" + ir);
    print_debug("=====> Assembly\n" + print_assembly(ir, processor));
  }
  const std::optional<Cache> cache = Cache::enabled() ? Cache::of_user() : std::nullopt;
  std::string key = fmt::format(
      "catenc " CATENC_VERSION "\nframe and code\nLLVM {}\n{}\n{}\n{}\n{}", runtime::llvm_version(),
      processor.triple, processor.name, processor.features, ir);
  if (const std::optional<std::string> kept = cache ? cache->find(key) : std::nullopt)
    return {from_entry(*kept), true};
  // Even if this is abandoned, the next attempt finds its result.
  return {from_entry(runtime::abandon_if_cancelled(
      [ir = std::move(ir), key = std::move(key), processor, format, cache] {
        std::string entry = as_entry(generate_code(ir, processor, format));
        if (cache) cache->store(key, entry);
        return entry;
      }))};
}

// Prints each kernel's time after each call. A program's kernels are compiled together, so the
// first call's lines share one time for that.
Executable reporting(std::shared_ptr<const runtime::Launcher> launcher, const MachineCode& code,
                     Clock::time_point start) {
  const std::chrono::duration<double, std::milli> taken = Clock::now() - start;
  const std::string origin = fmt::format(
      "{} in {:.1f} ms", code.was_cached ? "cached on disk, loaded" : "compiled", taken.count());
  return [launcher = std::move(launcher), origin,
          called = std::make_shared<std::atomic<bool>>()](const aasm::Call& call) {
    const std::vector<codegen::Blueprint>& kernels = launcher->lowered().kernels;
    std::vector<double> seconds(kernels.size());
    const std::uint64_t counter = launcher->run(call, seconds.data());
    const std::string state = called->exchange(true) ? "cached in memory" : origin;
    for (std::size_t k = 0; k < seconds.size(); ++k) {
      print_debug(
          fmt::format("{}: {}, ran in {:.3f} ms\n", kernels[k].name, state, seconds[k] * 1e3));
    }
    return counter;
  };
}

Executable launching(codegen::LoweredPlan lowered, std::unique_ptr<const runtime::Device> device,
                     const MachineCode& code, Clock::time_point start, int debug) {
  auto launcher = runtime::share_deep(
      std::make_unique<const runtime::Launcher>(std::move(lowered), std::move(device)));
  if (debug > 0) return reporting(std::move(launcher), code, start);
  return [launcher = std::move(launcher)](const aasm::Call& call) { return launcher->run(call); };
}

void remark_on_serial_kernels(const codegen::Plan& plan, const PipelineOptions& options) {
  if (!options.remark) return;
  for (const codegen::Kernel& kernel : plan.kernels) {
    if (kernel.nest.stores.empty()) continue;
    const aasm::Graph& graph = *plan.program.graph;
    const auto scatter = aasm::match<aasm::ScatterNode>(graph, kernel.nest.stores[0].value);
    if (scatter && kernel.nest.domain.empty() && !codegen::adds_atomically(graph, *scatter))
      options.remark("on a GPU an indexed write, or a count with weights, has one slow thread");
  }
}

}  // namespace

Executable compile_native(codegen::LoweredPlan lowered, const Processor& processor,
                          const PipelineOptions& options) {
  const Clock::time_point start = Clock::now();
  codegen::LlvmModule module = codegen::print_llvm(lowered, processor.target);
  const MachineCode code =
      find_or_generate(std::move(module.ir), processor, CodeFormat::Object, options.debug);
  const int threads = options.threads > 0 ? options.threads : runtime::default_threads();
  std::unique_ptr<runtime::Cpu> cpu;
  runtime::on_calling_thread([&] {
    cpu = std::make_unique<runtime::Cpu>(code.bytes, lowered.kernels, module.workspaces, threads);
  });
  return with_room_for(code.stack_bytes,
                       launching(std::move(lowered), std::move(cpu), code, start, options.debug));
}

Executable compile_for_gpu(codegen::LoweredPlan lowered, const PipelineOptions& options) {
  runtime::cuda::Gpu& gpu = runtime::cuda::Gpu::of(options.gpu);
  remark_on_serial_kernels(lowered.plan, options);
  const Clock::time_point start = Clock::now();
  lowered = codegen::finish_on_host(std::move(lowered));
  const codegen::GpuModule module = codegen::print_gpu(lowered);
  const MachineCode ptx =
      find_or_generate(module.ir, runtime::gpu_processor(), CodeFormat::Assembly, options.debug);
  const aasm::Program program = lowered.plan.program;
  const Executable run = launching(
      std::move(lowered), std::make_unique<runtime::cuda::Kernels>(gpu, ptx.bytes, module.kernels),
      ptx, start, options.debug);
  return
      [&gpu, program, run](const aasm::Call& call) { return call_on_gpu(gpu, program, call, run); };
}

std::string print_assembly(std::string ir, const Processor& processor) {
  return runtime::abandon_if_cancelled([ir = std::move(ir), processor] {
    return generate_code(ir, processor, CodeFormat::Assembly).bytes;
  });
}

std::string print_ptx(codegen::LoweredPlan lowered) {
  return print_assembly(codegen::print_gpu(codegen::finish_on_host(std::move(lowered))).ir,
                        runtime::gpu_processor());
}

}  // namespace catenc::driver
