#include "comparison.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "aasm/graph/verify.h"
#include "aasm/random/streams.h"
#include "front/language/data_literal.h"
#include "front/language/reader.h"
#include "support/run.h"

namespace catenc::fuzz {
namespace {

using driver::Backend;

// An endless loop runs out of the first, and a deadlock out of the second.
constexpr rlimit kProcessorSeconds{60, 61};
constexpr unsigned kClockSeconds = 1200;

struct Traced {
  aasm::Program program;
  std::vector<test::Data> arguments;
};

Traced trace(const std::string& text, const front::TraceOptions& tracing) {
  const auto module =
      front::read_language(std::make_shared<aasm::Source>(aasm::Source{"-e", text}));
  std::vector<aasm::Input> inputs;
  std::vector<test::Data> arguments;
  for (const front::Parameter& parameter : module->parameters()) {
    if (const std::optional<front::Scalar> value = parameter.default_value) {
      inputs.push_back({parameter.name, value->type});
      arguments.push_back({{value->bits}});
      continue;
    }
    const std::size_t start = text.find('=') + 1;
    const auto [shape, type, elements] = front::read_data_literal(std::make_shared<aasm::Source>(
        aasm::Source{parameter.name, text.substr(start, text.find('\n') - start)}));
    inputs.push_back({parameter.name, type, true, {shape.at(0) == 1, shape.at(1) == 1}});
    arguments.push_back({elements, shape});
  }
  return {module->trace(inputs, tracing), arguments};
}

struct Behaviour {
  test::Outcome outcome;
  std::string error;

  bool operator==(const Behaviour&) const = default;
};

DType output_type(const Traced& traced, std::size_t k) {
  return traced.program.graph->type(traced.program.outputs[k].value);
}

void unify_nans(DType type, test::Data& data) {
  for (aasm::Bits& bits : data.bits) {
    if (aasm::is_nan(type, bits)) bits = aasm::quiet_nan(type);
  }
}

Behaviour observe(const Traced& traced, const driver::PipelineOptions& way) {
  try {
    test::Outcome outcome = test::run_with(driver::compile(traced.program, way), traced.program,
                                           traced.arguments, 0, kCounter);
    for (std::size_t k = 0; k < outcome.outputs.size(); ++k) {
      unify_nans(output_type(traced, k), outcome.outputs[k]);
    }
    unify_nans(traced.program.inputs[0].type, outcome.arguments[0]);
    return {outcome};
  } catch (const Error& error) {
    return {{}, error.what()};
  }
}

std::string difference(const Traced& traced, const Behaviour& expected, const Behaviour& actual) {
  if (expected.error != actual.error) {
    const auto shown = [](const Behaviour& x) { return x.error.empty() ? "success" : x.error; };
    return fmt::format("expected {}\nbut got {}", shown(expected), shown(actual));
  }
  for (std::size_t k = 0; k < expected.outcome.outputs.size(); ++k) {
    const test::Data& wanted = expected.outcome.outputs[k];
    const test::Data& got = actual.outcome.outputs.at(k);
    if (wanted.shape != got.shape) return fmt::format("result {} has another shape", k);
    const auto [a, b] = std::ranges::mismatch(wanted.bits, got.bits);
    if (a == wanted.bits.end()) continue;
    const DType type = output_type(traced, k);
    return fmt::format("element {} of result {} is {}, and should be {}", a - wanted.bits.begin(),
                       k, aasm::to_text(type, *b), aasm::to_text(type, *a));
  }
  if (expected.outcome.counter == actual.outcome.counter)
    return "the array argument is left with other values";
  return fmt::format("the counter is {}, and should be {}", actual.outcome.counter,
                     expected.outcome.counter);
}

std::string flags(const driver::PipelineOptions& way, const front::TraceOptions& tracing) {
  constexpr std::array kNames{"llvm", "c", "interp", "cuda"};
  return fmt::format("--generator {}{} --counter {} --backend {} --threads {}{}{}{}{}",
                     aasm::info(tracing.cipher).name, tracing.real ? " --float f64" : "", kCounter,
                     kNames.at(static_cast<std::size_t>(way.backend)), way.threads,
                     way.fold ? "" : " --no-fold", way.cpu.empty() ? "" : " --cpu ", way.cpu,
                     way.machine ? ", on a cramped machine" : "");
}

// `begin` is told of each of the two runs before it starts.
Verdict compare_here(const std::string& text, const driver::PipelineOptions& way,
                     const front::TraceOptions& tracing,
                     const std::function<void(const std::string&)>& begin) {
  Traced traced;
  try {
    traced = trace(text, tracing);
  } catch (const Error& error) {
    return {Verdict::Refused, error.what()};
  }
  aasm::verify(traced.program);
  const driver::PipelineOptions reference{
      .backend = Backend::Interpreter, .fold = false, .threads = 1};
  begin(flags(reference, tracing));
  const Behaviour expected = observe(traced, reference);
  begin(flags(way, tracing));
  const Behaviour actual = observe(traced, way);
  if (actual != expected) return {Verdict::Differed, difference(traced, expected, actual)};
  return {expected.error.empty() ? Verdict::Agreed : Verdict::FailedAlike, expected.error};
}

// The child writes a line for each stage, then a NUL, the verdict's kind and its detail.
[[noreturn]] void report(int pipe, const std::string& text, const driver::PipelineOptions& way,
                         const front::TraceOptions& tracing) {
  const auto send = [&](const std::string& bytes) {
    if (write(pipe, bytes.data(), bytes.size()) < 0) _exit(1);
  };
  // Catch2's handlers would report a crash as the test's own.
  for (const int fatal : {SIGSEGV, SIGABRT, SIGFPE, SIGILL}) signal(fatal, SIG_DFL);
  setrlimit(RLIMIT_CPU, &kProcessorSeconds);
  alarm(kClockSeconds);
  Verdict verdict{Verdict::Differed};
  try {
    verdict =
        compare_here(text, way, tracing, [&](const std::string& stage) { send("\n" + stage); });
  } catch (const std::exception& error) {
    verdict.detail = error.what();
  }
  send(std::string{'\0', verdict.kind} + verdict.detail);
  _exit(0);
}

}  // namespace

bool is_accepted(const std::string& text) {
  try {
    trace(text, {});
    return true;
  } catch (const Error&) {
    return false;
  }
}

Verdict compare(const std::string& text, const driver::PipelineOptions& way,
                const front::TraceOptions& tracing) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child == 0) report(ends[1], text, way, tracing);
  close(ends[1]);
  std::string received = "\nthe front end";
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    received.append(buffer.data(), static_cast<std::size_t>(count));
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);

  const std::size_t end = received.find('\0');
  const std::size_t last = received.rfind('\n', end) + 1;
  const std::string stage = "with " + received.substr(last, end - last) + ": ";
  if (end == std::string::npos) return {Verdict::Differed, stage + strsignal(WTERMSIG(status))};
  const auto kind = static_cast<Verdict::Kind>(received[end + 1]);
  return {kind, (kind == Verdict::Differed ? stage : "") + received.substr(end + 2)};
}

}  // namespace catenc::fuzz
