#include "driver/callable.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

#include "driver/binding.h"
#include "runtime/float_mode.h"
#include "runtime/generator_state.h"
#include "runtime/memory.h"
#include "runtime/pool.h"
#include "runtime/strided.h"

namespace catenc::driver {
namespace {

using Shape = std::span<const std::int64_t>;

bool same(const front::TraceOptions& a, const front::TraceOptions& b) {
  return a.cipher == b.cipher && a.const_seed == b.const_seed;
}

Backend pipeline_backend(catenc::Backend backend) {
  switch (backend) {
    case catenc::Backend::Llvm: return Backend::Llvm;
    case catenc::Backend::C: return Backend::C;
    case catenc::Backend::Interpreter: return Backend::Interpreter;
    case catenc::Backend::Cuda: return Backend::Cuda;
  }
  throw Error("unknown back end");
}

// Where a call's results go: to new arrays, or to the caller's.
struct NewArrays {
  std::span<const Array> outs;  // none
  const ResultTypes* results = nullptr;
  std::vector<Array> arrays;

  void expect(const ResultTypes& types) { results = &types; }
  std::byte* allocate(std::size_t output, Shape shape) {
    arrays.push_back(Array::empty({shape.begin(), shape.end()}, results->types[output]));
    return arrays.back().bytes();
  }
  void finish() const {}
};

struct GivenArrays {
  std::span<const Array> outs;
  const ResultTypes* results = nullptr;
  std::vector<std::pair<Array, const Array*>> staged;  // kernels write row-major memory only

