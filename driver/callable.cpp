#include "driver/callable.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

#include "driver/binding.h"
#include "driver/sobol_variants.h"
#include "runtime/array/memory.h"
#include "runtime/array/strided.h"
#include "runtime/cpu/pool.h"
#include "runtime/cuda/arrays.h"
#include "runtime/generator/generator_state.h"
#include "runtime/system/float_mode.h"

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

PipelineOptions on_gpu(PipelineOptions options, int gpu) {
  if (options.backend == Backend::C || options.backend == Backend::Interpreter) {
    throw Error("this back end runs on the CPU, but an array is on a GPU; copy it to main memory");
  }
  options.backend = Backend::Cuda;
  options.gpu = gpu;
  return options;
}

// Where a call's results go: to new arrays, or to the caller's.
struct NewArrays {
  std::span<const Array> outs;  // none
  const ResultTypes* results = nullptr;
  std::optional<int> gpu;
  std::vector<Array> arrays;

  // Returns whether the results go to a GPU, which they do if an argument is there.
  bool expect(const ResultTypes& types, std::optional<int> arguments_gpu) {
    results = &types;
    gpu = arguments_gpu;
    return gpu.has_value();
  }
  std::byte* allocate(std::size_t output, Shape shape) {
    const DType type = results->types[output];
    Array::Extents extents(shape.begin(), shape.end());
    arrays.push_back(gpu ? runtime::cuda::empty_on_gpu(*gpu, std::move(extents), type)
                         : Array::empty(std::move(extents), type));
    return arrays.back().bytes();
  }
  void finish() const {}
};

struct GivenArrays {
  std::span<const Array> outs;
  const ResultTypes* results = nullptr;
  std::vector<std::pair<Array, const Array*>> staged;  // kernels write row-major memory only

