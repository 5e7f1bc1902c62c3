#include "python/core/calls.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>

#include "driver/binding.h"
#include "python/core/arrays.h"
#include "python/core/gil.h"
#include "python/core/lookups.h"
#include "python/core/numpy.h"
#include "python/core/objects.h"
#include "python/core/progress.h"

namespace catenc::python {
namespace {

using driver::Callable;

Argument number_argument(nb::handle number) {
  const auto [type, bits] = to_scalar(number);
  if (type == DType::F64) return std::bit_cast<double>(bits);
  if (type == DType::Bool) return bits != 0;
  return type == DType::U64 ? Argument(bits) : Argument(static_cast<std::int64_t>(bits));
}

// The package's Generator that `generator=` stands for.
nb::object generator_of(nb::handle given) {
  static constinit Global type("catenc._generator", "Generator");
  static constinit Global by_default("catenc._generator", "_DEFAULT");
  if (given.is_none()) return nb::borrow(*by_default);
  if (nb::isinstance(given, *type)) return nb::borrow(given);
  const nb::handle kind = given.type();
  PyErr_Format(PyExc_TypeError, "expected a catenc.Generator, not %S.%S",
               nb::getattr(kind, "__module__").ptr(), nb::getattr(kind, "__name__").ptr());
  throw nb::python_error();
}

bool is_in_backward_pass() {
  static constinit Name torch("torch._C");
  static constinit Name current_task("_current_graph_task_id");
  const nb::object module = find_item(PyImport_GetModuleDict(), *torch);
  if (!module) return false;
  // Another thread may be halfway through importing PyTorch, or its import may be blocked.
  const nb::object ask = nb::getattr(module, *current_task, nb::none());
  return !ask.is_none() && nb::cast<std::int64_t>(call_python(ask)) != -1;
}

nb::object take_keyword(nb::handle name, nb::handle parameters, const nb::dict& kwargs) {
  if (kwargs.size() == 0) return nb::none();
  nb::object value = find_item(kwargs, name);
  if (!value) return nb::none();
  const int is_own = PySequence_Contains(parameters.ptr(), name.ptr());
  if (is_own == 1) return nb::none();
  if (is_own != 0 || PyDict_DelItem(kwargs.ptr(), name.ptr()) != 0) throw nb::python_error();
  return value;
}

// Gives `work()`, and meanwhile does what `progress=` asks.
template <class Work>
nb::object reporting_to(const nb::object& progress, const Work& work) {
  static constinit Global checked("catenc._progress", "checked");
  static constinit Global new_bar("catenc._progress", "Bar");
  if (progress.is_none() || progress.is(Py_False)) return work();
  const bool has_bar = progress.is(Py_True);
  const nb::object listener = has_bar ? call_python(*new_bar) : call_python(*checked, progress);
  const auto clear = [&] {
    if (has_bar) call_python(nb::getattr(listener, "clear"));
  };
  nb::object results;
  try {
    const Reporting reporting(listener);
    results = work();
  } catch (const std::exception&) {
    clear();
    throw;
  }
  clear();
  return results;
}

}  // namespace

nb::object shaped(std::span<const Array> arrays, const driver::ResultTypes& types) {
  if (types.form == aasm::ResultForm::Single) return as_result(arrays[0]);
  if (types.form == aasm::ResultForm::Dict) {
    nb::dict named;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      named[nb::cast(types.names[k])] = as_result(arrays[k]);
    }
    return named;
  }
  if (arrays.empty()) return nb::none();
  nb::list items;
  for (const Array& array : arrays) items.append(as_result(array));
  return nb::tuple(items);
}

void Values::add(nb::handle value) {
  if (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr())) {
    return arguments_.push_back(number_argument(value));
  }
  const Array& array = hold(value, false);
  add(array, array.dtype() == DType::F64 && nb::isinstance<FloatList>(value));
}

bool Values::add_if_plain(nb::handle value) {
  PyObject* const given = value.ptr();
  if (PyLong_CheckExact(given) || PyFloat_CheckExact(given) || PyBool_Check(given)) {
    arguments_.push_back(number_argument(value));
    return true;
  }
  const std::optional<Array> array = view_plain_numpy(value);
  if (!array) return false;
  held_.push_back(nb::borrow(value));
  add(*array, false);
  return true;
}

void Values::add(const Array& array, bool is_list) {
  if (use_ == Use::Shards && (!array.is_contiguous() || array.gpu())) {
    return arguments_.push_back(array.copy());
  }
  arguments_.push_back(is_list ? driver::Binding::float_list(array) : array);
}

const Array& Values::hold(nb::handle viewed, bool is_out) {
  static constinit Name source("source");
  const auto& array = nb::cast<const Array&>(viewed);
  held_.push_back(nb::borrow(viewed));
  if (array.gpu()) stream_.add(array, viewed);
  if (nb::hasattr(viewed, *source)) {
    sources_.push_back({array.bytes(), nb::getattr(viewed, *source), is_out});
  }
  return array;
}

void Values::name_last(std::string name) {
  arguments_.back() = arg(std::move(name), std::move(arguments_.back()));
}

nb::object Call::make(const CallOptions& options) && {
  return reporting_to(options.progress, [&] { return make(options.generator, options.out); });
}

