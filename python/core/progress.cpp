#include "python/core/progress.h"

#include <algorithm>
#include <utility>

#include "python/core/gil.h"
#include "python/core/lookups.h"

namespace catenc::python {
namespace {

constexpr auto kReportInterval = std::chrono::milliseconds(100);

thread_local Reporting* current_reporting = nullptr;

}  // namespace

Reporting::Reporting(nb::handle listener)
    : listener_(listener),
      outer_(std::exchange(current_reporting, this)),
      next_(std::chrono::steady_clock::now() + kReportInterval) {}

Reporting::~Reporting() { current_reporting = outer_; }

void Reporting::poll(double done) {
  poll_signals();
  if (current_reporting != nullptr) current_reporting->report(done);
}

void Reporting::report(double done) {
  if (done_ == 1) return;
  done_ = std::clamp(done, done_, 1.0);
  if (done_ < 1 && std::chrono::steady_clock::now() < next_) return;
  const Interruption interruption;
  call_python(listener_, nb::float_(done_));
  next_ = std::chrono::steady_clock::now() + kReportInterval;  // a slow listener leaves time to run
}

}  // namespace catenc::python