  bool expect(const ResultTypes& types, std::optional<int> gpu) {
    results = &types;
    if (outs.size() != types.types.size()) {
      throw Error(fmt::format("the program has {} results, and was given arrays for {}",
                              types.types.size(), outs.size()));
    }
    if (!gpu || std::ranges::none_of(outs, [](const Array& out) { return out.gpu().has_value(); }))
      return false;
    if (std::ranges::all_of(outs,
                            [](const Array& out) { return out.gpu() && out.is_contiguous(); }))
      return true;
    throw Error(
        "if the array for one result is on a GPU, all must be there and be contiguous; "
        "to write to strided memory, pass it as an argument and assign to it");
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
  std::optional<int> gpu;
  Executable executable;
  ResultTypes results;
  bool draws;  // if not, its calls need not take turns on the generator
  const Variant* next;
};

ResultTypes result_types(const aasm::Program& program) {
  ResultTypes results{program.form};
  for (const aasm::Output& output : program.outputs) {
    results.names.push_back(output.name);
    results.types.push_back(program.graph->type(output.value));
  }
  for (const aasm::Update& update : program.updates) results.updated.push_back(update.input);
  return results;
}

PipelineOptions pipeline_options(const Options& options) {
  if (options.threads < 0 || options.threads > runtime::kMaxThreads) {
    throw Error(fmt::format("cannot run on {} threads; ask for 1 to {}, or 0 for the default",
                            options.threads, runtime::kMaxThreads));
  }
  if (options.real && options.real != DType::F32 && options.real != DType::F64) {
    throw Error(fmt::format("the default float is f32 or f64, not {}", aasm::name(*options.real)));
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
    // Two threads may be compiling at once, each for other sizes.
    struct Said {
      runtime::Lock lock;
      std::set<std::string> texts;
    };
    pipeline.remark = [remark = options.remark,
                       said = std::make_shared<Said>()](const std::string& text) {
      std::unique_lock lock(said->lock);
      const bool is_new = said->texts.insert(text).second;
      lock.unlock();
      if (is_new) remark(text);
    };
  }
  if (options.progress) pipeline.poll = [progress = options.progress] { progress(0); };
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
  return {state.cipher,     options_.const_seed ? std::optional(state.seed.load()) : std::nullopt,
          reads_arguments_, options_.real,
          options_.sobol,   options_.grad};
}

const Callable::Variant* Callable::find(const Binding& binding, const front::TraceOptions& trace,
                                        std::optional<int> gpu) const {
  const Variant* variant = variants_;
  while (variant != nullptr && !(same(variant->trace, trace) && variant->gpu == gpu &&
                                 std::ranges::equal(variant->signature, binding.signature()))) {
    variant = variant->next;
  }
  return variant;
}

const Callable::Variant& Callable::variant_for(const Binding& binding, const Generator& generator,
                                               std::optional<int> gpu) {
  if (pipeline_.backend == Backend::Cuda) gpu = gpu.value_or(0);
  const front::TraceOptions trace = trace_options(generator);
  if (const Variant* known = find(binding, trace, gpu)) return *known;
  const std::unique_lock lock = compiling_.hold(pipeline_.poll);
  if (const Variant* known = find(binding, trace, gpu)) return *known;

  const aasm::Program program = module_->trace(binding.inputs(), trace);
  auto variant = std::make_unique<Variant>();
  variant->signature.assign(binding.signature().begin(), binding.signature().end());
  variant->trace = trace;
  variant->gpu = gpu;
  variant->results = result_types(program);
  variant->draws = program.graph->op(program.counter) != aasm::Op::Counter;
  variant->executable =
      compile_fitted(program, gpu ? on_gpu(pipeline_, *gpu) : pipeline_, binding.values());
  variant->next = variants_;
  variants_ = variant.get();
  return *variant.release();
}

template <class Destination>
void Callable::run(Generator& generator, std::span<const Argument> arguments,
                   Destination& destination, const std::function<void(double)>* progress) try {
  const runtime::DefaultFloatMode mode;
  const Binding binding(parameters_, arguments);
  const std::optional<int> gpu = binding.gpu(destination.outs);
  Generator::State& state = Generator::State::of(generator);

  // The generator is not locked while compiling, so another thread may give it a cipher or a seed
  // that needs another variant. Then this tries again.
  const Variant* variant = nullptr;
  std::unique_lock<runtime::Lock> turn;
  do {
    if (turn) turn.unlock();
    variant = &variant_for(binding, generator, gpu);
    if (variant->draws) turn = state.turn.hold(pipeline_.poll);
  } while (!same(variant->trace, trace_options(generator)));

  const bool outputs_on_gpu = destination.expect(variant->results, gpu);
  binding.check_writes(variant->results.updated, destination.outs);
  aasm::Call call{
      binding.values(), state.seed, state.counter,
      [&](std::size_t output, Shape shape) { return destination.allocate(output, shape); }};
  call.outputs_on_gpu = outputs_on_gpu;
  const std::function<void(double)>& tell = progress != nullptr ? *progress : options_.progress;
  if (tell) call.progress = std::cref(tell);
  const std::uint64_t counter = variant->executable(call);
  destination.finish();
  if (reports_end_) tell(1);  // while it can still leave the generator as it was
  if (variant->draws) state.counter.store(counter, std::memory_order_release);
} catch (const std::bad_alloc&) {
  throw Error("not enough memory to compile or run the program");
}

const ResultTypes& Callable::prepare(const Generator& generator,
                                     std::span<const Argument> arguments) {
  const runtime::DefaultFloatMode mode;
  const Binding binding(parameters_, arguments);
  return variant_for(binding, generator, binding.gpu({})).results;
}

Callable::Returned Callable::call_unnamed(Generator& generator, std::span<const Argument> arguments,
                                          const std::function<void(double)>* progress) {
  NewArrays destination;
  run(generator, arguments, destination, progress);
  return {std::move(destination.arrays), destination.results};
}

Results Callable::call(Generator& generator, std::span<const Argument> arguments) {
  Returned returned = call_unnamed(generator, arguments);
  return named(std::move(returned.arrays), *returned.types);
}

Results Callable::named(std::vector<Array> arrays, const ResultTypes& types) {
  Results results;
  results.arrays_ = std::move(arrays);
  results.names_ = types.names;
  return results;
}

aasm::Program Callable::trace(const Binding& binding, const Generator& generator) const {
  const std::unique_lock lock = compiling_.hold(pipeline_.poll);
  return module_->trace(binding.inputs(), trace_options(generator));
}

void Callable::call_into(std::span<const Array> outs, Generator& generator,
                         std::span<const Argument> arguments) {
  GivenArrays destination{outs};
  run(generator, arguments, destination);
}

std::string Callable::emit(Stage stage, const Generator& generator,
                           std::span<const Argument> arguments, const std::string& entry) const {
  const runtime::DefaultFloatMode mode;
  const std::unique_lock lock = compiling_.hold(pipeline_.poll);
  PipelineOptions options = pipeline_;
  options.entry = entry;
  const Binding binding(parameters_, arguments);
  const aasm::Program program = module_->trace(binding.inputs(), trace_options(generator));
  // Emitted C must be right for every size.
  const bool is_general = stage == Stage::Graph || stage == Stage::C || stage == Stage::Header;
  return driver::emit(stage,
                      is_general ? program : fitted_to_call(program, options, binding.values()),
                      options, binding.values());
}

}  // namespace catenc::driver
