#include "driver/native.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>

#include "codegen/llvm/module.h"
#include "driver/debug.h"
#include "runtime/cache.h"
#include "runtime/launcher.h"
#include "runtime/orc.h"
#include "runtime/pool.h"

namespace catenc::driver {
namespace {

using namespace runtime;

struct Object {
  std::string bytes;
  bool was_cached = false;
};

Object find_or_generate(const std::string& ir, const Processor& processor) {
  const std::optional<Cache> cache = Cache::enabled() ? Cache::of_user() : std::nullopt;
  const std::string key =
      fmt::format("catenc " CATENC_VERSION "\nLLVM {}\n{}\n{}\n{}\n{}", llvm_version(),
                  processor.triple, processor.name, processor.features, ir);
  if (std::optional<std::string> kept = cache ? cache->find(key) : std::nullopt)
    return {std::move(*kept), true};
  Object object{generate_code(ir, processor, CodeFormat::Object)};
  if (cache) cache->store(key, object.bytes);
  return object;
}

std::vector<KernelCode> find_kernels(const LinkedCode& code, const codegen::LoweredPlan& lowered) {
  std::vector<KernelCode> kernels;
  for (const codegen::Blueprint& blueprint : lowered.kernels) {
    KernelCode& kernel = kernels.emplace_back();
    if (!blueprint.body.empty())
      kernel.body = reinterpret_cast<decltype(kernel.body)>(code.find(blueprint.name));
    if (!blueprint.finish.empty()) {
      kernel.finish =
          reinterpret_cast<decltype(kernel.finish)>(code.find(blueprint.name + "_finish"));
    }
  }
  return kernels;
}

struct Native {
  Native(const Object& object, codegen::LoweredPlan& lowered, int threads)
      : code(object.bytes),
        kernels(find_kernels(code, lowered)),
        launcher(std::move(lowered), kernels, threads) {}

  // The kernels of a program are compiled together, so the first call's lines share one time.
  std::uint64_t run_and_report(const aasm::Call& call) {
    std::vector<double> seconds(kernels.size());
    const std::uint64_t counter = launcher.run(call, seconds.data());
    const std::string state = called.exchange(true) ? "cached in memory" : origin;
    for (std::size_t k = 0; k < seconds.size(); ++k) {
      print_debug(fmt::format("{}: {}, ran in {:.3f} ms\n", launcher.lowered().kernels[k].name,
                              state, seconds[k] * 1e3));
    }
    return counter;
  }

  LinkedCode code;
  std::vector<KernelCode> kernels;
  Launcher launcher;
  std::string origin;
  std::atomic<bool> called = false;
};

}  // namespace

Executable compile_native(codegen::LoweredPlan lowered, const Processor& processor,
                          const PipelineOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  const std::string ir = codegen::print_llvm(lowered, processor.target);
  if (options.debug >= 5) {
    print_debug("=====> LLVM IR\n" + ir);
    print_debug("=====> Assembly\n" + generate_code(ir, processor, CodeFormat::Assembly));
  }
  const Object object = find_or_generate(ir, processor);
  const auto native = std::make_shared<Native>(
      object, lowered, options.threads > 0 ? options.threads : default_threads());
  if (options.debug == 0)
    return [native](const aasm::Call& call) { return native->launcher.run(call); };

  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  native->origin = fmt::format(
      "{} in {:.1f} ms", object.was_cached ? "cached on disk, loaded" : "compiled", taken.count());
  return [native](const aasm::Call& call) { return native->run_and_report(call); };
}

}  // namespace catenc::driver
