// `progress=`: telling Python how much of a call is done.
#pragma once

#include <chrono>

#include "python/core/bindings.h"

namespace catenc::python {

// While one lives, the call on this thread reports to `listener`: a share that never falls, a few
// times a second, and 1 once. Make and destroy it with Python's global lock.
class Reporting {
 public:
  explicit Reporting(nb::handle listener);
  Reporting(const Reporting&) = delete;
  Reporting& operator=(const Reporting&) = delete;
  ~Reporting();

  // Every program's `Options::progress`. It throws what the listener or a signal's handler raises.
  static void poll(double done);

 private:
  void report(double done);

  nb::handle listener_;
  Reporting* outer_;
  double done_ = 0;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace catenc::python
