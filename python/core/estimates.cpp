// The estimator that `Program.estimate` gives to a call.
#include <nanobind/stl/optional.h>

#include <cstdint>
#include <optional>

#include "driver/estimator.h"
#include "python/core/bindings.h"
#include "python/core/calls.h"

namespace catenc::python {
namespace {

void make_estimator(driver::Estimator* place, std::optional<double> error,
                    std::optional<std::int64_t> repeat) {
  new (place) driver::Estimator({.error = error, .repeat = repeat});
}

nb::tuple means_and_errors(const driver::Estimator& estimator) {
  const auto [mean, error, calls] = estimator.estimate();
  return nb::make_tuple(shaped({mean.begin(), mean.end()}, estimator.types()),
                        shaped({error.begin(), error.end()}, estimator.types()));
}

}  // namespace

void bind_estimates(nb::module_& module) {
  nb::class_<driver::Estimator>(module, "Estimator")
      .def("__init__", make_estimator, nb::arg().none(), nb::arg().none())
      .def_prop_ro("calls", &driver::Estimator::calls)
      .def("means_and_errors", means_and_errors);
}

}  // namespace catenc::python
