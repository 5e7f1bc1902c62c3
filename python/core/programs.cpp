#include "python/core/programs.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "driver/program_file.h"
#include "front/setting.h"
#include "front/trace/trace.h"
#include "python/core/gil.h"
#include "python/core/objects.h"
#include "python/core/progress.h"

namespace catenc::python {
namespace {

using driver::Callable;

thread_local nb::handle current_tracer;
thread_local bool is_tracing = false;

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
    const front::Setting tracing(is_tracing, true);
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
                     std::optional<FloatShifts> float_shifts, std::optional<std::string> real,
                     std::string sobol, std::vector<std::string> grad) {
  Options options{.backend = backend,
                  .threads = threads,
                  .cpu = std::move(cpu),
                  .fold = fold,
                  .const_seed = const_seed,
                  .float_shifts = float_shifts,
                  .remark = warn,
                  .progress = Reporting::poll,
                  .real = real ? aasm::parse_type(*real) : std::nullopt,
                  .sobol = std::move(sobol),
                  .grad = std::move(grad)};
  driver::pipeline_options(options);  // refuses bad ones now, and not at the first call
  return options;
}

Program reporting_end(std::shared_ptr<Callable> callable) {
  callable->report_end();
  return {std::move(callable)};
}

Program from_function(std::vector<std::string> names, const Options& options) {
  return reporting_end(
      std::make_shared<Callable>(std::make_unique<FunctionModule>(std::move(names)), options));
}

Program from_text(const nb::bytes& name, const nb::bytes& text, Syntax syntax,
                  const Options& options) {
  std::string called = name.c_str();
  std::string source(text.c_str(), text.size());
  const WithoutGil unlocked;
  return reporting_end(driver::read_text(std::move(called), std::move(source), syntax, options));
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

UsingTracer::UsingTracer(nb::handle tracer) : outer_(std::exchange(current_tracer, tracer)) {}
UsingTracer::~UsingTracer() { current_tracer = outer_; }

void bind_programs(nb::module_& module) {
  bind_choices(module);
  nb::class_<Options>(module, "Options").def("drop_remarks", [](Options& options) {
    options.remark = nullptr;
  });
  module.def("options", make_options, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg());
  nb::class_<Program>(module, "Program").def_prop_ro("parameters", [](const Program& program) {
    return Callable::as_program(program.callable).parameters();
  });
  module.def("from_function", from_function);
  module.def("from_text", from_text);
  module.def("read_file", read_file);
  module.def("is_tracing", [] { return is_tracing; });
}

}  // namespace catenc::python
