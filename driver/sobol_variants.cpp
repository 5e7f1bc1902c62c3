#include "driver/sobol_variants.h"

#include <fmt/format.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "aasm/random/sobol.h"
#include "runtime/system/futex.h"

namespace catenc::driver {
namespace {

void remark_if_past_table(double dimensions, const PipelineOptions& options) {
  if (!options.remark || dimensions <= aasm::kSobolDimensions) return;
  options.remark(
      fmt::format("{}, but Sobol points have {}, so any later draws stay pseudo-random; draw first "
                  "what matters "
                  "most",
                  dimensions < aasm::kUnboundedDimensions
                      ? fmt::format("this call takes up to {:.0f} dimensions", dimensions)
                      : "a loop here may take any number of dimensions",
                  aasm::kSobolDimensions));
}

class SobolVariants {
 public:
  SobolVariants(aasm::Program program, aasm::SobolReach reach, PipelineOptions options)
      : program_(std::move(program)), reach_(reach), options_(std::move(options)) {}

  const Executable& suiting(std::span<const aasm::Argument> arguments) {
    const aasm::SobolLimits limits = reach_.limits(arguments);
    const std::unique_lock lock = lock_.hold(options_.poll);
    auto found = variants_.find(limits);
    if (found == variants_.end()) {
      const aasm::Program fitted = fitted_to_call(program_, options_, arguments);
      found = variants_.emplace(limits, compile(fitted, options_, arguments)).first;
    }
    return found->second;
  }

 private:
  aasm::Program program_;  // whose graph never changes again
  aasm::SobolReach reach_;
  PipelineOptions options_;
  runtime::Lock lock_;
  std::map<aasm::SobolLimits, Executable> variants_;
};

}  // namespace

aasm::Program fitted_to_call(const aasm::Program& program, const PipelineOptions& options,
                             std::span<const aasm::Argument> arguments) {
  const std::optional<aasm::SobolReach> reach = aasm::SobolReach::of(program);
  if (!reach) return program;
  remark_if_past_table(reach->dimensions(arguments), options);
  return aasm::narrow_sobol(program, reach->limits(arguments));
}

Executable compile_fitted(const aasm::Program& program, const PipelineOptions& options,
                          std::span<const aasm::Argument> arguments) {
  const std::optional<aasm::SobolReach> reach = aasm::SobolReach::of(program);
  if (!reach) return compile(program, options, arguments);
  auto variants = std::make_shared<SobolVariants>(program, *reach, options);
  variants->suiting(arguments);
  return [variants](const aasm::Call& call) { return variants->suiting(call.arguments)(call); };
}

}  // namespace catenc::driver
