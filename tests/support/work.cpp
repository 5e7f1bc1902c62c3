#include "support/work.h"

#include <algorithm>
#include <stdexcept>

#include "driver/pipeline.h"
#include "front/language/reader.h"
#include "support/run.h"

namespace catenc::test {
namespace {

std::string printed_c(const std::string& text) {
  const Shell shell;
  write_file(shell.path("program.ctn"), text);
  const Finished emitted = shell(R"("${CATENC_COUNTED:-catenc}" emit c program.ctn)");
  if (emitted.status != 0) throw std::runtime_error("no C was printed: " + emitted.err);
  return emitted.out;
}

}  // namespace

Work::Work(std::string text) : text_(std::move(text)) {
  const auto module =
      front::read_language(std::make_shared<aasm::Source>(aasm::Source{"-e", text_}));
  std::vector<aasm::Input> inputs;
  for (const front::Parameter& parameter : module->parameters()) {
    if (!parameter.default_value) throw std::invalid_argument(parameter.name + " has no default");
    inputs.push_back({parameter.name, parameter.default_value->type});
    defaults_.push_back(parameter.default_value->bits);
  }
  folded_ = driver::folded(module->trace(inputs, {}), {});
}

std::vector<aasm::Bits> Work::arguments(const Sizes& sizes) const {
  std::vector<aasm::Bits> bits = defaults_;
  for (const auto& [name, size] : sizes) {
    const auto input = std::ranges::find(folded_.inputs, name, &aasm::Input::name);
    if (input == folded_.inputs.end() || input->type != DType::I64) {
      throw std::invalid_argument(name + " is no integer parameter");
    }
    bits[static_cast<std::size_t>(input - folded_.inputs.begin())] = static_cast<aasm::Bits>(size);
  }
  return bits;
}

std::uint64_t Work::compiled(const Sizes& sizes) const {
  if (!counted_) counted_.emplace(printed_c(text_), defaults_.size());
  std::vector<double> numbers;
  for (const aasm::Bits bits : arguments(sizes)) {
    numbers.push_back(aasm::to_double(folded_.inputs[numbers.size()].type, bits));
  }
  return counted_->operations(numbers);
}

std::uint64_t Work::interpreted(const Sizes& sizes) const {
  std::vector<Data> scalars;
  for (const aasm::Bits bits : arguments(sizes)) scalars.push_back({{bits}});
  std::uint64_t operations = 0;
  const auto count = [&](const aasm::Call& call) {
    operations = aasm::count_operations(folded_, call);
    return call.counter;
  };
  run_with(count, folded_, scalars);
  return operations;
}

}  // namespace catenc::test
