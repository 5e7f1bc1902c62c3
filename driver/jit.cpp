// Defines catenc::jit: a C++ function as a module that is traced for each kind of call.
#include <catenc/jit.h>
#include <fmt/format.h>

#include "driver/callable.h"
#include "front/trace/derivatives.h"
#include "front/trace/trace.h"

namespace catenc::detail {
namespace {

using Function = std::function<NamedTensors(const Tensors&)>;

class FunctionModule final : public front::Module {
 public:
  FunctionModule(std::size_t arity, Function function)
      : arity_(arity), function_(std::move(function)) {}

  [[nodiscard]] std::vector<front::Parameter> parameters() const override {
    std::vector<front::Parameter> parameters(arity_);
    for (std::size_t k = 0; k < arity_; ++k) parameters[k].name = fmt::format("arg{}", k);
    return parameters;
  }

  [[nodiscard]] aasm::Program trace(std::span<const aasm::Input> inputs,
                                    const front::TraceOptions& options) const override {
    if (inputs.size() != arity_) {
      throw Error(fmt::format("too few arguments: the function takes {}, and was given {}", arity_,
                              inputs.size()));
    }
    front::Trace trace(inputs, options);
    trace.guard_draw_order();
    Tensors arguments;
    for (const Tensor& argument : trace.arguments())
      arguments.push_back(front::differentiate_by(inputs[arguments.size()].name, argument));
    std::vector<front::NamedResult> results;
    for (const auto& [name, tensor] : function_(arguments)) results.push_back({name, tensor});
    return trace.finish(results, form_of(results));
  }

 private:
  static aasm::ResultForm form_of(const std::vector<front::NamedResult>& results) {
    if (!results.empty() && results.front().name != "0") return aasm::ResultForm::Dict;
    return results.size() == 1 ? aasm::ResultForm::Single : aasm::ResultForm::Tuple;
  }

  std::size_t arity_;
  Function function_;
};

}  // namespace

Program jit(std::size_t arity, Function function, const Options& options) {
  auto module = std::make_unique<FunctionModule>(arity, std::move(function));
  front::require_parameters("grad", options.grad, module->parameters());
  return driver::Callable::as_program(
      std::make_shared<driver::Callable>(std::move(module), options));
}

const Results& exactly(std::size_t count, const Results& results) {
  if (results.size() == count) return results;
  throw Error(
      "the function's own type has no room for its derivatives; to get them all as Results, "
      "write `ct::Program program = ct::jit(...)`");
}

NamedTensors numbered(const Tensors& tensors) {
  NamedTensors named;
  for (const Tensor& tensor : tensors) named.emplace_back(std::to_string(named.size()), tensor);
  return named;
}

}  // namespace catenc::detail
