// The CUDA stream of a call, as its arrays on a GPU decide it. catenc/_streams.py gives each of
// them a `stream`, and says if the call `must_finish`.
#pragma once

#include <catenc/array.h>

#include <functional>
#include <optional>

#include "python/core/bindings.h"

namespace catenc::python {

class CallStream {
 public:
  // `viewed` is the Python object of an array that is on a GPU.
  void add(const Array& array, nb::handle viewed);

  [[nodiscard]] bool is_known() const { return gpu_ && stream_; }

  // Does the work on a stream that is known. It needs no global lock.
  void run(const std::function<void()>& work) const;

 private:
  std::optional<int> gpu_;
  std::optional<std::uintptr_t> stream_;  // none unless all the arrays have the same
  bool must_finish_ = false;
};

}  // namespace catenc::python
