// libFuzzer's entry, for the reader that --reader=NAME chooses; scripts/fuzz runs it. A reader may
// refuse its input with an Error. Any other exception, or a graph that does not verify, is a bug.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <sstream>

#include "aasm/fold/fold.h"
#include "aasm/graph/expansion.h"
#include "aasm/graph/verify.h"
#include "front/caten/reader.h"
#include "front/language/reader.h"
#include "front/module.h"
#include "front/stablehlo/parser.h"
#include "front/stablehlo/reader.h"
#include "runtime/array/npy.h"
#include "runtime/csv/reader.h"
#include "runtime/generator/state_file.h"

namespace catenc {
namespace {

using Inputs = std::vector<aasm::Input>;

std::shared_ptr<const aasm::Source> source_of(const std::string& text) {
  return std::make_shared<aasm::Source>(aasm::Source{"input", text});
}

void trace_and_fold(const front::Module& module, const Inputs& inputs) {
  const aasm::Program program = module.trace(inputs, {});
  aasm::verify(program);
  const aasm::Program expanded = aasm::expand_calls(program);
  aasm::FoldLog log;
  aasm::verify(aasm::fold(expanded, aasm::FloatShifts::Exact, log));
  if (!log.remarks.empty()) aasm::verify(aasm::fold(expanded, aasm::FloatShifts::Intent, log));
}

// These names are arrays and floats, as in tests/data/numpy_cases.txt. Any other is an integer.
aasm::Input input_named(const std::string& name) {
  if (name == "a") return {name, DType::F32, true, {false, false}};
  if (name == "t") return {name, DType::F32, true, {false, false}, false};
  if (name == "v") return {name, DType::I32, true, {false}};
  if (name == "e") return {name, DType::F16, true, {false, true}};
  return {name, name == "h" ? DType::F64 : DType::I64};
}

void read_language(const std::string& text) {
  const auto module = front::read_language(source_of(text));
  Inputs inputs;
  for (const front::Parameter& parameter : module->parameters()) {
    if (parameter.default_value) {
      inputs.push_back({parameter.name, parameter.default_value->type});
    } else if (parameter.name.size() == 1) {  // a longer one may be a built-in
      inputs.push_back(input_named(parameter.name));
    }
  }
  trace_and_fold(*module, inputs);
}

void read_caten(const std::string& text) {
  const auto module = front::read_caten(source_of(text));
  Inputs inputs;
  for (const front::Parameter& parameter : module->parameters()) {
    inputs.push_back(input_named(parameter.name));
  }
  trace_and_fold(*module, inputs);
}

void read_stablehlo(const std::string& text) {
  const auto source = source_of(text);
  const auto module = front::read_stablehlo(source);
  const auto functions = front::stablehlo::parse(source, [](std::string_view) { return true; });
  Inputs inputs;
  for (const auto& [element, shape] : functions.at("main").body.arguments) {
    inputs.push_back({fmt::format("arg{}", inputs.size()), element, true});
    for (const std::int64_t extent : shape) inputs.back().is_unit.push_back(extent == 1);
  }
  trace_and_fold(*module, inputs);
}

Array parse_npy(const std::string& bytes) {
  std::istringstream file(bytes);
  return runtime::read_npy(file, "input");
}

std::string npy_bytes(const Array& array) {
  std::string bytes;
  runtime::write_npy(array, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

// What was read can be printed, and survives being written and read again.
void read_npy(const std::string& bytes) {
  const Array array = parse_npy(bytes);
  [&]() noexcept {
    if (to_string(parse_npy(npy_bytes(array))) != to_string(array)) std::abort();
  }();
}

// What follows a form feed is the name of the column.
void read_csv(const std::string& input) {
  const std::size_t end = input.find('\f');
  const std::optional<std::string> column =
      end == std::string::npos ? std::nullopt : std::optional(input.substr(end + 1));
  const Array array = runtime::csv::read(input.substr(0, end), column);
  if (to_string(array).empty() || array.size() == 0) std::abort();
  if (column && array.shape().size() != 1) std::abort();
}

void read_state(const std::string& text) {
  const std::string saved = runtime::state_text(runtime::parse_state(text, "input"));
  [&]() noexcept {
    if (runtime::state_text(runtime::parse_state(saved, "input")) != saved) std::abort();
  }();
}

void (*reader)(const std::string& input) = nullptr;

}  // namespace
}  // namespace catenc

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace catenc;
  const std::map<std::string_view, decltype(reader)> readers{
      {"--reader=language", read_language}, {"--reader=stablehlo", read_stablehlo},
      {"--reader=caten", read_caten},       {"--reader=npy", read_npy},
      {"--reader=csv", read_csv},           {"--reader=state", read_state}};
  for (const char* argument : std::span(*arguments, static_cast<std::size_t>(*count))) {
    if (readers.contains(argument)) reader = readers.at(argument);
  }
  if (reader != nullptr) return 0;
  fmt::print(stderr, "give --reader=language, stablehlo, caten, npy, csv or state\n");
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    catenc::reader({data, data + size});
  } catch (const catenc::Error& error) {
    if (*error.what() == '\0') std::abort();
  }
  return 0;
}
