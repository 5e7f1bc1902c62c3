#include "python/core/call_stream.h"

#include <catenc/stream.h>
#include <nanobind/stl/optional.h>

#include <bit>

#include "runtime/cuda/gpu.h"

namespace catenc::python {

void CallStream::add(const Array& array, nb::handle viewed) {
  const auto own =
      nb::cast<std::optional<std::uintptr_t>>(nb::getattr(viewed, "stream", nb::none()));
  stream_ = !gpu_ || stream_ == own ? own : std::nullopt;
  gpu_ = array.gpu();
  must_finish_ |= nb::getattr(viewed, "must_finish", nb::none()).is(Py_True);
}

void CallStream::run(const std::function<void()>& work) const {
  const OnStream scope(gpu_.value(), std::bit_cast<void*>(stream_.value()));
  const auto finish = [&] {
    if (must_finish_) runtime::cuda::Gpu::of(gpu_.value()).wait_for_stream();
  };
  try {
    work();
  } catch (const nb::python_error&) {  // an interrupt may come after the last launch
    finish();
    throw;
  }
  finish();
}

}  // namespace catenc::python