nb::object Call::make(nb::handle generator, nb::handle out) {
  static constinit Global call_for_pytorch("catenc._pytorch", "call");
  static constinit Name state("_state");
  const nb::object chosen = generator_of(generator);
  if (!out.is_none()) {
    out_ = nb::borrow(out);
    if (nb::isinstance<nb::tuple>(out)) {
      for (const nb::handle each : out) add_out(each);
    } else {
      add_out(out);
    }
  }
  if (!values_.sources_.empty() || is_in_backward_pass()) {
    return call_python(*call_for_pytorch, nb::cast(std::move(*this)), chosen);
  }
  const nb::object own = nb::getattr(chosen, *state);
  return run(nb::cast<Generator&>(own));
}

void Call::add_out(nb::handle out) {
  static constinit Global view("catenc._arrays", "view");
  std::optional<Array> plain = view_plain_numpy(out);
  outs_.push_back(plain ? std::move(*plain) : values_.hold(call_python(*view, out), true));
}

// Runs `use(callable, arguments)` without the global lock.
template <class Use>
void Call::with_callable(Closures& closures, const Generator& generator, const Use& use) const {
  refuse_in_signal_handler();
  const UsingTracer tracing(tracer_);
  closures.with(*program().callable, generator, values_.arguments_, outs_,
                [&](Callable& callable, std::span<const Argument> arguments) {
                  const WithoutGil unlocked;
                  if (!values_.stream_.is_known()) return use(callable, arguments);
                  values_.stream_.run([&] { use(callable, arguments); });
                });
}

nb::object Call::run(Generator& generator) const {
  Callable::Returned returned;
  const auto call = [&](Callable& callable, std::span<const Argument> arguments) {
    if (out_) return callable.call_into(outs_, generator, arguments);
    returned = callable.call_unnamed(generator, arguments);
  };
  with_callable(program().closures, generator, call);
  return out_ ? out_ : shaped(returned.arrays, *returned.types);
}

void Call::estimate(driver::Estimator& estimator, Generator& generator,
                    const nb::object& progress) const {
  const auto run = [&](Callable& callable, std::span<const Argument> arguments) {
    estimator.run(callable, generator, arguments);
  };
  reporting_to(progress, [&] {
    with_callable(program().closures, generator, run);
    return nb::object();
  });
}

nb::list Call::written_tensors(const Generator& generator) const {
  std::vector<const std::byte*> updated;
  const auto find = [&](Callable& callable, std::span<const Argument> arguments) {
    const driver::Binding binding(callable.parameters(), arguments);
    for (const std::size_t input : callable.prepare(generator, arguments).updated) {
      updated.push_back(binding.values()[input].data);
    }
  };
  if (!std::ranges::all_of(values_.sources_, &Values::Source::is_out)) {
    with_callable(program().closures, generator, find);
  }
  nb::list tensors;
  for (const auto& [address, tensor, is_out] : values_.sources_) {
    if (is_out || std::ranges::count(updated, address) > 0) tensors.append(tensor);
  }
  return tensors;
}

void Call::with_shards(Generator& generator, std::int64_t shards,
                       const std::function<void(driver::ShardedCall&)>& use) const {
  // Each shard traces anew, as it must in another process, so none keeps a closure.
  Closures closures;
  with_callable(closures, generator, [&](Callable& callable, std::span<const Argument> arguments) {
    driver::ShardedCall call(callable, generator, arguments, shards);
    use(call);
  });
}

nb::bytes Call::run_shard(Generator& generator, std::int64_t shards,
                          std::optional<std::int64_t> shard) const {
  std::string partial;
  with_shards(generator, shards, [&](driver::ShardedCall& call) {
    if (shard) partial = call.run(*shard);
  });
  return nb::bytes(partial.data(), partial.size());
}

nb::object Call::combine(Generator& generator, std::int64_t shards,
                         const std::vector<nb::bytes>& partials) const {
  std::vector<std::string> copies;
  copies.reserve(partials.size());
  for (const nb::bytes& partial : partials) copies.emplace_back(partial.c_str(), partial.size());
  Results results;
  driver::ResultTypes types{};
  with_shards(generator, shards, [&](driver::ShardedCall& call) {
    types = call.results();
    results = call.combine(copies);
  });
  return shaped({results.begin(), results.end()}, types);
}

CallOptions take_call_options(nb::handle parameters, const nb::dict& kwargs) {
  static constinit Name generator("generator");
  static constinit Name out("out");
  static constinit Name progress("progress");
  return {take_keyword(*generator, parameters, kwargs), take_keyword(*out, parameters, kwargs),
          take_keyword(*progress, parameters, kwargs)};
}

CallOptions take_call_options(nb::handle program, nb::handle parameters, const nb::dict& kwargs) {
  static constinit Name by_default("_progress");
  CallOptions options = take_call_options(parameters, kwargs);
  if (options.progress.is_none()) options.progress = nb::getattr(program, *by_default);
  return options;
}

void bind_calls(nb::module_& module) {
  nb::class_<Call>(module, "Call")
      .def("written_tensors", &Call::written_tensors)
      .def("run", &Call::run)
      .def("estimate", &Call::estimate, nb::arg(), nb::arg(), nb::arg().none())
      .def("run_shard", &Call::run_shard, nb::arg(), nb::arg(), nb::arg().none())
      .def("combine", &Call::combine);
  module.attr("max_shards") = driver::kMaxShards;
  module.def("generator_of", generator_of, nb::arg().none());
  module.def("is_in_backward_pass", is_in_backward_pass);
  module.def("take_call_options", [](const nb::tuple& parameters, const nb::dict& kwargs) {
    const auto [generator, out, progress] = take_call_options(parameters, kwargs);
    return nb::make_tuple(generator, out, progress);
  });
}

}  // namespace catenc::python
