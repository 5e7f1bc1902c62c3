// Defines catenc::Program, which is a handle on a Callable, and its arguments and results.
#include <catenc/program.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "driver/callable.h"
#include "driver/estimator.h"
#include "runtime/system/float_mode.h"

namespace catenc {
namespace {

std::string listing(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return names.empty() ? "it returned nothing" : "its results are: " + text;
}

}  // namespace

Argument::Argument(double value) : bits_(std::bit_cast<std::uint64_t>(value)) {}

Argument::Argument(float value) {
  const runtime::DefaultFloatMode mode;  // the host's may read a subnormal as zero
  bits_ = aasm::convert(DType::F64, DType::F32, std::bit_cast<std::uint32_t>(value));
}

Argument arg(std::string name, Argument value) {
  value.name_ = std::move(name);
  return value;
}

Array Results::operator[](std::size_t position) const {
  if (position < size()) return arrays_[position];
  throw Error(
      fmt::format("the program has no result at position {}; {}", position, listing(names_)));
}

Array Results::operator[](std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  if (found != names_.end()) return arrays_[static_cast<std::size_t>(found - names_.begin())];
  throw Error(fmt::format("the program has no result '{}'; {}", name, listing(names_)));
}

Results::operator Array() const {
  if (size() == 1) return arrays_.front();
  throw Error(
      fmt::format("the program has {} results, not one; choose with [position] or [name]: {}",
                  size(), listing(names_)));
}

Results Program::call(Generator& generator, std::span<const Argument> arguments) const {
  return callable_->call(generator, arguments);
}

void Program::call_into(std::span<const Array> outs, Generator& generator,
                        std::span<const Argument> arguments) const {
  callable_->call_into(outs, generator, arguments);
}

Program::Estimate Program::estimate(const Goal& goal, Generator& generator,
                                    std::span<const Argument> arguments) const {
  driver::Estimator estimator(goal);
  estimator.run(*callable_, generator, arguments);
  return estimator.estimate();
}

std::vector<std::string> Program::parameters() const {
  std::vector<std::string> names;
  for (const front::Parameter& parameter : callable_->parameters()) {
    if (parameter.is_listed) names.push_back(parameter.name);
  }
  return names;
}

}  // namespace catenc
