// Programs from text and from Python functions, and calls of them.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <utility>

#include "driver/binding.h"
#include "driver/callable.h"
#include "driver/program_file.h"
#include "driver/shards/sharded_call.h"
#include "front/trace/trace.h"
#include "python/core/arrays.h"
#include "python/core/captures.h"
#include "python/core/gil.h"
#include "python/core/objects.h"

namespace catenc::python {
namespace {

using driver::Callable;

// A call brings the function that traces it. A program that kept one would be in a cycle of
// references that Python's collector cannot see.
thread_local nb::handle current_tracer;
thread_local bool is_tracing = false;

template <class T>
class Setting {
 public:
  Setting(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

class FunctionModule final : public front::Module {
 public:
  explicit FunctionModule(std::vector<std::string> names) : names_(std::move(names)) {}

  [[nodiscard]] std::vector<front::Parameter> parameters() const override {
    std::vector<front::Parameter> parameters;
    for (const std::string& name : names_) parameters.push_back({name});
    return parameters;
  }

  [[nodiscard]] aasm::Program trace(std::span<const aasm::Input> inputs,
                                    const front::TraceOptions& options) const override {
    const WithGil locked;
    const Setting tracing(is_tracing, true);
    front::Trace trace(inputs, options);
    Captures captures(inputs.size());
    const nb::object returned = current_tracer(to_python(front::tuple_of(trace.arguments())));
    const auto form = nb::cast<aasm::ResultForm>(returned[0]);
    const nb::dict named = nb::cast<nb::dict>(returned[1]);
    const Tensors tensors = to_tensors(named.values());
    std::vector<front::NamedResult> results;
    for (const nb::handle name : named.keys()) {
      results.push_back({nb::cast<std::string>(name), tensors[results.size()]});
    }
    trace.set_position({});
    return captures.close(trace.finish(results, form), options);
  }

 private:
  std::vector<std::string> names_;
};

void warn(const std::string& remark) {
  const WithGil locked;
  if (PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%s", remark.c_str()) != 0) {
    throw nb::python_error();
  }
}

Options make_options(Backend backend, int threads, std::string cpu, bool fold, bool const_seed,
                     std::optional<FloatShifts> float_shifts) {
  Options options{.backend = backend,
                  .threads = threads,
                  .cpu = std::move(cpu),
                  .fold = fold,
                  .const_seed = const_seed,
                  .float_shifts = float_shifts,
                  .remark = warn,
                  .progress = [](double /*done*/) { poll_signals(); }};
  driver::pipeline_options(options);  // refuses bad ones now, and not at the first call
  return options;
}

Argument to_argument(nb::handle value) {
  if (nb::isinstance<Array>(value)) {
    const auto& array = nb::cast<const Array&>(value);
    const bool is_list = array.dtype() == DType::F64 && nb::isinstance<FloatList>(value);
    return is_list ? driver::Binding::float_list(array) : array;
  }
  const auto [type, bits] = to_scalar(value);
  if (type == DType::F64) return std::bit_cast<double>(bits);
  if (type == DType::Bool) return bits != 0;
  return type == DType::U64 ? Argument(bits) : Argument(static_cast<std::int64_t>(bits));
}

// The last of the values go by the keywords.
std::vector<Argument> to_arguments(const nb::list& values, const nb::tuple& keywords) {
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  for (const nb::handle value : values) arguments.push_back(to_argument(value));
  auto named = arguments.end() - static_cast<std::ptrdiff_t>(keywords.size());
  for (const nb::handle keyword : keywords) {
    *named = arg(nb::cast<std::string>(keyword), *named);
    ++named;
  }
  return arguments;
}

// Shards must all run one program, and a pickle need not keep an array's strides.
nb::list row_major(const nb::list& values) {
  nb::list plain;
  for (const nb::handle value : values) {
    const Array* array = nb::isinstance<Array>(value) ? nb::cast<const Array*>(value) : nullptr;
    const bool copies = array != nullptr && (!array->is_contiguous() || array->gpu());
    plain.append(copies ? nb::cast(array->copy()) : nb::borrow(value));
  }
  return plain;
}

nb::object shaped(const Results& results, aasm::ResultForm form) {
  if (form == aasm::ResultForm::Single) return as_result(results[0]);
  if (form == aasm::ResultForm::Dict) {
    nb::dict named;
    for (std::size_t k = 0; k < results.size(); ++k) {
      named[nb::cast(results.names()[k])] = as_result(results[k]);
    }
    return named;
  }
  if (results.size() == 0) return nb::none();
  nb::list items;
  for (const Array& array : results) items.append(as_result(array));
  return nb::tuple(items);
}

class Program {
 public:
  explicit Program(std::shared_ptr<Callable> callable) : callable_(std::move(callable)) {}

  [[nodiscard]] std::vector<std::string> parameters() const {
    return Callable::as_program(callable_).parameters();
  }

  // With `outs`, the result is None.
  nb::object call(Generator& generator, const nb::list& values, const nb::tuple& keywords,
                  const std::optional<std::vector<Array>>& outs, nb::handle tracer) const {
    refuse_in_signal_handler();
    const Setting tracing_with(current_tracer, tracer);
    Results results;
    aasm::ResultForm form = aasm::ResultForm::Tuple;
    const auto run = [&](Callable& callable, std::span<const Argument> arguments) {
      const WithoutGil unlocked;
      if (outs) {
        callable.call_into(*outs, generator, arguments);
      } else {
        form = callable.prepare(generator, arguments).form;
        results = callable.call(generator, arguments);
      }
    };
    closures_.with(*callable_, generator, to_arguments(values, keywords),
                   outs ? std::span(*outs) : std::span<const Array>(), run);
    return shaped(results, form);
  }

  // The addresses of the arrays that such a call writes to. It compiles the call, if need be.
  std::vector<std::uintptr_t> written(Generator& generator, const nb::list& values,
                                      const nb::tuple& keywords, nb::handle tracer) const {
    refuse_in_signal_handler();
    const Setting tracing_with(current_tracer, tracer);
    const auto find = [&](Callable& callable, std::span<const Argument> arguments) {
      const WithoutGil unlocked;
      const driver::Binding binding(callable.parameters(), arguments);
      std::vector<std::uintptr_t> addresses;
      for (const std::size_t input : callable.prepare(generator, arguments).updated) {
        addresses.push_back(reinterpret_cast<std::uintptr_t>(binding.values()[input].data));
      }
      return addresses;
    };
    return closures_.with(*callable_, generator, to_arguments(values, keywords), {}, find);
  }

  // With no shard to run, it only finds out whether the call can be sharded.
  nb::bytes run_shard(Generator& generator, const nb::list& values, const nb::tuple& keywords,
                      nb::handle tracer, std::int64_t shards,
                      std::optional<std::int64_t> shard) const {
    std::string partial;
    with_shards(generator, values, keywords, tracer, shards, [&](driver::ShardedCall& call) {
      if (shard) partial = call.run(*shard);
    });
    return nb::bytes(partial.data(), partial.size());
  }

  nb::object combine(Generator& generator, const nb::list& values, const nb::tuple& keywords,
                     nb::handle tracer, std::int64_t shards,
                     const std::vector<nb::bytes>& partials) const {
    std::vector<std::string> copies;
    copies.reserve(partials.size());
    for (const nb::bytes& partial : partials) copies.emplace_back(partial.c_str(), partial.size());
    Results results;
    aasm::ResultForm form{};
    with_shards(generator, values, keywords, tracer, shards, [&](driver::ShardedCall& call) {
      form = call.results().form;
      results = call.combine(copies);
    });
    return shaped(results, form);
  }

 private:
  void with_shards(Generator& generator, const nb::list& values, const nb::tuple& keywords,
                   nb::handle tracer, std::int64_t shards,
                   const std::function<void(driver::ShardedCall&)>& use) const {
    refuse_in_signal_handler();
    const Setting tracing_with(current_tracer, tracer);
    const auto divide = [&](const Callable& callable, std::span<const Argument> arguments) {
      const WithoutGil unlocked;
      driver::ShardedCall call(callable, generator, arguments, shards);
      use(call);
    };
    // Each shard traces anew, as it must in another process, so none keeps a closure.
    Closures().with(*callable_, generator, to_arguments(row_major(values), keywords), {}, divide);
  }

  std::shared_ptr<Callable> callable_;
  mutable Closures closures_;
};

Program from_function(std::vector<std::string> names, const Options& options) {
  return Program(
      std::make_shared<Callable>(std::make_unique<FunctionModule>(std::move(names)), options));
}

Program from_text(const nb::bytes& name, const nb::bytes& text, Syntax syntax,
                  const Options& options) {
  std::string called = name.c_str();
  std::string source(text.c_str(), text.size());
  const WithoutGil unlocked;
  return Program(driver::read_text(std::move(called), std::move(source), syntax, options));
}

nb::tuple read_file(const nb::bytes& path) {
  const std::string name = path.c_str();
  driver::ProgramFile file;
  {
    const WithoutGil unlocked;
    file = driver::read_program_file(name);
  }
  return nb::make_tuple(nb::bytes(file.text.data(), file.text.size()), file.syntax);
}

void bind_choices(nb::module_& module) {
  nb::enum_<Backend>(module, "Backend")
      .value("llvm", Backend::Llvm)
      .value("c", Backend::C)
      .value("interp", Backend::Interpreter)
      .value("cuda", Backend::Cuda);
  nb::enum_<FloatShifts>(module, "FloatShifts")
      .value("exact", FloatShifts::Exact)
      .value("intent", FloatShifts::Intent);
  nb::enum_<Syntax>(module, "Syntax")
      .value("language", Syntax::Language)
      .value("stablehlo", Syntax::StableHlo)
      .value("caten", Syntax::Caten);
  nb::enum_<aasm::ResultForm>(module, "ResultForm")
      .value("single", aasm::ResultForm::Single)
      .value("tuple", aasm::ResultForm::Tuple)
      .value("dict", aasm::ResultForm::Dict);
}

}  // namespace

void bind_programs(nb::module_& module) {
  bind_choices(module);
  const nb::class_<Options> options(module, "Options");
  module.def("options", make_options, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  nb::class_<Program>(module, "Program")
      .def_prop_ro("parameters", &Program::parameters)
      .def("call", &Program::call, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg().none())
      .def("written", &Program::written, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("run_shard", &Program::run_shard, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg(), nb::arg().none())
      .def("combine", &Program::combine, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg(), nb::arg());
  module.attr("max_shards") = driver::kMaxShards;
  module.def("from_function", from_function);
  module.def("from_text", from_text);
  module.def("read_file", read_file);
  module.def("is_tracing", [] { return is_tracing; });
}

}  // namespace catenc::python