  void expect(const ResultTypes& types) {
    results = &types;
    if (outs.size() == types.types.size()) return;
    throw Error(fmt::format("the program has {} results, and was given arrays for {}",
                            types.types.size(), outs.size()));
  }
  std::byte* allocate(std::size_t output, Shape shape) {
    const Array& out = outs[output];
    if (out.dtype() != results->types[output] || !std::ranges::equal(shape, out.shape())) {
      throw Error(fmt::format("result {} is {} with shape {}, but its array is {} with shape {}",
                              results->names[output], aasm::name(results->types[output]),
                              runtime::shape_text(shape), aasm::name(out.dtype()),
                              runtime::shape_text(out.shape())));
    }
    if (out.is_contiguous()) return out.bytes();
    return staged.emplace_back(Array::empty(out.shape(), out.dtype()), &out).first.bytes();
  }
  void finish() const {
    for (const auto& [from, to] : staged) runtime::copy_elements(from, *to);
  }
};

}  // namespace

struct Callable::Variant {
  std::vector<std::uint64_t> signature;
  front::TraceOptions trace;
  Executable executable;
  ResultTypes results;
  bool draws;  // if not, its calls need not take turns on the generator
  const Variant* next;
};

PipelineOptions pipeline_options(const Options& options) {
  if (options.threads < 0 || options.threads > runtime::kMaxThreads) {
    throw Error(fmt::format("cannot run on {} threads; ask for 1 to {}, or 0 for the default",
                            options.threads, runtime::kMaxThreads));
  }
  PipelineOptions pipeline;
  pipeline.backend = pipeline_backend(options.backend);
  pipeline.fold = options.fold;
  if (options.float_shifts == FloatShifts::Intent)
    pipeline.float_shifts = aasm::FloatShifts::Intent;
  pipeline.threads = options.threads > 0 ? options.threads : runtime::default_threads();
  pipeline.cpu = options.cpu;
  if (const char* level = std::getenv("JIT_DEBUG")) {
    pipeline.debug = static_cast<int>(std::clamp(std::strtol(level, nullptr, 10), 0L, 5L));
  }
  if (options.remark) {
    pipeline.remark = [remark = options.remark,
                       said = std::make_shared<std::set<std::string>>()](const std::string& text) {
      if (said->insert(text).second) remark(text);
    };
  }
  return pipeline;
}

Callable::Callable(std::unique_ptr<front::Module> module, Options options)
    : module_(std::move(module)),
      parameters_(module_->parameters()),
      options_(std::move(options)),
      pipeline_(pipeline_options(options_)) {}

Callable::~Callable() {
  for (const Variant* variant = variants_; variant != nullptr;) {
    delete std::exchange(variant, variant->next);
  }
}

front::TraceOptions Callable::trace_options(const Generator& generator) const {
  const Generator::State& state = Generator::State::of(generator);
  return {state.cipher, options_.const_seed ? std::optional(state.seed.load()) : std::nullopt};
}

const Callable::Variant* Callable::find(const Binding& binding,
                                        const front::TraceOptions& trace) const {
  const Variant* variant = variants_;
  while (variant != nullptr && !(same(variant->trace, trace) &&
                                 std::ranges::equal(variant->signature, binding.signature()))) {
    variant = variant->next;
  }
  return variant;
}

const Callable::Variant& Callable::variant_for(const Binding& binding, const Generator& generator) {
  const front::TraceOptions trace = trace_options(generator);
  if (const Variant* known = find(binding, trace)) return *known;
  const std::lock_guard lock(compiling_);
  if (const Variant* known = find(binding, trace)) return *known;

  const aasm::Program program = module_->trace(binding.inputs(), trace);
  auto variant = std::make_unique<Variant>();
  variant->signature.assign(binding.signature().begin(), binding.signature().end());
  variant->trace = trace;
  variant->results.form = program.form;
  for (const aasm::Output& output : program.outputs) {
    variant->results.names.push_back(output.name);
    variant->results.types.push_back(program.graph->type(output.value));
  }
  for (const aasm::Update& update : program.updates) {
    variant->results.updated.push_back(update.input);
  }
  variant->draws = program.graph->op(program.counter) != aasm::Op::Counter;
  variant->executable = compile(program, pipeline_);
  variant->next = variants_;
  variants_ = variant.get();
  return *variant.release();
}

template <class Destination>
void Callable::run(Generator& generator, std::span<const Argument> arguments,
                   Destination& destination) try {
  const runtime::DefaultFloatMode mode;
  const Binding binding(parameters_, arguments);
  Generator::State& state = Generator::State::of(generator);

  // Compiling happens outside the turn, so another thread may assign to the generator meanwhile.
  const Variant* variant = nullptr;
  std::unique_lock turn(state.turn, std::defer_lock);
  do {
    if (turn) turn.unlock();
    variant = &variant_for(binding, generator);
    if (variant->draws) turn.lock();
  } while (!same(variant->trace, trace_options(generator)));

  destination.expect(variant->results);
  binding.check_writes(variant->results.updated, destination.outs);
  aasm::Call call{
      binding.values(), state.seed, state.counter,
      [&](std::size_t output, Shape shape) { return destination.allocate(output, shape); }};
  if (options_.progress) call.progress = std::cref(options_.progress);
  const std::uint64_t counter = variant->executable(call);
  destination.finish();
  if (variant->draws) state.counter.store(counter, std::memory_order_release);
} catch (const std::bad_alloc&) {
  throw Error("not enough memory to compile or run the program");
}

const ResultTypes& Callable::prepare(const Generator& generator,
                                     std::span<const Argument> arguments) {
  const runtime::DefaultFloatMode mode;
  return variant_for(Binding(parameters_, arguments), generator).results;
}

Results Callable::call(Generator& generator, std::span<const Argument> arguments) {
  NewArrays destination;
  run(generator, arguments, destination);
  Results results;
  results.arrays_ = std::move(destination.arrays);
  results.names_ = destination.results->names;
  return results;
}

void Callable::call_into(std::span<const Array> outs, Generator& generator,
                         std::span<const Argument> arguments) {
  GivenArrays destination{outs};
  run(generator, arguments, destination);
}

std::string Callable::emit(Stage stage, const Generator& generator,
                           std::span<const Argument> arguments, const std::string& entry) const {
  const runtime::DefaultFloatMode mode;
  const std::lock_guard lock(compiling_);
  PipelineOptions options = pipeline_;
  options.entry = entry;
  const Binding binding(parameters_, arguments);
  return driver::emit(stage, module_->trace(binding.inputs(), trace_options(generator)), options,
                      binding.values());
}

}  // namespace catenc::driver
