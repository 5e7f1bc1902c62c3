// Programs from text and from Python functions.
#pragma once

#include "driver/callable.h"
#include "python/core/bindings.h"
#include "python/core/captures.h"

namespace catenc::python {

struct Program {
  std::shared_ptr<driver::Callable> callable;
  Closures closures;
};

// While one lives, `tracer` is what traces a function's program on this thread. A call brings it,
// since a program that kept it would be in a cycle of references that Python's collector cannot
// see.
class UsingTracer {
 public:
  explicit UsingTracer(nb::handle tracer);
  UsingTracer(const UsingTracer&) = delete;
  UsingTracer& operator=(const UsingTracer&) = delete;
  ~UsingTracer();

 private:
  nb::handle outer_;
};

}  // namespace catenc::python
